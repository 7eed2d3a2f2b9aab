import type { Severity } from '../../../model/finding.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { movePath } from '../apis/moved-fields.ts';
import { findMergedField } from './crd-patches.ts';
import type { Kustomization, ObjectSelector, PatchStep, SourceLocation } from './kustomization.ts';
import { createWarn, type KustomizationContext, reportAt } from './kustomization-context.ts';
import { filterLostTypes, findRemovedType, listSelectedTypes, type RemovedType } from './old-types.ts';
import { planOperation, setsApiVersion, usesOldFields } from './operations.ts';
import { matchesName, matchesPattern, matchesType, setApiVersion, VERSION_KEYS } from './selection.ts';
import { convertMergePatch } from './update-merge-patches.ts';

// These patches and selectors match none of the objects in the files. Whatever they apply to must have a served API
// version on the target, so one that names a removed version or field cannot work there.

/** A patch or selector that needs a change. */
interface OutdatedEntry {
  /** The parts that name the old version or its fields. */
  places: SourceLocation[];
  type: RemovedType;
  /** The edits, or why they cannot be made. */
  edits: ((() => void) | string)[];
  /** The severity if it is not converted. */
  severity: Severity;
}

function resolveEntry(
  { upgrade, unseen }: KustomizationContext,
  { places, type, edits, severity }: OutdatedEntry,
): void {
  const { kind, apiVersion, removedIn, next } = type;
  const report = (level: Severity, id: string, message: string, fix: string, where = places): void => {
    for (const place of where) reportAt(upgrade, place, { id, severity: level, message, fix });
  };
  if (upgrade.target.from < removedIn) {
    const message = `Changing this entry for ${apiVersion} ${kind} is deferred until the cluster runs Kubernetes 1.${removedIn}, because its objects are not in these files and may have either version.`;
    return void report(
      'warning',
      'change-deferred',
      message,
      `Once the cluster runs 1.${removedIn}, upgrade the files again.`,
    );
  }
  const obstacle = [
    next === undefined && 'It has no replacement, so remove the entry.',
    unseen === 'external' &&
      `Its objects are not in these files. Move them to ${next?.apiVersion}, and change this entry at the same time.`,
    ...edits,
  ].find((item) => typeof item === 'string');
  if (obstacle !== undefined) {
    const message = `This is written for ${apiVersion} ${kind}, which was removed in 1.${removedIn}, so it cannot apply to anything that the target accepts.`;
    return void report(severity, 'target-outdated', message, obstacle);
  }
  for (const edit of edits) if (typeof edit !== 'string') edit();
  const changed = places.filter(({ at }) => at.path.at(-1) !== 'apiVersion').slice(0, 1);
  const reason = `${apiVersion} ${kind} was removed in 1.${removedIn}.`;
  report('info', 'reference-outdated', `Changed an entry for ${kind} to ${next?.apiVersion}.`, reason, changed);
  if (unseen !== 'generated') return;
  const message = `The ${kind} that this applies to is not in these files, so its API version is not checked.`;
  const fix = `Make sure that the build produces it as ${next?.apiVersion}.`;
  report('warning', 'base-not-checked', message, fix, places.slice(0, 1));
}

/** Plans to move a selector to the successor of the types that it would lose. */
function planSelector(context: KustomizationContext, at: Cursor, lost: readonly RemovedType[]): OutdatedEntry['edits'] {
  const [first] = lost;
  if (first?.next === undefined) return [];
  const { apiVersion } = first.next;
  if (!at.at('kind').text || lost.some(({ next }) => next?.apiVersion !== apiVersion))
    return ['Select one kind, in its current group and version.'];
  if (context.unseen === undefined)
    return [`It selects nothing in these files. Change it to ${apiVersion} if it should apply, or else remove it.`];
  const other = context.bases.find((base) => matchesPattern(at.at('kind'), base.object.kind) && matchesName(at, base));
  if (other !== undefined && at.at('path').text === undefined)
    return [`With ${apiVersion} it would also select ${other.object.kind}/${other.object.name}, so select by name.`];
  return [() => setApiVersion(at, apiVersion)];
}

/** Whether another selector names the same objects by their new version, so that each covers one of the versions. */
function hasTwin(at: Cursor, others: readonly Cursor[], { kind, next }: RemovedType): boolean {
  return others.some(
    (other) =>
      ['kind', 'name', 'path'].every((key) => other.at(key).text === at.at(key).text) &&
      VERSION_KEYS.some((key) => other.at(key).isSet) &&
      matchesType(other, kind, next?.apiVersion ?? ''),
  );
}

const listOperations = ({ patch }: PatchStep): Cursor[] => patch?.roots.flatMap((root) => root.items()) ?? [];

function planMergePatch({ upgrade }: KustomizationContext, patch: KubeObject): OutdatedEntry['edits'][number] {
  const merged = findMergedField(patch);
  if (merged !== undefined) return `${merged.message} Rewrite the patch for v1.`;
  return () => convertMergePatch(upgrade, patch, []);
}

/** A patch may delete an old object from its base, or upgrade it, and must then keep naming the old version. */
function handlesOldObject(step: PatchStep, steps: readonly PatchStep[], { kind }: RemovedType): boolean {
  const upgrades = (other: PatchStep): boolean =>
    matchesPattern(other.at.at('kind'), kind) && listOperations(other).some(setsApiVersion);
  const deletes = step.patch?.objects.some(({ root }) => root.at('$patch').text === 'delete') === true;
  return deletes || steps.slice(steps.indexOf(step)).some(upgrades);
}

function planPatch(
  context: KustomizationContext,
  step: PatchStep,
  steps: readonly PatchStep[],
  objects: readonly KubeObject[],
): OutdatedEntry | undefined {
  const { upgrade } = context;
  const { at: target, file, patch = file } = step;
  const selected = listSelectedTypes(target, upgrade.target);
  const lost = filterLostTypes(target, selected);
  const old = objects.flatMap((object) => {
    const type = findRemovedType(object, upgrade.target);
    return type === undefined ? [] : [{ object, type }];
  });
  // A target without a version selects the new objects too, so only an operation on an old field shows its age.
  const operations = listOperations(step).flatMap((at) => {
    const type = lost[0] ?? (context.unseen && selected.find((candidate) => usesOldFields(at, candidate)));
    return type === undefined ? [] : [{ at, type }];
  });
  const type = lost[0] ?? old[0]?.type ?? operations[0]?.type;
  if (type === undefined) return undefined;
  const places = [
    ...(lost.length > 0 ? [{ file, at: target }] : operations.slice(0, 1).map(({ at }) => ({ file: patch, at }))),
    ...old.map(({ object }) => ({ file: object.file, at: object.root.at('apiVersion') })),
  ];
  if (context.unseen !== undefined && handlesOldObject(step, steps, type)) {
    const message = `This patch deletes or converts a ${type.kind} of ${type.apiVersion} that is not in these files, so it is left unchanged.`;
    const fix = 'Once its base no longer has that API version, update or remove the patch.';
    for (const place of places) reportAt(upgrade, place, { id: 'base-not-checked', severity: 'warning', message, fix });
    return undefined;
  }
  const isTwin =
    lost.length > 0 &&
    hasTwin(
      target,
      steps.map(({ at }) => at),
      type,
    );
  const edits = [
    ...(isTwin ? [`Another patch selects it as ${type.next?.apiVersion}. Remove this one, or change it too.`] : []),
    ...planSelector(context, target, lost),
    ...old.map(({ object }) => planMergePatch(context, object)),
    ...operations.map(
      ({ at, type: patched }) =>
        planOperation(at, patched, createWarn(upgrade, patch)) ??
        `Rewrite its operation on ${at.at('path').text} for ${patched.next?.apiVersion}.`,
    ),
  ];
  return { places, type, edits, severity: 'error' };
}

function planFields(
  context: KustomizationContext,
  { file, at, paths, syntax }: ObjectSelector,
  all: readonly ObjectSelector[],
): OutdatedEntry | undefined {
  const selected = listSelectedTypes(at, context.upgrade.target);
  const lost = filterLostTypes(at, selected);
  const moves = paths.flatMap((path) => {
    const { text = '' } = path;
    const type = selected.find((candidate) => movePath(candidate, text, syntax)?.path !== text);
    return type === undefined ? [] : [{ path, type, moved: movePath(type, text, syntax) }];
  });
  const type = lost[0] ?? moves[0]?.type;
  const isFieldSpec = syntax === 'fieldSpec';
  // A list of field specs often covers every version of a kind.
  if (
    type === undefined ||
    (isFieldSpec &&
      lost.length > 0 &&
      hasTwin(
        at,
        all.map((other) => other.at),
        type,
      ))
  )
    return undefined;
  const edits = moves.map(({ path, moved }) =>
    moved === undefined || moved.isReshaped
      ? `Rewrite the path ${path.text} for ${type.next?.apiVersion}.`
      : () => path.set(moved.path),
  );
  const severity = isFieldSpec ? 'warning' : 'error';
  return { places: [{ file, at }], type, edits: [...planSelector(context, at, lost), ...edits], severity };
}

/** The parts of a kustomization that match none of the objects in the files. */
export interface UnmatchedParts {
  /** Each patch, with those of its objects that have no base. */
  patches: Map<PatchStep, KubeObject[]>;
  selectors: ObjectSelector[];
}

/** Converts the parts that are written for a removed API version, or reports them. */
export function updateUnmatched(
  context: KustomizationContext,
  kustomization: Kustomization,
  { patches, selectors }: UnmatchedParts,
): void {
  const steps = kustomization.steps.filter((step) => step.type === 'patch');
  // All entries are planned first, so that none is mistaken for the twin of one that has just been converted.
  const entries = [
    ...[...patches].flatMap(([step, objects]) =>
      // Without a target, each object of the file is a patch of its own.
      (step.at.isMap ? [objects] : objects.map((object) => [object])).map((part) =>
        planPatch(context, step, steps, part),
      ),
    ),
    ...(context.unseen === undefined ? [] : selectors).map((at) => planFields(context, at, kustomization.selectors)),
  ];
  for (const entry of entries) if (entry !== undefined) resolveEntry(context, entry);
}

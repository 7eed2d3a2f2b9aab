import type { Cursor } from '../../edit/cursor.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { movePath } from '../apis/moved-fields.ts';
import { buildResource } from './build.ts';
import { findCrdShape } from './crd-patches.ts';
import type { ObjectSelector, SourceLocation } from './kustomization.ts';
import {
  type BaseResource,
  isMoved,
  type KustomizationContext,
  narrowByName,
  reportAt,
  reportUnportable,
} from './kustomization-context.ts';
import {
  findLiteral,
  matchesLabels,
  matchesName,
  matchesPattern,
  matchesType,
  splitApiVersion,
  VERSION_KEYS,
} from './selection.ts';
import { hasNewSelector } from './update-workloads.ts';

const getNewVersion = ({ object, movedTo = object.apiVersion }: BaseResource): string => movedTo;

/** Whether the selector matches the object's labels and annotations at any stage of any build. */
function mayMatchLabels(selector: Cursor, base: BaseResource): boolean {
  if (!selector.at('labelSelector').isSet && !selector.at('annotationSelector').isSet) return true;
  const stages = buildResource(base).flatMap((build) => build.stages);
  return [base.object.root, ...stages].some(({ value }) =>
    matchesLabels(selector, new ObjectField(value).at('metadata')),
  );
}

/** Lists the bases of these types that match the selector's name, namespace, labels and annotations. */
function listMatching(
  context: KustomizationContext,
  selector: Cursor,
  hasType: (base: BaseResource) => boolean,
): BaseResource[] {
  return context
    .listNamed(findLiteral(selector.at('name')))
    .filter((base) => hasType(base) && matchesName(selector, base) && mayMatchLabels(selector, base));
}

/** Returns the bases that the selector selected before the upgrade. */
export function listSelectedBases(context: KustomizationContext, selector: Cursor): BaseResource[] {
  const hasType = ({ object }: BaseResource): boolean => matchesType(selector, object.kind, object.apiVersion);
  return narrowByName(context, listMatching(context, selector, hasType), hasType);
}

/**
 * Edits the selector so that it selects the same objects as before, or reports that it cannot. Only a patch's target
 * accepts regular expressions.
 */
export function keepSelection(
  context: KustomizationContext,
  place: SourceLocation,
  before: BaseResource[],
  takesPatterns: boolean,
): void {
  const { upgrade, bases } = context;
  const selector = place.at;
  if (!VERSION_KEYS.some((key) => selector.at(key).isSet) || !bases.some(isMoved)) return;
  const versions = [...new Set(before.map(getNewVersion))];
  const edits = VERSION_KEYS.map((key) => ({
    key,
    at: selector.at(key),
    values: [...new Set(versions.map((version) => splitApiVersion(version)[key]))],
  })).filter(({ at, values }) => !values.every((value) => matchesPattern(at, value)));
  if (!takesPatterns && edits.some(({ values }) => values.length > 1))
    return void reportUnportable(upgrade, place, 'This selector matches objects that move to different API versions.');
  // This is worked out before the edits, because reading an edited path parses the whole kustomization again.
  const willMatchType = (base: BaseResource): boolean =>
    matchesPattern(selector.at('kind'), base.object.kind) &&
    VERSION_KEYS.every((key) => {
      const value = splitApiVersion(getNewVersion(base))[key];
      return edits.find((edit) => edit.key === key)?.values.includes(value) ?? matchesPattern(selector.at(key), value);
    });
  const selected = new Set(before);
  const [newlySelected] = listMatching(context, selector, (base) => !selected.has(base) && willMatchType(base));
  for (const { at, values } of edits) at.set(values.join('|'));
  if (edits.length > 0) {
    const message = `Changed a kustomization's selector to ${versions.join(' and ')}.`;
    const fix = 'It selected objects by their old API version.';
    reportAt(upgrade, place, { id: 'reference-outdated', severity: 'info', message, fix });
  }
  if (newlySelected === undefined) return;
  const message = `After the upgrade, this selector would also select ${newlySelected.object.kind}/${newlySelected.object.name}.`;
  reportUnportable(
    upgrade,
    place,
    message,
    'Select by name. If it may apply to that object too, remove the group and version instead.',
  );
}

/** Moves the path with its field, if it then leads to the same value in all of the bases. */
function updatePath(
  { upgrade }: KustomizationContext,
  selector: ObjectSelector,
  at: Cursor,
  bases: BaseResource[],
): void {
  const { text = '' } = at;
  const move = ({ object }: BaseResource, versionIndex?: number): string | undefined => {
    const moved = movePath(object, text, selector.syntax, versionIndex);
    return moved?.isReshaped ? undefined : moved?.path;
  };
  const affected = bases.filter((base) => isMoved(base) && move(base) !== text);
  const [first] = affected;
  if (first === undefined) return;
  const path = move(first, findCrdShape(affected)?.versionCount === 1 ? 0 : undefined);
  // With --from, an object that needs a manual edit keeps its old version.
  const isStillNeeded = bases.some(
    (base) =>
      !isMoved(base) && base.object.apiVersion === first.object.apiVersion && base.object.kind === first.object.kind,
  );
  const place = { file: selector.file, at };
  if (path === undefined || isStillNeeded)
    return void reportUnportable(upgrade, place, `This refers to the field ${text}, which the upgrade moves.`);
  at.set(path);
  const [message, fix] = [`Changed the path ${text} to ${path}.`, `The field has moved in ${first.movedTo}.`];
  reportAt(upgrade, place, { id: 'reference-outdated', severity: 'info', message, fix });
}

/** `bases` are the ones that the selector selected before the upgrade. */
export function updateSelector(context: KustomizationContext, selector: ObjectSelector, bases: BaseResource[]): void {
  const { file, paths, isWritten = false } = selector;
  for (const path of paths) {
    const { text = '' } = path;
    updatePath(context, selector, path, bases);
    if (isWritten && /^\/?spec[./]template[./]metadata[./]labels/.test(text) && bases.some(hasNewSelector)) {
      const message = `This writes ${text}, which the new selector would not follow.`;
      reportUnportable(
        context.upgrade,
        { file, at: path },
        message,
        'Give the base a selector, and write the value there too.',
      );
    }
  }
  keepSelection(context, selector, bases, false);
}

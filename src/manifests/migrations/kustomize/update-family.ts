import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../util/group-by.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, locateObject, type ManifestFile } from '../../edit/manifest-file.ts';
import { movePath } from '../apis/moved-fields.ts';
import type { Upgrade } from '../migration.ts';
import { findCrdShape } from './crd-patches.ts';
import type { Family } from './families.ts';
import { splitPointer } from './json-patch.ts';
import type { Kustomization, PatchStep } from './kustomization.ts';
import {
  type BaseResource,
  createContext,
  createWarn,
  isMoved,
  type KustomizationContext,
  narrowByName,
  reportAt,
  reportUnportable,
} from './kustomization-context.ts';
import { findRemovedType } from './old-types.ts';
import { type PatchedType, planOperation, setsApiVersion } from './operations.ts';
import { toListedResource } from './routes.ts';
import { createUnseenBaseFinder } from './unseen-bases.ts';
import { updateListedPatch, updateUnlistedPatch } from './update-merge-patches.ts';
import { keepSelection, listSelectedBases, updateSelector } from './update-selectors.ts';
import { type UnmatchedParts, updateUnmatched } from './update-unseen.ts';
import { updateLabelStep, updateWorkloadOperations } from './update-workloads.ts';

/** The bases that each merge patch, and each file of JSON patch operations, applies to in any kustomization. */
interface PatchUses {
  merges: Map<KubeObject, BaseResource[]>;
  operations: Map<ManifestFile, BaseResource[]>;
}

function addUses<Key>(uses: Map<Key, BaseResource[]>, key: Key, bases: readonly BaseResource[]): void {
  const all = uses.get(key) ?? [];
  for (const base of bases) all.push(base);
  if (all.length > 0) uses.set(key, all);
}

/** Whether the upgrade removed the path from the base, or removed its parent, which matters for a new key. */
function hasLostPath({ object: { root } }: BaseResource, pointer: string): boolean {
  const path = splitPointer(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return [path, path.slice(0, -1)].some(
    (candidate) => root.document.existedOriginally([...root.path, ...candidate]) && !root.at(...candidate).exists,
  );
}

const followsField = ({ object }: BaseResource, pointer: string): boolean =>
  movePath(object, pointer, 'pointer')?.path !== pointer;

function updateOperations(upgrade: Upgrade, file: ManifestFile, list: Cursor, bases: BaseResource[]): void {
  const moved = bases.filter(isMoved);
  const types = [...groupBy(moved, ({ object }) => `${object.apiVersion} ${object.kind}`).values()].map((group) => {
    const { kind, apiVersion } = group[0].object;
    return { kind, apiVersion, crd: kind === 'CustomResourceDefinition' ? findCrdShape(group) : undefined };
  });
  const original = list.value;
  for (const at of list.items()) {
    const path = at.at('path').text ?? '';
    if (setsApiVersion(at) && moved.length > 0) {
      const fix = 'Remove the operations that convert the object, and run upgrade again.';
      return void reportUnportable(
        upgrade,
        { file, at },
        'This sets the API version of an object that the upgrade moves.',
        fix,
      );
    }
    // Such a path may no longer exist in the base, or another item may have moved up to its index.
    const isLost =
      (at.at('op').text !== 'add' || /\/\d+\//.test(path) || path.includes('/annotations/')) &&
      bases.some((base) => !(isMoved(base) && followsField(base, path)) && hasLostPath(base, path));
    const convert = (type: PatchedType): boolean => {
      const edit = planOperation(at, type, createWarn(upgrade, file));
      edit?.();
      return edit !== undefined;
    };
    if (isLost || !types.every(convert))
      reportUnportable(upgrade, { file, at }, `This patches ${path}, which the upgrade moves.`);
  }
  if (!isDeepStrictEqual(list.value, original)) {
    const [message, fix] = ["Converted a JSON patch's paths and values.", 'Its objects have other fields now.'];
    reportAt(upgrade, { file, at: list }, { id: 'patch-outdated', severity: 'info', message, fix });
  }
  if (!bases.some(({ movedTo }) => movedTo === 'apps/v1') || !updateWorkloadOperations(list, bases)) return;
  const [message, fix] = [
    "Updated a patch to also set its workload's selector or rollout.",
    'The patch used to change their defaults.',
  ];
  reportAt(upgrade, { file, at: list }, { id: 'patch-outdated', severity: 'info', message, fix });
}

function listPatchedBases(context: KustomizationContext, { kind, apiVersion, name }: KubeObject): BaseResource[] {
  return narrowByName(
    context,
    context.listNamed(name),
    ({ object }) => object.kind === kind && object.apiVersion === apiVersion,
  );
}

/** Returns whether the patch's target, or one of its objects if it has none, matches nothing in the files. */
function updatePatchTarget(context: KustomizationContext, step: PatchStep, { merges, operations }: PatchUses): boolean {
  const { at: target, patch } = step;
  const bases = target.isMap ? listSelectedBases(context, target) : undefined;
  for (const object of patch?.objects ?? []) addUses(merges, object, bases ?? listPatchedBases(context, object));
  if (bases === undefined) return patch?.objects.some((object) => !merges.has(object)) === true;
  if (patch !== undefined) addUses(operations, patch, bases);
  if (bases.length > 0 && bases.every(({ object }) => object.isRemoved))
    reportUnportable(context.upgrade, step, 'This patches an object that the upgrade removes.');
  keepSelection(context, step, bases, true);
  return bases.length === 0;
}

function reportPlugin(upgrade: Upgrade, plugin: KubeObject): void {
  const message = 'This transformer is an external plugin, so its effect on the upgraded objects is not checked.';
  const fix = 'Compare the output of kustomize build before and after the upgrade.';
  upgrade.findings.push({ id: 'transformer-not-checked', severity: 'warning', message, fix, ...locateObject(plugin) });
}

/** An inline patch that is a template, or is not valid YAML, cannot be converted. */
function reportUnreadablePatch({ target, findings }: Upgrade, { path, text, roots }: ManifestFile): void {
  const match = roots.length === 0 ? /\bapiVersion"?: *["']?([\w./]+)/.exec(text) : null;
  if (match === null) return;
  const [, kind = ''] = /\bkind"?: *["']?(\w+)/.exec(text) ?? [];
  const type = findRemovedType({ kind, apiVersion: match[1] ?? '' }, target);
  if (type === undefined) return;
  findings.push({
    id: 'embedded-manifest-outdated',
    severity: 'error',
    message: `${type.apiVersion} ${kind} was removed in 1.${type.removedIn}, and this inline patch cannot be read as YAML.`,
    fix: `${type.next ? `Move it to ${type.next.apiVersion}` : 'Remove it'} manually.`,
    file: path,
    line: text.slice(0, match.index).split('\n').length,
  });
}

/** Lists the resources that each kustomization applies to, each with only the routes that pass through it. */
function groupByKustomization(all: readonly BaseResource[]): Map<Kustomization, { base: BaseResource }[]> {
  const listings = all.flatMap((base) => {
    const stops = base.routes.flatMap((route) =>
      [...new Set(route)].map((kustomization) => ({ kustomization, route })),
    );
    return [...groupBy(stops, ({ kustomization }) => kustomization)].map(([kustomization, group]) => ({
      kustomization,
      base: {
        ...base,
        ...toListedResource(
          base.object,
          group.map(({ route }) => route),
        ),
      },
    }));
  });
  return groupBy(listings, ({ kustomization }) => kustomization);
}

function updateKustomization(
  context: KustomizationContext,
  kustomization: Kustomization,
  uses: PatchUses,
): UnmatchedParts {
  const unmatched: UnmatchedParts = { patches: new Map(), selectors: [] };
  for (const step of kustomization.steps) {
    if (step.type === 'labels') updateLabelStep(context, step);
    else if (updatePatchTarget(context, step, uses)) unmatched.patches.set(step, step.patch?.objects ?? []);
  }
  for (const selector of kustomization.selectors) {
    const bases = listSelectedBases(context, selector.at);
    updateSelector(context, selector, bases);
    if (bases.length === 0) unmatched.selectors.push(selector);
  }
  for (const { file } of kustomization.embedded) reportUnreadablePatch(context.upgrade, file);
  for (const plugin of context.bases.some(isMoved) ? kustomization.plugins : []) reportPlugin(context.upgrade, plugin);
  return unmatched;
}

/** Updates patches, labels and selectors so that they have the same effect on the upgraded bases as before. */
export function updateFamily(upgrade: Upgrade, family: Family, all: readonly BaseResource[]): void {
  const [findUnseen, listings] = [createUnseenBaseFinder(family), groupByKustomization(all)];
  const uses: PatchUses = { merges: new Map(), operations: new Map() };
  const updated = family.kustomizations.map((kustomization) => {
    const bases = listings.get(kustomization)?.map(({ base }) => base) ?? [];
    const context = createContext(upgrade, bases, findUnseen(kustomization));
    return { context, kustomization, unmatched: updateKustomization(context, kustomization, uses) };
  });
  for (const [patch, bases] of uses.merges) updateListedPatch(upgrade, patch, bases);
  for (const [file, bases] of uses.operations)
    for (const list of file.roots) updateOperations(upgrade, file, list, bases);
  // Several kustomizations may list a patch. It follows the base that any of them has, and is converted only once.
  const handled = new Set(uses.merges.keys());
  for (const { context, kustomization, unmatched } of updated) {
    for (const [step, objects] of unmatched.patches) {
      unmatched.patches.set(
        step,
        objects.filter((object) => !handled.has(object)),
      );
      for (const object of objects) handled.add(object);
    }
    updateUnmatched(context, kustomization, unmatched);
  }
  const byObject = groupBy(all, ({ object }): KubeObject | undefined => object);
  for (const { patch, base } of family.unlisted) updateUnlistedPatch(upgrade, patch, byObject.get(base) ?? []);
}

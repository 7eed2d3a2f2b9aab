import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, type ManifestFile, placeOf } from '../../edit/manifest-file.ts';
import { convertObject } from '../apis/index.ts';
import type { Upgrade } from '../migration.ts';
import type { Family } from './families.ts';
import { followSelector, keepSelection, selected } from './follow-selectors.ts';
import { followLabels, followWorkloadOperations, followWorkloadPatch } from './follow-workloads.ts';
import { type Base, type Following, isMoved, narrowed, note, stop } from './following.ts';
import { splitPointer } from './json-patch.ts';
import type { PatchStep } from './kustomization.ts';
import { convertIngressOperation, findMergedField, reachesMovedField } from './operations.ts';

/** The bases that each merge patch, and each file of JSON patch operations, applies to in any kustomization. */
interface PatchUses {
  merges: Map<KubeObject, Base[]>;
  operations: Map<ManifestFile, Base[]>;
}

/** Whether the upgrade removed the path from the base, or removed its parent, which matters for a new key. */
function hasLostPath({ object: { root } }: Base, pointer: string): boolean {
  const path = splitPointer(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return [path, path.slice(0, -1)].some(
    (candidate) => root.document.had([...root.path, ...candidate]) && !root.at(...candidate).exists,
  );
}

function updateOperations(upgrade: Upgrade, file: ManifestFile, list: Cursor, bases: Base[]): void {
  const kinds = new Set(bases.filter(isMoved).map(({ object }) => object.kind));
  const others = bases.filter((base) => !(isMoved(base) && base.object.kind === 'Ingress'));
  const warn = (id: string, at: Cursor, message: string, fix: string): void =>
    note(upgrade, { file, at }, { id, severity: 'warning', message, fix });
  for (const at of list.items()) {
    const path = at.at('path').text ?? '';
    // Such a path may no longer exist in the base, or another item may have moved up to its index.
    const isLost =
      (at.at('op').text !== 'add' || /\/\d+\//.test(path) || path.includes('/annotations/')) &&
      others.some((base) => hasLostPath(base, path));
    if (isLost || [...kinds].some((kind) => kind !== 'Ingress' && reachesMovedField(kind, path)))
      stop(upgrade, { file, at }, `This patches ${path}, which the upgrade moves.`);
    if (kinds.has('Ingress')) convertIngressOperation(at, warn);
  }
  if (!bases.some(({ movedTo }) => movedTo === 'apps/v1') || !followWorkloadOperations(list, bases)) return;
  const [message, fix] = [
    "Updated a patch to also set its workload's selector or rollout.",
    'The patch used to change their defaults.',
  ];
  note(upgrade, { file, at: list }, { id: 'patch-outdated', severity: 'info', message, fix });
}

/** A port was one value, and is now a `name` or a `number`. A merge would keep the base's key next to the patch's. */
function replaceDefaultPort({ root }: KubeObject, bases: readonly Base[]): void {
  const path = ['spec', 'defaultBackend', 'service', 'port'];
  const port = root.at(...path);
  const other = port.at('name').isSet ? 'number' : 'name';
  if (port.isMap && bases.some(({ object }) => object.root.at(...path, other).isSet)) port.at(other).set(null);
}

function updateMergePatch(upgrade: Upgrade, patch: KubeObject, bases: Base[]): void {
  if (!bases.some(isMoved)) return;
  const moved = findMergedField(patch);
  if (moved !== undefined) stop(upgrade, { file: patch.file, at: moved.at }, moved.message);
  convertObject(upgrade, patch);
  if (patch.kind === 'Ingress') replaceDefaultPort(patch, bases);
  if (bases.some(({ movedTo }) => movedTo === 'apps/v1')) followWorkloadPatch(patch, bases);
}

function listPatchedBases(context: Following, { kind, apiVersion, name }: KubeObject): Base[] {
  const candidates = context.bases.filter(({ object }) => object.kind === kind && object.apiVersion === apiVersion);
  return narrowed(context, candidates, ({ names }) => names.includes(name));
}

function updatePatchTarget(context: Following, step: PatchStep, { merges, operations }: PatchUses): void {
  const { at: target, patch } = step;
  const bases = target.isMap ? selected(context, target) : undefined;
  for (const object of patch?.objects ?? [])
    merges.set(object, [...(merges.get(object) ?? []), ...(bases ?? listPatchedBases(context, object))]);
  if (bases === undefined) return;
  if (patch !== undefined) operations.set(patch, [...(operations.get(patch) ?? []), ...bases]);
  if (bases.length > 0 && bases.every(({ object }) => object.isRemoved))
    stop(context.upgrade, step, 'This patches an object that the upgrade removes.');
  keepSelection(context, step, bases, true);
}

function reportPlugin(upgrade: Upgrade, plugin: KubeObject): void {
  const message = 'This transformer is an external plugin, so its effect on the upgraded objects is not checked.';
  const fix = 'Compare the output of kustomize build before and after the upgrade.';
  upgrade.findings.push({ id: 'transformer-not-checked', severity: 'warning', message, fix, ...placeOf(plugin) });
}

/** Updates patches, labels and selectors so that they have the same effect on the upgraded bases as before. */
export function followFamily(upgrade: Upgrade, { kustomizations }: Family, all: readonly Base[]): void {
  const hasRemotes = kustomizations.some(({ remotes }) => remotes.length > 0);
  const uses: PatchUses = { merges: new Map(), operations: new Map() };
  for (const kustomization of kustomizations) {
    const bases = all.filter(({ routes }) => routes.some((route) => route.includes(kustomization)));
    const context = { upgrade, bases, hasRemotes };
    for (const step of kustomization.steps)
      if (step.type === 'patch') updatePatchTarget(context, step, uses);
      else followLabels(context, step);
    for (const selector of kustomization.selectors) followSelector(context, selector);
    for (const plugin of bases.some(isMoved) ? kustomization.plugins : []) reportPlugin(upgrade, plugin);
  }
  for (const [patch, bases] of uses.merges) updateMergePatch(upgrade, patch, bases);
  for (const [file, bases] of uses.operations)
    for (const list of file.roots) updateOperations(upgrade, file, list, bases);
}

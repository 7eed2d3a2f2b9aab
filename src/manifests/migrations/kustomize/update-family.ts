import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, locateObject, type ManifestFile } from '../../edit/manifest-file.ts';
import { convertObject } from '../apis/index.ts';
import type { Upgrade } from '../migration.ts';
import type { Family } from './families.ts';
import { splitPointer } from './json-patch.ts';
import type { PatchStep } from './kustomization.ts';
import {
  type BaseResource,
  isMoved,
  type KustomizationContext,
  narrowByName,
  reportAt,
  reportUnportable,
} from './kustomization-context.ts';
import { convertIngressOperation, findMergedField, reachesMovedField } from './operations.ts';
import { keepSelection, listSelectedBases, updateSelector } from './update-selectors.ts';
import { updateLabelStep, updateWorkloadOperations, updateWorkloadPatch } from './update-workloads.ts';

/** The bases that each merge patch, and each file of JSON patch operations, applies to in any kustomization. */
interface PatchUses {
  merges: Map<KubeObject, BaseResource[]>;
  operations: Map<ManifestFile, BaseResource[]>;
}

/** Whether the upgrade removed the path from the base, or removed its parent, which matters for a new key. */
function hasLostPath({ object: { root } }: BaseResource, pointer: string): boolean {
  const path = splitPointer(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return [path, path.slice(0, -1)].some(
    (candidate) => root.document.existedOriginally([...root.path, ...candidate]) && !root.at(...candidate).exists,
  );
}

function updateOperations(upgrade: Upgrade, file: ManifestFile, list: Cursor, bases: BaseResource[]): void {
  const kinds = new Set(bases.filter(isMoved).map(({ object }) => object.kind));
  const others = bases.filter((base) => !(isMoved(base) && base.object.kind === 'Ingress'));
  const warn = (id: string, at: Cursor, message: string, fix: string): void =>
    reportAt(upgrade, { file, at }, { id, severity: 'warning', message, fix });
  for (const at of list.items()) {
    const path = at.at('path').text ?? '';
    // Such a path may no longer exist in the base, or another item may have moved up to its index.
    const isLost =
      (at.at('op').text !== 'add' || /\/\d+\//.test(path) || path.includes('/annotations/')) &&
      others.some((base) => hasLostPath(base, path));
    if (isLost || [...kinds].some((kind) => kind !== 'Ingress' && reachesMovedField(kind, path)))
      reportUnportable(upgrade, { file, at }, `This patches ${path}, which the upgrade moves.`);
    if (kinds.has('Ingress')) convertIngressOperation(at, warn);
  }
  if (!bases.some(({ movedTo }) => movedTo === 'apps/v1') || !updateWorkloadOperations(list, bases)) return;
  const [message, fix] = [
    "Updated a patch to also set its workload's selector or rollout.",
    'The patch used to change their defaults.',
  ];
  reportAt(upgrade, { file, at: list }, { id: 'patch-outdated', severity: 'info', message, fix });
}

/** A port was one value, and is now a `name` or a `number`. A merge would keep the base's key next to the patch's. */
function replaceDefaultPort({ root }: KubeObject, bases: readonly BaseResource[]): void {
  const path = ['spec', 'defaultBackend', 'service', 'port'];
  const port = root.at(...path);
  const other = port.at('name').isSet ? 'number' : 'name';
  if (port.isMap && bases.some(({ object }) => object.root.at(...path, other).isSet)) port.at(other).set(null);
}

function updateMergePatch(upgrade: Upgrade, patch: KubeObject, bases: BaseResource[]): void {
  if (!bases.some(isMoved)) return;
  const moved = findMergedField(patch);
  if (moved !== undefined) reportUnportable(upgrade, { file: patch.file, at: moved.at }, moved.message);
  convertObject(upgrade, patch);
  if (patch.kind === 'Ingress') replaceDefaultPort(patch, bases);
  if (bases.some(({ movedTo }) => movedTo === 'apps/v1')) updateWorkloadPatch(patch, bases);
}

function listPatchedBases(context: KustomizationContext, { kind, apiVersion, name }: KubeObject): BaseResource[] {
  const candidates = context.bases.filter(({ object }) => object.kind === kind && object.apiVersion === apiVersion);
  return narrowByName(context, candidates, ({ names }) => names.includes(name));
}

function updatePatchTarget(context: KustomizationContext, step: PatchStep, { merges, operations }: PatchUses): void {
  const { at: target, patch } = step;
  const bases = target.isMap ? listSelectedBases(context, target) : undefined;
  for (const object of patch?.objects ?? [])
    merges.set(object, [...(merges.get(object) ?? []), ...(bases ?? listPatchedBases(context, object))]);
  if (bases === undefined) return;
  if (patch !== undefined) operations.set(patch, [...(operations.get(patch) ?? []), ...bases]);
  if (bases.length > 0 && bases.every(({ object }) => object.isRemoved))
    reportUnportable(context.upgrade, step, 'This patches an object that the upgrade removes.');
  keepSelection(context, step, bases, true);
}

function reportPlugin(upgrade: Upgrade, plugin: KubeObject): void {
  const message = 'This transformer is an external plugin, so its effect on the upgraded objects is not checked.';
  const fix = 'Compare the output of kustomize build before and after the upgrade.';
  upgrade.findings.push({ id: 'transformer-not-checked', severity: 'warning', message, fix, ...locateObject(plugin) });
}

/** Updates patches, labels and selectors so that they have the same effect on the upgraded bases as before. */
export function updateFamily(upgrade: Upgrade, { kustomizations }: Family, all: readonly BaseResource[]): void {
  const hasRemotes = kustomizations.some(({ remotes }) => remotes.length > 0);
  const uses: PatchUses = { merges: new Map(), operations: new Map() };
  for (const kustomization of kustomizations) {
    const bases = all.filter(({ routes }) => routes.some((route) => route.includes(kustomization)));
    const context = { upgrade, bases, hasRemotes };
    for (const step of kustomization.steps)
      if (step.type === 'patch') updatePatchTarget(context, step, uses);
      else updateLabelStep(context, step);
    for (const selector of kustomization.selectors) updateSelector(context, selector);
    for (const plugin of bases.some(isMoved) ? kustomization.plugins : []) reportPlugin(upgrade, plugin);
  }
  for (const [patch, bases] of uses.merges) updateMergePatch(upgrade, patch, bases);
  for (const [file, bases] of uses.operations)
    for (const list of file.roots) updateOperations(upgrade, file, list, bases);
}

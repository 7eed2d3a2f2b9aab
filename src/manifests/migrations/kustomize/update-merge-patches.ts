import { findApiRemoval } from '../../../catalog/api-lifetimes.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { convertObject } from '../apis/index.ts';
import type { Upgrade } from '../migration.ts';
import { addReviewVersions, findMergedField, reportChangedPruning } from './crd-patches.ts';
import { type BaseResource, isMoved, reportUnportable } from './kustomization-context.ts';
import { updateWorkloadPatch } from './update-workloads.ts';
import { completeAddedWebhooks } from './webhook-patches.ts';

/**
 * A port was one value, and is now a `name` or a `number`. A merge would keep the base's key next to the patch's. A base
 * that is not in the files may have either.
 */
function replaceDefaultPort({ root }: KubeObject, bases: readonly BaseResource[]): void {
  const path = ['spec', 'defaultBackend', 'service', 'port'];
  const port = root.at(...path);
  const other = port.at('name').isSet ? 'number' : 'name';
  const mayHaveOther = bases.length === 0 || bases.some(({ object }) => object.root.at(...path, other).isSet);
  if (port.isMap && mayHaveOther) port.at(other).set(null);
}

/** Whether the bases keep a removed API version, as they may with --from, so that their patches must keep it too. */
function staysOld({ target }: Upgrade, bases: readonly BaseResource[]): boolean {
  const isOld = ({ object }: BaseResource): boolean =>
    findApiRemoval(object.apiVersion, object.kind, target.to) !== undefined;
  return !bases.some(isMoved) && bases.some(isOld);
}

/** Returns whether the patch was moved to another API version. */
export function convertMergePatch(upgrade: Upgrade, patch: KubeObject, bases: readonly BaseResource[]): boolean {
  const { kind } = patch;
  const moved = bases.filter(isMoved);
  if (kind === 'CustomResourceDefinition') reportChangedPruning(upgrade, patch, moved);
  const isConverted = convertObject(upgrade, patch) !== undefined;
  if (kind === 'CustomResourceDefinition' && isConverted) addReviewVersions(patch, bases);
  if (kind === 'Ingress' && isConverted) replaceDefaultPort(patch, bases);
  if (kind.endsWith('WebhookConfiguration') && moved.length > 0) completeAddedWebhooks(upgrade, patch, bases);
  if (moved.some(({ movedTo }) => movedTo === 'apps/v1')) updateWorkloadPatch(patch, bases);
  return isConverted;
}

export function updateListedPatch(upgrade: Upgrade, patch: KubeObject, bases: readonly BaseResource[]): void {
  if (staysOld(upgrade, bases)) return;
  const merged = bases.some(isMoved) ? findMergedField(patch) : undefined;
  const fix = 'A merge patch cannot edit an item of that list. Rewrite it as a JSON patch, which upgrade converts.';
  if (merged !== undefined) reportUnportable(upgrade, { file: patch.file, at: merged.at }, merged.message, fix);
  convertMergePatch(upgrade, patch, bases);
}

/** A patch that is switched off breaks no build, so it does not keep its base from changing. */
export function updateUnlistedPatch(upgrade: Upgrade, patch: KubeObject, bases: readonly BaseResource[]): void {
  const merged = findMergedField(patch);
  if (staysOld(upgrade, bases) || !convertMergePatch(upgrade, patch, bases) || merged === undefined) return;
  const fix = 'No kustomization lists this patch. Rewrite it for the new fields before you use it.';
  upgrade.report('warning', 'patch-outdated', patch, merged.at, merged.message, fix);
}

import { findApiRemoval } from '../../../catalog/api-lifetimes.ts';
import { convertObject } from '../apis/index.ts';
import { KINDS_WITH_SELECTOR } from '../apis/workloads.ts';
import type { Upgrade } from '../migration.ts';
import { isPrunedByPatch, prunesUnknownFields } from './crd-patches.ts';
import { type Family, setsSelectors } from './families.ts';
import type { BaseResource } from './kustomization-context.ts';
import type { ListedResource } from './routes.ts';
import { getsSideEffects } from './webhook-patches.ts';

/** Converts an object that a kustomization lists, and takes into account what its kustomizations add to it. */
export function convertBase(upgrade: Upgrade, resource: ListedResource, { listedBy }: Family): BaseResource {
  const { object } = resource;
  const { root, kind, apiVersion, file } = object;
  const getsSelector = KINDS_WITH_SELECTOR.test(kind) && listedBy.get(file)?.every(setsSelectors) === true;
  const hadSelector = getsSelector || root.at('spec', 'selector').isSet;
  const isOldCrd =
    kind === 'CustomResourceDefinition' && findApiRemoval(apiVersion, kind, upgrade.target.to) !== undefined;
  if (isOldCrd && isPrunedByPatch(resource)) root.at('spec', 'preserveUnknownFields').set(false, ['names']);
  const pruned = isOldCrd && prunesUnknownFields(object);
  const movedTo = convertObject(upgrade, object, getsSelector || getsSideEffects(resource));
  return { ...resource, hadSelector, pruned, movedTo };
}

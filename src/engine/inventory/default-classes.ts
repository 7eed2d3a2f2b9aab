import { findInstaller } from '../../addons/addons.ts';
import type { ChartContents } from '../../model/step.ts';
import type { ClusterApi } from './cluster-api.ts';
import { belongsToRelease, type ReleaseRef } from './helm-releases.ts';
import type { ResourceObject } from './objects.ts';

/** A cluster has one default class of each of these kinds, which is used by every object that names no class. */
export const INGRESS_CLASS = {
  group: 'networking.k8s.io',
  kind: 'IngressClass',
  annotation: 'ingressclass.kubernetes.io/is-default-class',
};
export const STORAGE_CLASS = {
  group: 'storage.k8s.io',
  kind: 'StorageClass',
  annotation: 'storageclass.kubernetes.io/is-default-class',
};
type ClassKind = typeof INGRESS_CLASS;

export function isDefaultClass(object: ResourceObject | undefined, { kind, annotation }: ClassKind): boolean {
  return object?.kind === kind && object.metadata.annotations?.[annotation] === 'true';
}

export async function listDefaultClasses(api: ClusterApi, classKind: ClassKind): Promise<ResourceObject[]> {
  const type = api.findType(classKind);
  return type === undefined ? [] : (await api.get(type.name)).filter((object) => isDefaultClass(object, classKind));
}

/** A provisioner may create its class itself, without Helm's annotations. */
function isClassOf(object: ResourceObject, release: ReleaseRef): boolean {
  const isStorageClass = object.kind === STORAGE_CLASS.kind;
  return (
    belongsToRelease(object, release) ||
    (isStorageClass && object.metadata.name === findInstaller(release)?.storage?.className)
  );
}

/** Whether another class was the default first, so that this release's class must not be a default. */
export async function hasEarlierDefaultClass(
  api: ClusterApi,
  release: ChartContents,
  releasesToRemove: readonly ReleaseRef[],
): Promise<boolean> {
  const defaults = await listDefaultClasses(api, release.storageClass === undefined ? INGRESS_CLASS : STORAGE_CLASS);
  const remaining = defaults.filter((object) => !releasesToRemove.some((removed) => isClassOf(object, removed)));
  const ownCreatedAt = remaining.find((object) => isClassOf(object, release))?.metadata.creationTimestamp;
  return remaining.some(
    (object) =>
      !isClassOf(object, release) &&
      (ownCreatedAt === undefined || (object.metadata.creationTimestamp ?? '') <= ownCreatedAt),
  );
}

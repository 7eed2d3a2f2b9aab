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

/** Whether another IngressClass was the default first, so that this release's class must not be a default. */
export async function hasEarlierDefaultClass(
  api: ClusterApi,
  release: ReleaseRef,
  releasesToRemove: readonly ReleaseRef[],
): Promise<boolean> {
  const remaining = (await listDefaultClasses(api, INGRESS_CLASS)).filter(
    (ingressClass) => !releasesToRemove.some((removed) => belongsToRelease(ingressClass, removed)),
  );
  const ownCreatedAt = remaining.find((ingressClass) => belongsToRelease(ingressClass, release))?.metadata
    .creationTimestamp;
  return remaining.some(
    (ingressClass) =>
      !belongsToRelease(ingressClass, release) &&
      (ownCreatedAt === undefined || (ingressClass.metadata.creationTimestamp ?? '') <= ownCreatedAt),
  );
}

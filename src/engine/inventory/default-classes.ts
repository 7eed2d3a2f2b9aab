import type { ClusterApi } from './cluster-api.ts';
import { belongsTo, type ReleaseRef } from './helm-releases.ts';
import type { Resource } from './objects.ts';

/** The classes of which a cluster has one default, which every object that names none gets. */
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

export function isDefaultClass(object: Resource | undefined, { kind, annotation }: ClassKind): boolean {
  return object?.kind === kind && object.metadata.annotations?.[annotation] === 'true';
}

export async function listDefaultClasses(api: ClusterApi, classKind: ClassKind): Promise<Resource[]> {
  const type = api.findType(classKind);
  return type === undefined ? [] : (await api.get(type.name)).filter((one) => isDefaultClass(one, classKind));
}

/** Whether another IngressClass was the default first, so that this release's class must not be one. */
export async function yieldsDefaultClass(
  api: ClusterApi,
  release: ReleaseRef,
  leaving: readonly ReleaseRef[],
): Promise<boolean> {
  const staying = (await listDefaultClasses(api, INGRESS_CLASS)).filter(
    (one) => !leaving.some((gone) => belongsTo(one, gone)),
  );
  const since = staying.find((one) => belongsTo(one, release))?.metadata.creationTimestamp;
  return staying.some(
    (one) => !belongsTo(one, release) && (since === undefined || (one.metadata.creationTimestamp ?? '') <= since),
  );
}

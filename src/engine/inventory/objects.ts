import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../model/spec.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A Kubernetes object, from a manifest or from the API server. */
export interface ResourceObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    resourceVersion?: string;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { apiVersion: string; kind: string; uid: string }[];
  };
  [field: string]: unknown;
}

/** Identifies an object regardless of its API version. The core group is `''`. */
export interface ObjectRef {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** What a message needs to name an object or a Helm release. */
export type ObjectName = Omit<ObjectRef, 'group'>;

export function isResourceObject(value: unknown): value is ResourceObject {
  if (!isMap(value) || !isMap(value.metadata)) return false;
  return [value.apiVersion, value.kind, value.metadata.name].every((part) => typeof part === 'string');
}

export function getApiGroup(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '';
}

export function toObjectRef({ apiVersion, kind, metadata: { namespace, name } }: ResourceObject): ObjectRef {
  return { group: getApiGroup(apiVersion), kind, namespace: namespace || undefined, name };
}

export function getUid({ metadata }: ResourceObject): string {
  return metadata.uid ?? '';
}

export function isNamespace({ group, kind }: ObjectRef): boolean {
  return group === '' && kind === 'Namespace';
}

export function isCrd({ group, kind }: ObjectRef): boolean {
  return group === 'apiextensions.k8s.io' && kind === 'CustomResourceDefinition';
}

export function isVolumeClaim({ group, kind }: ObjectRef): boolean {
  return group === '' && kind === 'PersistentVolumeClaim';
}

/** Formats `namespace/Kind/name`, the form that messages print and `--claim` accepts. */
export function formatObjectName({ kind, namespace, name }: ObjectName): string {
  return [namespace, kind, name].filter(Boolean).join('/');
}

/** Returns the `object` and `namespace` keys of a finding about this object. */
export function getFindingLocation({ kind, namespace, name }: ObjectName): { object: string; namespace?: string } {
  return { object: `${kind}/${name}`, ...(namespace !== undefined && { namespace }) };
}

/** kubectl adds the namespace and an empty map of annotations to what it stores, and drops its own annotation. */
function normalize({ metadata: { namespace, annotations, ...metadata }, ...rest }: ResourceObject): object {
  const { [LAST_APPLIED]: stored, ...others } = annotations ?? {};
  return { ...rest, metadata: { ...metadata, annotations: others } };
}

/** Whether the last `kubectl apply` of a live object sent exactly this manifest. */
export function wasAppliedFrom(live: ResourceObject, manifest: ResourceObject): boolean {
  try {
    const applied: unknown = JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '');
    return isResourceObject(applied) && isDeepStrictEqual(normalize(applied), normalize(manifest));
  } catch {
    return false;
  }
}

/** Joins the first few names and counts the rest, so that a message stays short. */
export function formatShortList(names: readonly string[], limit = 5): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length > limit ? ` and ${distinct.length - limit} more` : '';
  return distinct.slice(0, limit).join(', ') + rest;
}

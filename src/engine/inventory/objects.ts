import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../model/spec.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** An object as a manifest or the API server gives it. */
export interface Resource {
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

/** Names an object under any version of its API. The core group is `''`. */
export interface ObjectRef {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** What a message needs to name an object or a Helm release. */
export type Named = Omit<ObjectRef, 'group'>;

export function isResource(value: unknown): value is Resource {
  if (!isMap(value) || !isMap(value.metadata)) return false;
  return [value.apiVersion, value.kind, value.metadata.name].every((part) => typeof part === 'string');
}

export function getGroup(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '';
}

export function toRef({ apiVersion, kind, metadata: { namespace, name } }: Resource): ObjectRef {
  return { group: getGroup(apiVersion), kind, namespace: namespace || undefined, name };
}

export function getUid({ metadata }: Resource): string {
  return metadata.uid ?? '';
}

export function isNamespace({ group, kind }: ObjectRef): boolean {
  return group === '' && kind === 'Namespace';
}

export function isDefinition({ group, kind }: ObjectRef): boolean {
  return group === 'apiextensions.k8s.io' && kind === 'CustomResourceDefinition';
}

export function isVolumeClaim({ group, kind }: ObjectRef): boolean {
  return group === '' && kind === 'PersistentVolumeClaim';
}

/** `namespace/Kind/name`, as messages print it and `--claim` takes it. */
export function formatName({ kind, namespace, name }: Named): string {
  return [namespace, kind, name].filter(Boolean).join('/');
}

/** The keys by which a finding points to it. */
export function locateFinding({ kind, namespace, name }: Named): { object: string; namespace?: string } {
  return { object: `${kind}/${name}`, ...(namespace !== undefined && { namespace }) };
}

/** kubectl adds the namespace and an empty map of annotations to what it stores, and drops its own annotation. */
function normalize({ metadata: { namespace, annotations, ...metadata }, ...rest }: Resource): object {
  const { [LAST_APPLIED]: stored, ...others } = annotations ?? {};
  return { ...rest, metadata: { ...metadata, annotations: others } };
}

/** Whether the last `kubectl apply` of a live object was of this very manifest. */
export function wasAppliedFrom(live: Resource, manifest: Resource): boolean {
  try {
    const applied: unknown = JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '');
    return isResource(applied) && isDeepStrictEqual(normalize(applied), normalize(manifest));
  } catch {
    return false;
  }
}

/** The first few names, for a message that must stay short however many there are. */
export function listSome(names: readonly string[], most = 5): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length > most ? ` and ${distinct.length - most} more` : '';
  return distinct.slice(0, most).join(', ') + rest;
}

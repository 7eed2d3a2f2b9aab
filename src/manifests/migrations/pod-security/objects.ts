import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Upgrade } from '../migration.ts';

/** The first minor without PodSecurityPolicy. */
export const PSP_REMOVED_IN = 25;

const GROUPS = /^(v1$|(policy|extensions|rbac\.authorization\.k8s\.io)\/)/;

export function getEffectiveNamespace(upgrade: Upgrade, object: KubeObject): string {
  const resolved = upgrade.resolveNamespace(object);
  // A kustomization's `namespace` renames its Namespace objects too.
  if (object.kind === 'Namespace') return resolved && resolved !== object.namespace ? resolved : object.name;
  return resolved || 'default';
}

export function isPolicy({ kind, apiVersion }: KubeObject): boolean {
  return kind === 'PodSecurityPolicy' && GROUPS.test(apiVersion);
}

/** Lists the built-in objects of these kinds, including patches. */
export function listBuiltInObjects({ objects }: Upgrade, ...kinds: string[]): KubeObject[] {
  return objects.filter(({ kind, apiVersion }) => kinds.includes(kind) && GROUPS.test(apiVersion));
}

export function listCompleteObjects(upgrade: Upgrade, ...kinds: string[]): KubeObject[] {
  return listBuiltInObjects(upgrade, ...kinds).filter((object) => !upgrade.partial.has(object));
}

export function isPatchOf(patch: KubeObject, { kind, name, namespace }: KubeObject): boolean {
  const isElsewhere = patch.namespace !== undefined && namespace !== undefined && patch.namespace !== namespace;
  return patch.kind === kind && patch.name === name && !isElsewhere;
}

export function listObjectPatches({ partial }: Upgrade, object: KubeObject): KubeObject[] {
  return [...partial].filter((patch) => isPatchOf(patch, object));
}

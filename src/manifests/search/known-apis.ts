import { findAddonApiRemoval } from '../../catalog/addon-apis.ts';
import { API_REMOVALS, type ApiRemoval, indexRemovals, OTHER_API_REMOVALS } from '../../catalog/api-lifetimes.ts';

const REMOVALS = indexRemovals([...API_REMOVALS, ...OTHER_API_REMOVALS]);

const SHORT_NAMES: Record<string, string> = {
  CustomResourceDefinition: 'crd',
  HorizontalPodAutoscaler: 'hpa',
  PodDisruptionBudget: 'pdb',
  PodSecurityPolicy: 'psp',
};

/** Whether Kubernetes or an add-on removes some kind from this API version, in any release. */
export const isOldApiVersion = (apiVersion: string): boolean =>
  REMOVALS.has(apiVersion) || findAddonApiRemoval(apiVersion, undefined) !== undefined;

/** Lists the kinds that Kubernetes removes from this API version, in any release. */
export const listRemovals = (apiVersion: string): ReadonlyMap<string, ApiRemoval> =>
  REMOVALS.get(apiVersion) ?? new Map();

/** Finds the API version that a library calls, for example, `networking.v1beta1`. */
export function expandApiVersion(shortGroup: string, version: string): string | undefined {
  return [...REMOVALS.keys()].find((old) => old.split(/[./]/, 1)[0] === shortGroup && old.endsWith(`/${version}`));
}

/** Finds the kind of this API version that a name such as `ingresses` or `PDB_API_VERSION` speaks of. */
export function findKindInName(apiVersion: string, name: string): string | undefined {
  const letters = name
    .toLowerCase()
    .replace(/[^a-z]/g, '')
    .replace(/ies$/, 'y');
  return [...listRemovals(apiVersion).keys()]
    .filter((kind) => letters.includes(kind.toLowerCase()) || letters.includes(SHORT_NAMES[kind] ?? kind))
    .sort((a, b) => b.length - a.length)[0];
}

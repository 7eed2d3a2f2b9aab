import { findApiRemoval, OLD_API_VERSIONS, OLD_TYPES } from '../../catalog/api-lifetimes.ts';

/** What a template sees as `.Capabilities`. */
export interface Capabilities {
  minor: number;
  /**
   * Without a cluster, `helm template` claims the API versions of its own client library, including the removed ones,
   * and no single kind.
   */
  isOffline?: boolean;
}

/** The beta APIs that are removed after this minor were never on by default. */
const LAST_DEFAULT_BETA_REMOVAL = 32;

/** The first minor of each kind in the versions that replace others. */
const INTRODUCTIONS = [
  ...OLD_TYPES.flatMap(({ apiVersion, kind, removedIn }) =>
    (findApiRemoval(apiVersion, kind, removedIn)?.successors ?? []).map((successor) => ({ ...successor, kind })),
  ),
  { apiVersion: 'batch/v1', kind: 'Job', since: 2 },
  { apiVersion: 'autoscaling/v1', kind: 'HorizontalPodAutoscaler', since: 2 },
];

/** The stable APIs that replaced another, both as `group/version` and as `group/version/Kind`. */
export const STABLE_APIS: readonly string[] = [
  ...new Set(
    INTRODUCTIONS.flatMap(({ apiVersion, kind }) =>
      /\/v\d$/.test(apiVersion) ? [apiVersion, `${apiVersion}/${kind}`] : [],
    ),
  ),
];

/**
 * Answers `.Capabilities.APIVersions.Has` for `group/version` or `group/version/Kind`. Returns `undefined` if that
 * depends on what is installed in the cluster.
 */
export function hasApi(name: string, { minor, isOffline }: Capabilities): boolean | undefined {
  const [, apiVersion = '', kind] = /^(.*?)(?:\/([A-Z]\w*))?$/s.exec(name) ?? [];
  const matches = (row: { apiVersion: string; kind: string }): boolean =>
    row.apiVersion === apiVersion && (kind === undefined || row.kind === kind);
  const [removals, introductions] = [OLD_TYPES.filter(matches), INTRODUCTIONS.filter(matches)];
  const isGone = findApiRemoval(apiVersion, kind, minor) !== undefined;
  if (removals.length + introductions.length === 0 && !isGone)
    return name === 'v1' || (/^(policy|batch|autoscaling)\/v1alpha/.test(name) ? false : undefined);
  if (isOffline) return kind === undefined && !/v2alpha|^apiregistration/.test(name);
  if (isGone || /alpha/.test(apiVersion)) return false;
  if (introductions.length > 0 && introductions.every(({ since }) => since > minor)) return false;
  return (
    removals.length === 0 ||
    removals.some(({ removedIn }) => removedIn > minor && removedIn <= LAST_DEFAULT_BETA_REMOVAL)
  );
}

/** Whether this is an old API version in which the minor serves no kind at all. */
export const isRemovedVersion = (apiVersion: string, minor: number): boolean =>
  OLD_API_VERSIONS.includes(apiVersion) && hasApi(apiVersion, { minor }) === false;

import type { Finding } from '../../model/finding.ts';
import type { ProgressListener } from '../../model/progress.ts';
import { type FileText, locateObject, ManifestFile } from '../edit/manifest-file.ts';
import type { MigrationCoverage } from '../search/coverage.ts';
import { type ChangedFile, type FileChanges, findChanges, type WriteGuard } from './changed-files.ts';
import { groupIntoFamilies } from './kustomize/families.ts';
import { BLOCKING_FINDINGS } from './kustomize/kustomization-context.ts';
import type { UpgradeTarget } from './migration.ts';
import { concernsPolicies, type PolicyPlace, reportKeptPolicy } from './pod-security/kept-policies.ts';
import { isPolicy, PSP_REMOVED_IN } from './pod-security/objects.ts';

/**
 * The order in which to write an upgrade that removes policies, so that no policy is removed before every workload has
 * its defaults.
 */
export interface PolicyRemoval<T extends FileText> {
  /** All changes except the removal. These are written first, instead of the final groups. */
  prepared: ChangedFile<T>[][];
  /** The files that are written last, in this order, with their final text. */
  files: ChangedFile<T>[];
  policies: PolicyPlace[];
}

export interface UpgradedFiles<T extends FileText> {
  /** The files of a group must be written together. */
  groups: ChangedFile<T>[][];
  removal?: PolicyRemoval<T>;
  findings: Finding[];
  /** The number of files that are not broken manifests. */
  readable: number;
  coverage: MigrationCoverage;
}

/** What the caller knows about the files on disk. */
export interface DiskState {
  /** The input paths that could not be read. */
  unread?: readonly string[];
  guard?: WriteGuard;
  /** The text of files that were only searched, and have pods to which a PodSecurityPolicy may apply. */
  searchedPods?: readonly FileText[];
}

/** Drops the nearby kustomizations that share no file with the input, because they must not affect the result. */
function filterRelated(sources: readonly FileText[], relatives: readonly FileText[]): FileText[] {
  if (relatives.length === 0) return [];
  const paths = new Set(sources.map(({ path }) => path));
  const families = groupIntoFamilies(
    [...sources, ...relatives].map((text) => new ManifestFile(text)),
    { withGitOps: true },
  );
  const related = new Set(
    families
      .filter(({ files }) => [...files].some(({ path }) => paths.has(path)))
      .flatMap(({ files }) => [...files].map(({ path }) => path)),
  );
  return relatives.filter(({ path }) => related.has(path));
}

/**
 * Bindings are removed first, then roles, then policies. A binding is found through its role, and a grant is removed
 * only with a policy, so this order lets a second run finish an interrupted removal.
 */
function rankForRemoval({ objects }: ManifestFile): number {
  return objects.some(isPolicy) ? 2 : Number(objects.some(({ kind }) => kind.endsWith('Role')));
}

function splitOffRemoval<T extends FileText>(complete: FileChanges<T>, prepared: FileChanges<T>): ChangedFile<T>[] {
  const texts = new Map(prepared.groups.flat().map(({ source, text }) => [source, text]));
  const ranks = new Map(complete.pass.files.map((file) => [file.path, rankForRemoval(file)]));
  const getRank = ({ source }: ChangedFile<T>): number => ranks.get(source.path) ?? 0;
  return complete.groups
    .flat()
    .filter(({ source, text }) => text !== texts.get(source))
    .sort((a, b) => getRank(a) - getRank(b));
}

/** Upgrades the files in memory. `relatives` share a kustomization with the sources, and must not be changed. */
export function upgradeFiles<T extends FileText>(
  sources: readonly T[],
  relatives: readonly FileText[],
  target: UpgradeTarget,
  { unread = [], guard, searchedPods = [] }: DiskState = {},
  onProgress?: ProgressListener,
): UpgradedFiles<T> {
  const related = [...filterRelated(sources, relatives), ...searchedPods];
  const run = (skips?: UpgradeTarget['skips']): FileChanges<T> =>
    findChanges(sources, related, { ...target, skips }, guard, onProgress);
  const complete = run();
  const { files } = complete.pass;
  const policies = target.to < PSP_REMOVED_IN ? [] : files.flatMap(({ objects }) => objects.filter(isPolicy));
  if (policies.length === 0) return complete;

  const keepPolicies = (changes: FileChanges<T>, paths: readonly string[], reason: string): UpgradedFiles<T> => {
    const kept = policies.map((policy): Finding => {
      const isDue = target.from >= PSP_REMOVED_IN && sources.some(({ path }) => path === policy.file.path);
      return { ...reportKeptPolicy(locateObject(policy), paths, reason), severity: isDue ? 'error' : 'warning' };
    });
    const isNew = ({ id, file, line }: Finding): boolean =>
      !changes.findings.some((other) => other.id === id && other.file === file && other.line === line);
    const causes = complete.findings.filter((finding) => BLOCKING_FINDINGS.includes(finding.id) && isNew(finding));
    return { ...changes, findings: [...changes.findings, ...causes, ...kept] };
  };

  // An unreadable file may contain a policy, a grant or a pod that changes the right defaults and Pod Security level.
  const unknown = [...unread, ...complete.failed];
  if (unknown.length > 0) return keepPolicies(run('policy-migration'), unknown, 'could not be read');
  if (!policies.some(({ isRemoved }) => isRemoved)) return complete;

  const prepared = run('policy-removal');
  const unwritten = complete.unwritten.filter(concernsPolicies).map(({ path }) => path);
  if (unwritten.length > 0) return keepPolicies(prepared, unwritten, 'cannot be edited in this run');
  const places = policies.map((policy) => locateObject(policy));
  return {
    ...complete,
    removal: { prepared: prepared.groups, files: splitOffRemoval(complete, prepared), policies: places },
  };
}

import type { Finding } from '../../model/finding.ts';
import { type FileText, ManifestFile, placeOf } from '../edit/manifest-file.ts';
import { faultFinding } from '../edit/read-files.ts';
import { type ChangedFile, type Changes, findChanges, type WriteGuard } from './changed-files.ts';
import { familiesOf } from './kustomize/families.ts';
import { STOPPERS } from './kustomize/following.ts';
import type { Target } from './migration.ts';
import { concernsPolicies, type PolicyPlace, reportKeptPolicy } from './pod-security/kept-policies.ts';
import { isPolicy, PSP_REMOVED } from './pod-security/scope.ts';

/** How to write an upgrade that removes policies, so that none goes before every workload has its defaults. */
export interface PolicyRemoval<T extends FileText> {
  /** Written first, in place of the final groups: all the changes but the removal. */
  prepared: ChangedFile<T>[][];
  /** Written last, in this order, with their final text. */
  files: ChangedFile<T>[];
  policies: PolicyPlace[];
}

export interface Upgraded<T extends FileText> {
  /** The files of a group must be written together. */
  groups: ChangedFile<T>[][];
  removal?: PolicyRemoval<T>;
  findings: Finding[];
  /** How many could be read as YAML or as a template. */
  readable: number;
}

/** What the caller knows of the disk. */
export interface Obstacles {
  /** Given paths whose content is unknown. */
  unread?: readonly string[];
  guard?: WriteGuard;
}

/** A neighbour's kustomization that shares no file with the input must not affect it. */
function relatedOnly(sources: readonly FileText[], relatives: readonly FileText[]): FileText[] {
  if (relatives.length === 0) return [];
  const paths = new Set(sources.map(({ path }) => path));
  const families = familiesOf(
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

/** A binding is found through its role, and a grant only beside a policy, so this order lets a second run finish. */
function rankForRemoval({ objects }: ManifestFile): number {
  return objects.some(isPolicy) ? 2 : Number(objects.some(({ kind }) => kind.endsWith('Role')));
}

function splitOffRemoval<T extends FileText>(whole: Changes<T>, prepared: Changes<T>): ChangedFile<T>[] {
  const texts = new Map(prepared.groups.flat().map(({ source, text }) => [source, text]));
  const ranks = new Map(whole.pass.files.map((file) => [file.path, rankForRemoval(file)]));
  const rankOf = ({ source }: ChangedFile<T>): number => ranks.get(source.path) ?? 0;
  return whole.groups
    .flat()
    .filter(({ source, text }) => text !== texts.get(source))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** Pure. `relatives` are files that share a kustomization with the given ones, and must not be changed. */
export function upgradeFiles<T extends FileText>(
  sources: readonly T[],
  relatives: readonly FileText[],
  target: Target,
  { unread = [], guard }: Obstacles = {},
): Upgraded<T> {
  const related = relatedOnly(sources, relatives);
  const run = (skips?: Target['skips']): Changes<T> => findChanges(sources, related, { ...target, skips }, guard);
  const whole = run();
  const { files } = whole.pass;
  const policies = target.to < PSP_REMOVED ? [] : files.flatMap(({ objects }) => objects.filter(isPolicy));
  if (policies.length === 0) return whole;

  const keep = (changes: Changes<T>, paths: readonly string[], reason: string): Upgraded<T> => {
    const kept = policies.map((policy): Finding => {
      const isDue = target.from >= PSP_REMOVED && sources.some(({ path }) => path === policy.file.path);
      return { ...reportKeptPolicy(placeOf(policy), paths, reason), severity: isDue ? 'error' : 'warning' };
    });
    const isNew = ({ id, file, line }: Finding): boolean =>
      !changes.findings.some((other) => other.id === id && other.file === file && other.line === line);
    const causes = whole.findings.filter((finding) => STOPPERS.includes(finding.id) && isNew(finding));
    return { ...changes, findings: [...changes.findings, ...causes, ...kept] };
  };

  // Such a file may hold a policy, a grant or a pod that changes which defaults and which level are right.
  const unknown = [...unread, ...whole.failed, ...files.flatMap(faultFinding).flatMap(({ file }) => file ?? [])];
  if (unknown.length > 0) return keep(run('policy-migration'), unknown, 'could not be read');
  if (!policies.some(({ isRemoved }) => isRemoved)) return whole;

  const prepared = run('policy-removal');
  const unwritten = whole.unwritten.filter(concernsPolicies).map(({ path }) => path);
  if (unwritten.length > 0) return keep(prepared, unwritten, 'cannot be edited in this run');
  const places = policies.map((policy) => placeOf(policy));
  return {
    ...whole,
    removal: { prepared: prepared.groups, files: splitOffRemoval(whole, prepared), policies: places },
  };
}

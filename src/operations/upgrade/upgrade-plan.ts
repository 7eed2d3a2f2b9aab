import { dirname, join, normalize } from 'node:path';
import type { FileChange } from '../../engine/folder/compare-folder.ts';
import { writeFolder } from '../../engine/folder/write-folder.ts';
import { createLinkGuard } from '../../manifests/edit/links.ts';
import type { FileSection, FileText } from '../../manifests/edit/manifest-file.ts';
import { hasYamlName, type InputFile, type InputFiles, STDIN_PATH } from '../../manifests/edit/read-files.ts';
import type { ChangedFile } from '../../manifests/migrations/changed-files.ts';
import { findSourcesAndRelatives } from '../../manifests/migrations/kustomize/relatives.ts';
import type { UpgradeTarget } from '../../manifests/migrations/migration.ts';
import {
  type PolicyPlace,
  REMOVAL_FINDINGS,
  reportKeptPolicy,
} from '../../manifests/migrations/pod-security/kept-policies.ts';
import { findSpecLevel } from '../../manifests/migrations/pod-security/spec-level.ts';
import { type UpgradedFiles, upgradeFiles } from '../../manifests/migrations/upgrade-files.ts';
import type { MigrationCoverage } from '../../manifests/search/coverage.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { TEMP_FILE_SUFFIX } from '../../model/folder-paths.ts';
import type { ProgressListener } from '../../model/progress.ts';
import type { PodSecurityLevel } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { PreparedFolder } from '../folder/prepare.ts';
import { checkInterruptedWrite, findTempFile } from './interrupted-write.ts';

/** What an upgrade would change. Nothing has been written. */
export interface UpgradePlan {
  /** The changed files, for showing the diff. */
  files: { path: string; sections: FileSection[] }[];
  /** Each batch is written completely or not at all. */
  batches: { folder: string; changes: FileChange[] }[];
  /** The removal of PodSecurityPolicies. It is written last, and only if every batch was written. */
  removal?: { changes: FileChange[]; policies: PolicyPlace[] };
  findings: Finding[];
  readableCount: number;
  /** Set by the migration of the user's own files. */
  coverage?: MigrationCoverage;
}

/** The user's files. `findings` names those that could not be read. */
export interface ManifestInputs extends InputFiles {
  files: (InputFile & { specLevel?: PodSecurityLevel })[];
  /** The paths that the user or the spec has named. Nothing outside them is written. */
  paths: readonly string[];
  /** The text of files that were only searched, and have pods. */
  searchedPods?: readonly FileText[];
}

export function mergeUpgradePlans(...all: UpgradePlan[]): UpgradePlan {
  return {
    files: all.flatMap(({ files }) => files),
    batches: all.flatMap(({ batches }) => batches),
    removal: all.find(({ removal }) => removal !== undefined)?.removal,
    findings: all.flatMap(({ findings }) => findings),
    readableCount: all.reduce((sum, { readableCount }) => sum + readableCount, 0),
    coverage: all.find(({ coverage }) => coverage !== undefined)?.coverage,
  };
}

export function toChange({ source, text }: Pick<ChangedFile<InputFile>, 'source' | 'text'>): FileChange {
  return { path: source.path, text: source.encode(text), keepsHardLinks: true };
}

export function planManifestUpgrade(
  { files, findings: unread, paths, searchedPods }: ManifestInputs,
  choices: UpgradeTarget,
  onProgress?: ProgressListener,
): UpgradePlan {
  // A dangling link is only a warning, but with a manifest's name it may stand for a workload that needs a policy.
  const errors = unread.filter(({ severity, file = '' }) => severity === 'error' || hasYamlName(file));
  const { sources, relatives } = findSourcesAndRelatives(files);
  const levels = new Map(files.map(({ path, specLevel }) => [path, specLevel]));
  const target = { ...choices, findSpecLevel: (path: string) => levels.get(path) ?? findSpecLevel(path) };
  const guard = paths.includes(STDIN_PATH) ? undefined : createLinkGuard(paths);
  const runMigrations = (problems: readonly Finding[]): UpgradedFiles<InputFile> =>
    upgradeFiles(
      sources,
      relatives,
      target,
      { unread: problems.map(({ file = '' }) => file), guard, searchedPods },
      onProgress,
    );
  const first = runMigrations(errors);
  const [prepared, final] = [first.removal?.prepared ?? [], first.groups].map(
    (changed) => new Map(changed.flat().map((file) => [file.source.path, file.text])),
  );
  const tempFiles = sources.flatMap((source) => {
    const tempFile = findTempFile(source.path);
    if (tempFile === undefined) return [];
    const texts = [prepared, final].flatMap((textsByPath) => textsByPath?.get(source.path) ?? []).map(source.encode);
    return [{ draft: tempFile, problems: checkInterruptedWrite(source.path, ...texts) }];
  });
  const interruptedWrites = tempFiles.flatMap(({ problems }) => problems);
  const {
    groups,
    removal,
    findings,
    readable: readableCount,
    coverage,
  } = interruptedWrites.length === 0 ? first : runMigrations([...errors, ...interruptedWrites]);
  const writableGroups = groups.filter(
    (group) => !group.some(({ source }) => interruptedWrites.some(({ file }) => file === source.path)),
  );
  // A temporary file with nothing new is deleted, because a later run would mistake it for content to keep.
  const obsoleteTempFiles = tempFiles.filter(
    ({ draft: tempFile, problems }) =>
      problems.length === 0 && guard?.(tempFile.slice(0, -TEMP_FILE_SUFFIX.length)) === undefined,
  );
  return {
    files: writableGroups.flat().map(({ source: { path }, sections }) => ({ path, sections })),
    batches: [
      ...(removal?.prepared ?? writableGroups).map((group) => ({ folder: '', changes: group.map(toChange) })),
      ...obsoleteTempFiles.map(({ draft: tempFile }) => ({ folder: '', changes: [{ path: tempFile, text: null }] })),
    ],
    removal: removal && { changes: removal.files.map(toChange), policies: removal.policies },
    findings: [...findings, ...interruptedWrites],
    readableCount,
    coverage,
  };
}

/** Converts a regenerated folder into an upgrade plan. If there is an error, the plan changes nothing. */
export function planFolderUpdate({ folder, changes, findings }: PreparedFolder): UpgradePlan {
  const guard = createLinkGuard([folder]);
  const notable = [
    ...findings.filter(({ severity }) => severity !== 'info'),
    ...changes.flatMap(({ path, text }) => guard(join(folder, text === null ? dirname(path) : path)) ?? []),
  ];
  if (hasErrors(notable)) return { files: [], batches: [], findings: notable, readableCount: 1 };
  const files = changes
    .filter(({ path }) => !path.startsWith('.kubeusher/'))
    .map(({ path, text }) => {
      const file = join(folder, path);
      return { path: file, sections: [{ before: readTextFile(file) ?? '', after: String(text ?? '') }] };
    });
  const linked = changes.map((change) => ({ ...change, keepsHardLinks: true }));
  return { files, batches: [{ folder, changes: linked }], findings: notable, readableCount: 1 };
}

function writeBatch(folder: string, changes: readonly FileChange[]): Finding[] {
  try {
    writeFolder(folder, changes);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const fix = 'The file was not changed. Fix the cause, and run upgrade again.';
    return [{ id: error.id, severity: 'error', message: error.message, fix, ...error.place }];
  }
}

/** Returns an error for each batch that could not be written, and for each policy that is kept as a result. */
export function writeUpgradePlan({ batches, removal }: UpgradePlan): Finding[] {
  const failures = batches.flatMap(({ folder, changes }) => writeBatch(folder, changes));
  if (removal === undefined) return failures;
  if (failures.length === 0) failures.push(...writeBatch('', removal.changes));
  const paths = failures.map(({ file = '' }) => file);
  const kept = paths.length === 0 ? [] : removal.policies;
  return [...failures, ...kept.map((policy) => reportKeptPolicy(policy, paths, 'could not be written'))];
}

/** Returns the files that were changed despite these failures, and the findings that are still true. */
export function describeOutcome(
  work: UpgradePlan,
  failures: readonly Finding[],
): { changed: string[]; findings: Finding[] } {
  const paths = work.files.map(({ path }) => path);
  if (failures.length === 0) return { changed: paths, findings: work.findings };
  const failed = new Set(failures.flatMap(({ id, file }) => (id === 'psp-kept' ? [] : file)));
  const batches = work.batches.map(({ folder, changes }) => changes.map(({ path }) => join(folder, path)));
  const written = new Set(batches.filter((batch) => !batch.some((path) => failed.has(path))).flat());
  const isWritten = (path = ''): boolean => written.has(normalize(path));
  return {
    changed: paths.filter(isWritten),
    findings: work.findings.filter(
      ({ id, severity, file }) => !REMOVAL_FINDINGS.includes(id) && (severity !== 'info' || isWritten(file)),
    ),
  };
}

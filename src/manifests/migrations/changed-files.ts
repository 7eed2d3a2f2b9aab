import { basename } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { ProgressListener } from '../../model/progress.ts';
import { groupBy } from '../../util/group-by.ts';
import type { FileSection, FileText, ManifestFile } from '../edit/manifest-file.ts';
import { reportParseFailure } from '../edit/read-files.ts';
import { describeMigrationCoverage, type MigrationCoverage } from '../search/coverage.ts';
import { looksLikeManifest } from '../search/file-roles.ts';
import { reportLeftovers } from '../search/leftovers.ts';
import { hasChangedSection, joinSections, type MigrationPass, runCheckedPass } from './checked-pass.ts';
import { type Family, hasInterdependentFiles } from './kustomize/families.ts';
import { KUSTOMIZATION_NAMES } from './kustomize/kustomization.ts';
import { BLOCKING_FINDINGS } from './kustomize/kustomization-context.ts';
import type { UpgradeTarget } from './migration.ts';
import { isSopsFile, reportSopsFile } from './sops.ts';

export interface ChangedFile<T extends FileText = FileText> {
  source: T;
  text: string;
  sections: FileSection[];
}

/** Returns an error for a file that must not be written. It is called only for files that would change. */
export type WriteGuard = (path: string) => Finding | undefined;

export interface FileChanges<T extends FileText> {
  /** The files of a group must be written together. */
  groups: ChangedFile<T>[][];
  findings: Finding[];
  /** The number of files that are not broken manifests. */
  readable: number;
  coverage: MigrationCoverage;
  pass: MigrationPass;
  /** The files that need a change but cannot be written. */
  unwritten: ManifestFile[];
  /** The paths of the manifests that were left out of the migration, because they do not parse or made it throw. */
  failed: string[];
}

/** The finding is on the kustomization that lists `cause`, the file that keeps the family from changing. */
function reportUnchangedFamily(
  { kustomizations, files }: Family,
  cause: ManifestFile,
  isMissing: boolean,
  given: ReadonlySet<ManifestFile>,
): Finding {
  const owners = kustomizations.filter(({ file, resources, helpers }) =>
    [file, ...resources, ...helpers].includes(cause),
  );
  const reportedFile = [...[...owners, ...kustomizations].map(({ file }) => file), ...files].find((file) =>
    given.has(file),
  );
  const [reason, fix] = isMissing
    ? [`${cause.path} was not given`, 'Pass a folder that contains all of them.']
    : [`${cause.path} needs a manual edit`, 'Fix the problems in the other findings.'];
  return {
    id: 'kustomization-unchanged',
    severity: 'error',
    message: `A kustomize base and its patches must change together, but ${reason}. None of these files is changed.`,
    fix,
    file: reportedFile?.path,
    line: 1,
  };
}

/** Migrates the files once, and decides which results may be written. The `related` files are never written. */
export function findChanges<T extends FileText>(
  sources: readonly T[],
  related: readonly FileText[],
  target: UpgradeTarget,
  guard?: WriteGuard,
  onProgress?: ProgressListener,
): FileChanges<T> {
  const texts = [...sources, ...related];
  const { pass, faults: errors } = runCheckedPass(texts, target, onProgress);
  const indexOf = new Map(pass.files.map((file, index) => [file, index]));
  const given = new Set(pass.files.slice(0, sources.length));
  const needsChange = (file: ManifestFile): boolean => hasChangedSection(pass.sections[indexOf.get(file) ?? -1]);
  const failed = [...errors.values()].flatMap(({ id, file }) => (id === 'edit-failed' && file) || []);
  const warnings: Finding[] = [];
  const findingsByPath = groupBy(pass.findings, ({ file }) => file);
  for (const [index, file] of [...given].entries()) {
    if (isSopsFile(file)) {
      const edits = findingsByPath.get(file.path)?.filter(({ severity }) => severity === 'info') ?? [];
      if (needsChange(file)) errors.set(index, reportSopsFile(file, edits, target.to));
      else warnings.push(reportSopsFile(file, undefined, target.to));
    }
    const guardError = needsChange(file) && !errors.has(index) ? guard?.(file.path) : undefined;
    if (guardError !== undefined) errors.set(index, guardError);
  }
  const unwritable = new Set(pass.files.filter((file, index) => errors.has(index) || !given.has(file)));
  const findings = [...errors.values(), ...warnings];

  const blocked = new Set(pass.findings.filter(({ id }) => BLOCKING_FINDINGS.includes(id)).map(({ file }) => file));
  const interdependent = pass.families.filter(hasInterdependentFiles);
  for (const family of interdependent) {
    const members = [...family.files];
    if (!members.some((file) => given.has(file) && needsChange(file))) continue;
    const outside = members.find((file) => !given.has(file) && needsChange(file));
    const cause =
      outside ??
      members.find((file) => file.fault !== undefined || errors.has(indexOf.get(file) ?? -1) || blocked.has(file.path));
    if (cause === undefined) continue;
    for (const file of members) unwritable.add(file);
    findings.push(reportUnchangedFamily(family, cause, outside !== undefined, given));
  }

  const byPath = new Map(pass.files.map((file) => [file.path, file]));
  for (const finding of pass.findings) {
    const file = byPath.get(finding.file ?? '');
    const isShown =
      file === undefined ||
      BLOCKING_FINDINGS.includes(finding.id) ||
      (given.has(file) && !(finding.severity === 'info' && unwritable.has(file)));
    if (isShown) findings.push(finding);
  }
  const kustomizations = new Set(pass.families.flatMap((family) => family.kustomizations.map(({ file }) => file)));
  const kustomized = new Set(pass.families.flatMap(({ files }) => [...files]));
  const isForeign = (file: ManifestFile, index: number): boolean =>
    texts[index]?.mayBeForeign === true &&
    !kustomized.has(file) &&
    !KUSTOMIZATION_NAMES.includes(basename(file.path)) &&
    !looksLikeManifest(file.text);
  const parseErrors = pass.files.map((file, index) =>
    file.fault === undefined || isForeign(file, index) ? [] : reportParseFailure(file),
  );
  for (const [index, file] of [...given].entries()) {
    const sections = (pass.sections[index] ?? []).map((section) =>
      // A patch's own API version may not matter, so the documents with patches are left to kustomize's migration.
      kustomizations.has(file) && /\bpatches\w*["']?:/.test(section.before) ? { ...section, after: '' } : section,
    );
    const migrated = { file, sections, findings: findingsByPath.get(file.path) ?? [] };
    const broken = parseErrors[index] ?? [];
    findings.push(...(broken.length > 0 ? broken : reportLeftovers(sources[index] as T, migrated, target)));
    if (unwritable.has(file) || file.objects.length === 0 || !file.objects.every(({ isRemoved }) => isRemoved))
      continue;
    findings.push({
      id: 'file-emptied',
      severity: 'warning',
      message: 'No object is left in this file.',
      fix: 'Delete the file, and any reference to it.',
      file: file.path,
      line: 1,
    });
  }

  const listChangedFiles = (members: Iterable<ManifestFile>): ChangedFile<T>[] =>
    [...members]
      .filter((file) => !unwritable.has(file) && needsChange(file))
      .map((file) => {
        const index = indexOf.get(file) ?? 0;
        return {
          source: sources[index] as T,
          text: joinSections(pass.sections[index]),
          sections: pass.sections[index] ?? [],
        };
      });
  const groupedFiles = new Set(interdependent.flatMap(({ files }) => [...files]));
  const groups = [
    ...interdependent.map(({ files }) => listChangedFiles(files)),
    ...[...given].filter((file) => !groupedFiles.has(file)).map((file) => listChangedFiles([file])),
  ];
  return {
    groups: groups.filter((group) => group.length > 0),
    findings,
    readable: parseErrors.slice(0, sources.length).filter(({ length }) => length === 0).length,
    coverage: describeMigrationCoverage(sources, [...given]),
    pass,
    unwritten: [...unwritable].filter(needsChange),
    failed: [...failed, ...parseErrors.flat().flatMap(({ file }) => file ?? [])],
  };
}

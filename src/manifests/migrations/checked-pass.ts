import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { ProgressListener } from '../../model/progress.ts';
import { type FileSection, type FileText, ManifestFile } from '../edit/manifest-file.ts';
import { type Family, groupIntoFamilies } from './kustomize/families.ts';
import { migrateFiles } from './migrate.ts';
import { Upgrade, type UpgradeTarget } from './migration.ts';
import { dropRemovedFields } from './removed-fields.ts';

export interface MigrationPass {
  files: ManifestFile[];
  families: Family[];
  findings: Finding[];
  sections: FileSection[][];
}

function runPass(texts: readonly FileText[], target: UpgradeTarget, onProgress?: ProgressListener): MigrationPass {
  const total = texts.length;
  const files = texts.map((text, index) => {
    onProgress?.({ text: 'Parsing file', current: index + 1, total });
    return new ManifestFile(text);
  });
  onProgress?.({ text: 'Upgrading the objects' });
  const families = groupIntoFamilies(files, { withGitOps: true });
  const findings = migrateFiles(files, families, target);
  // This comes after the conversions, which remove some of the same fields.
  const cleanUp = new Upgrade(files, target);
  dropRemovedFields(cleanUp);
  const sections = files.map((file, index) => {
    onProgress?.({ text: 'Checking file', current: index + 1, total });
    return file.renderSections();
  });
  return { files, families, findings: [...findings, ...cleanUp.findings], sections };
}

export const joinSections = (sections: readonly FileSection[] = []): string =>
  sections.map(({ after }) => after).join('');
export const hasChangedSection = (sections: readonly FileSection[] = []): boolean =>
  sections.some(({ before, after }) => before !== after);
const hasAliases = ({ roots }: ManifestFile): boolean => roots.some(({ document }) => document.hasAliases);

/**
 * An edit below an anchor also changes every alias of it. That is correct only if migrating the file with its aliases
 * expanded gives the same values.
 */
function findSharedAnchorErrors(
  texts: readonly FileText[],
  pass: MigrationPass,
  target: UpgradeTarget,
): Map<number, Finding> {
  const suspects = pass.files.flatMap((file, index) =>
    hasAliases(file) && hasChangedSection(pass.sections[index]) ? index : [],
  );
  if (suspects.length === 0) return new Map();
  const parseValues = (text: string): unknown[] => new ManifestFile({ path: '', text }).roots.map(({ value }) => value);
  const isSuspect = new Set(suspects);
  const expandedTexts = texts.map((file, index) =>
    isSuspect.has(index) ? { ...file, text: new ManifestFile(file).renderWithoutAliases() } : file,
  );
  const expandedPass = runPass(expandedTexts, target);
  const wrong = suspects.filter(
    (index) =>
      !isDeepStrictEqual(
        parseValues(joinSections(pass.sections[index])),
        parseValues(joinSections(expandedPass.sections[index])),
      ),
  );
  const message =
    'This file needs a change below an anchor that must not apply to its aliases, so it is left unchanged.';
  const toFinding = ({ path, text }: FileText): Finding => {
    const line = text.slice(0, text.search(/[\s[{,]\*\w/) + 1).split('\n').length;
    return {
      id: 'anchor-shared',
      severity: 'error',
      message,
      fix: 'Replace the aliases with their values, and run upgrade again.',
      file: path,
      line,
    };
  };
  return new Map(wrong.map((index) => [index, toFinding(texts[index] as FileText)]));
}

/** An exception in one file must not stop the others. The failing files are found by migrating each file separately. */
function runPassSkippingFailures(
  texts: readonly FileText[],
  target: UpgradeTarget,
  onProgress?: ProgressListener,
): { pass: MigrationPass; failures: Map<number, Finding> } {
  const failures = new Map<number, Finding>();
  try {
    return { pass: runPass(texts, target, onProgress), failures };
  } catch {
    for (const [index, text] of texts.entries()) {
      try {
        runPass([text], target);
      } catch (error) {
        const message = `This file could not be edited safely, so it is left unchanged: ${getErrorMessage(error)}`;
        failures.set(index, {
          id: 'edit-failed',
          severity: 'error',
          message,
          fix: 'Check that its objects have the usual structure, or edit the file manually.',
          file: text.path,
        });
      }
    }
    return {
      pass: runPass(
        texts.map((text, index) => (failures.has(index) ? { ...text, text: '' } : text)),
        target,
      ),
      failures,
    };
  }
}

/** Migrates all files at once. `faults` has an error, by file index, for each file whose result must not be used. */
export function runCheckedPass(
  texts: readonly FileText[],
  target: UpgradeTarget,
  onProgress?: ProgressListener,
): { pass: MigrationPass; faults: Map<number, Finding> } {
  const { pass, failures } = runPassSkippingFailures(texts, target, onProgress);
  const usable = texts.map((text, index) => (failures.has(index) ? { ...text, text: '' } : text));
  return { pass, faults: new Map([...failures, ...findSharedAnchorErrors(usable, pass, target)]) };
}

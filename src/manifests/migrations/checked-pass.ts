import { isDeepStrictEqual } from 'node:util';
import { errorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { type FileText, ManifestFile, type Section } from '../edit/manifest-file.ts';
import { type Family, familiesOf } from './kustomize/families.ts';
import { migrate } from './migrate.ts';
import type { Target } from './migration.ts';

export interface Pass {
  files: ManifestFile[];
  families: Family[];
  findings: Finding[];
  sections: Section[][];
}

function runPass(texts: readonly FileText[], target: Target): Pass {
  const files = texts.map((text) => new ManifestFile(text));
  const families = familiesOf(files, { withGitOps: true });
  const findings = migrate(files, families, target);
  return { files, families, findings, sections: files.map((file) => file.sections()) };
}

export const textOf = (sections: readonly Section[] = []): string => sections.map(({ after }) => after).join('');
export const isChanged = (sections: readonly Section[] = []): boolean =>
  sections.some(({ before, after }) => before !== after);
const hasAliases = ({ roots }: ManifestFile): boolean => roots.some(({ document }) => document.hasAliases);

/** An edit under an anchor reaches every alias of it. That is right only if the result equals that of the written-out file. */
function sharingFaults(texts: readonly FileText[], pass: Pass, target: Target): Map<number, Finding> {
  const suspects = pass.files.flatMap((file, index) =>
    hasAliases(file) && isChanged(pass.sections[index]) ? index : [],
  );
  if (suspects.length === 0) return new Map();
  const valuesOf = (text: string): unknown[] => new ManifestFile({ path: '', text }).roots.map(({ value }) => value);
  const writtenOut = texts.map((file, index) =>
    suspects.includes(index) ? { ...file, text: new ManifestFile(file).withoutAliases() } : file,
  );
  const plain = runPass(writtenOut, target);
  const wrong = suspects.filter(
    (index) => !isDeepStrictEqual(valuesOf(textOf(pass.sections[index])), valuesOf(textOf(plain.sections[index]))),
  );
  const message = 'It needs a change under an anchor that its aliases must not share, so it is left as it is.';
  const findingOf = ({ path, text }: FileText): Finding => {
    const line = text.slice(0, text.search(/[\s[{,]\*\w/) + 1).split('\n').length;
    return {
      id: 'anchor-shared',
      severity: 'error',
      message,
      fix: 'Write the aliases out, and upgrade again.',
      file: path,
      line,
    };
  };
  return new Map(wrong.map((index) => [index, findingOf(texts[index] as FileText)]));
}

/** A fault of ours in one file must not stop the others: it is found by trying each alone. */
function passWithoutFailures(
  texts: readonly FileText[],
  target: Target,
): { pass: Pass; failures: Map<number, Finding> } {
  const failures = new Map<number, Finding>();
  try {
    return { pass: runPass(texts, target), failures };
  } catch {
    for (const [index, text] of texts.entries()) {
      try {
        runPass([text], target);
      } catch (error) {
        const message = `It could not be edited safely, so it is left as it is: ${errorMessage(error)}`;
        failures.set(index, {
          id: 'edit-failed',
          severity: 'error',
          message,
          fix: 'Check that its objects have the usual shape, or change it by hand.',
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

/** Migrates all files at once. `faults` has, by index, those whose result must not be used. */
export function checkedPass(texts: readonly FileText[], target: Target): { pass: Pass; faults: Map<number, Finding> } {
  const { pass, failures } = passWithoutFailures(texts, target);
  const sound = texts.map((text, index) => (failures.has(index) ? { ...text, text: '' } : text));
  return { pass, faults: new Map([...failures, ...sharingFaults(sound, pass, target)]) };
}

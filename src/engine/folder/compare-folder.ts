import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ADDONS } from '../../addons/addons.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { BASE_DIR, LOCK_FILE, SPEC_FILE } from '../../model/folder-paths.ts';
import type { Plan } from '../../model/plan.ts';
import type { FileEdit } from '../../plan/edits/edited-file.ts';
import { reviewEdits } from '../../plan/edits/review-edits.ts';
import { parseSpec, type SpecSource } from '../../spec/parse-spec.ts';
import { readFileBytes, readTextFile } from '../../spec/text-file.ts';
import { hideOutputSecrets } from '../log.ts';
import { checkSyntax } from './check-syntax.ts';
import { findUnfilledReferences, reviewEditedSecrets } from './edited-secrets.ts';
import { listEditorSchemaChanges } from './editor-schema.ts';
import { listEntriesRecursively, listFilesRecursively } from './list-files.ts';
import { findLineBeforeMerge, type MergeConflict, type MergeResult, toWholeFileConflict } from './merge.ts';
import { listMergeBaseChanges, readMergeBases } from './merge-bases.ts';
import { mergePlannedFile } from './merge-planned-file.ts';
import { listSecretChanges } from './move-secrets.ts';
import { type FileChange, mayHaveCrlf, writeFolder } from './write-folder.ts';

/** These files are not merged: the generated lines that the user's copy lacks are appended to it. */
const GIT_FILES = ['.gitignore', '.gitattributes'];

export type { FileChange };

export interface FolderComparison {
  /** In write order: the inputs first and the merge bases last, so that the next run can complete a killed one. */
  changes: FileChange[];
  findings: Finding[];
  /** The text of each file that was read, by its path in the folder; `null` for one that is missing. */
  onDisk: ReadonlyMap<string, string | null>;
  /** The paths of the generated files that the user has edited. */
  edited?: readonly string[];
}

function isSameFile(a: string, b: string | undefined): boolean {
  try {
    return b !== undefined && realpathSync(a) === realpathSync(b);
  } catch {
    return false;
  }
}

function differsOnDisk(file: string, text: string): boolean {
  return existsSync(file) && !readFileBytes(file).equals(Buffer.from(text));
}

function appendMissingLines(yours: string, generated: string): string {
  const present = new Set(yours.split('\n').map((line) => line.trim()));
  const missing = generated.split('\n').filter((line) => line !== '' && !line.startsWith('#') && !present.has(line));
  return missing.length === 0 ? yours : `${yours.replace(/([^\n])$/, '$1\n')}${missing.join('\n')}\n`;
}

function reportConflict(
  file: string,
  fileText: string,
  { line, yours, generated }: MergeConflict,
  isForeign: boolean,
): Finding {
  // Only the lines around a value may show that it is a secret, so the whole file is masked.
  const masked = hideOutputSecrets(fileText)
    .split('\n')
    .slice(line - 1, line - 1 + yours.length);
  const formatSide = (label: string, lines: string[]): string[] =>
    (lines.length === 0 ? ['(nothing)'] : lines)
      .slice(0, 12)
      .map((text, index) => `${(index === 0 ? label : '').padEnd(11)}${text}`);
  return {
    id: 'edit-conflict',
    severity: 'error',
    message: isForeign
      ? 'This file differs from the generated one, and kubeusher has no record of writing it.'
      : 'You edited lines that kubeusher now generates differently.',
    fix: 'To keep your lines, run generate with --force. To use the generated lines, undo the edit or move the file away.',
    file,
    line,
    evidence: [...formatSide('yours:', masked), ...formatSide('generated:', generated)].join('\n'),
  };
}

function hasSameSettings(first: string, second: string): boolean {
  try {
    return isDeepStrictEqual(parseSpec(first, SPEC_FILE, ADDONS).spec, parseSpec(second, SPEC_FILE, ADDONS).spec);
  } catch {
    return false;
  }
}

function reportForeignSpec(file: string): Finding {
  return {
    id: 'edit-conflict',
    severity: 'error',
    message: 'This folder already has a spec with different settings.',
    fix: `Use that spec with -f, or choose another name or folder. --force replaces it, and keeps it as ${SPEC_FILE}.yours.`,
    file,
  };
}

function makeWarning(id: string, file: string, message: string, fix: string): Finding {
  return { id, severity: 'warning', message, fix, file };
}

function getWriteOrder({ path }: FileChange): number {
  const inputs = [`${SPEC_FILE}.yours`, SPEC_FILE, LOCK_FILE, 'facts'];
  const index = inputs.indexOf(path.split('/')[0] ?? '');
  return index < 0 ? inputs.length : index;
}

/** The merge bases are replaced without asking, so a symbolic link among them would get another file overwritten. */
function rejectSymlinks(folder: string): void {
  const base = join(folder, BASE_DIR);
  const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const inner = listEntriesRecursively(base).find((entry) => entry.isSymbolicLink());
  const file = [dirname(base), base].find(isLink) ?? (inner && join(inner.parentPath, inner.name));
  if (file === undefined) return;
  const message = 'This is a symbolic link, but kubeusher keeps its copies of the generated files here.';
  throw new InputError('unwritable-file', message, 'Replace the link with a copy of its target, or remove it.', {
    file,
  });
}

/** Computes the changes that bring the folder up to date while keeping the user's edits. Writes nothing. */
function compareFolder(
  folder: string,
  plan: Plan,
  specFile: string | undefined,
): FolderComparison & { edits: FileEdit[] } {
  const { files, spec } = plan;
  rejectSymlinks(folder);
  const onDisk = new Map<string, string | null>();
  const read = (path: string): string | null => {
    const text = readTextFile(join(folder, path));
    onDisk.set(path, text);
    return text;
  };
  const [changes, findings, edits, edited]: [FileChange[], Finding[], FileEdit[], string[]] = [[], [], [], []];
  const [bases, newBases] = [readMergeBases(folder, read), new Map<string, string>()];

  for (const plannedFile of files) {
    const { path, text } = plannedFile;
    const [file, base] = [join(folder, path), bases.get(path)];
    if (path === 'README.md' && base === undefined && differsOnDisk(file, text)) {
      const message = 'kubeusher did not write this README, so it is not replaced.';
      findings.push(makeWarning('readme-kept', file, message, 'To see the steps, run apply with --dry-run.'));
      continue;
    }
    const yours = read(path);
    // These files were read to make the plan, so the planned text already includes the user's edits.
    const isInput =
      path === LOCK_FILE || path.startsWith('facts/') || (path === SPEC_FILE && isSameFile(file, specFile));
    const isGitFile = GIT_FILES.includes(path);
    let merged: MergeResult = {
      text: isGitFile && yours !== null ? appendMissingLines(yours, text) : text,
      conflicts: [],
    };
    if (isInput || isGitFile) {
      if (base !== undefined) newBases.set(path, base);
    } else {
      let generated = text;
      if (yours !== null && yours !== text) {
        if (base === undefined) merged = toWholeFileConflict(yours, text);
        else ({ generated, ...merged } = mergePlannedFile(plannedFile, base, yours, spec.skip));
      }
      // Apart from comments, the spec on disk must be the one that the files were generated from.
      if (path === SPEC_FILE && yours !== null && !hasSameSettings(merged.text, text)) {
        findings.push(reportForeignSpec(file));
        changes.push({ path: `${path}.yours`, text: yours });
        merged = { text, conflicts: [] };
      }
      findings.push(
        ...merged.conflicts.map((conflict) => reportConflict(file, yours ?? '', conflict, base === undefined)),
      );
      newBases.set(path, generated);
      if (merged.text !== generated) edited.push(path);
      if (merged.text !== generated && path !== SPEC_FILE && path !== 'README.md') {
        const edit = { path, file, planned: generated, shipped: merged.text };
        const secrets = reviewEditedSecrets(folder, plan, edit);
        changes.push(...listSecretChanges(folder, secrets.moved));
        findings.push(...secrets.findings);
        edits.push({ ...edit, shipped: secrets.text });
        merged = { ...merged, text: secrets.text };
      }
    }
    if (merged.text !== yours) changes.push({ path, text: merged.text });
    // `readTextFile` hides CRLF and a byte order mark, but either one keeps a script from running.
    else if (!mayHaveCrlf(path) && differsOnDisk(file, yours))
      changes.push({ path, text: yours, changesOnlyEncoding: true });
  }

  const planned = new Set(files.map(({ path }) => path));
  const obsolete = [...bases.keys()].filter((path) => !planned.has(path));
  for (const path of obsolete) {
    const yours = read(path);
    if (yours === bases.get(path)) changes.push({ path, text: null });
    else if (yours !== null) {
      edited.push(path);
      findings.push(
        makeWarning(
          'file-unused',
          join(folder, path),
          'This file is no longer generated or applied. It is kept because you edited it.',
          'Delete it when you no longer need it.',
        ),
      );
    }
  }

  const isListed = (path: string): boolean =>
    [...(spec.manifests ?? []), ...(spec.charts ?? []).map(({ chart }) => chart)].some(
      (listedPath) => !relative(listedPath, path).startsWith('..'),
    );
  for (const path of listFilesRecursively(join(folder, 'manifests')).map((name) => `manifests/${name}`)) {
    if (planned.has(path) || obsolete.includes(path) || isListed(path) || !/\.(ya?ml|json)$/.test(path)) continue;
    findings.push(
      makeWarning(
        'file-unused',
        join(folder, path),
        'This file is neither generated nor listed in the spec, so it is not applied.',
        `List it under manifests in ${SPEC_FILE}.`,
      ),
    );
  }
  const ordered = changes.toSorted((a, b) => getWriteOrder(a) - getWriteOrder(b));
  const ownChanges = [...listEditorSchemaChanges(folder), ...listMergeBaseChanges(folder, newBases, read)];
  return { changes: [...ordered, ...ownChanges], findings, onDisk, edited, edits };
}

/** Whether the folder's spec has changed since `source` was read from it, or has appeared since none was found. */
export function hasSpecChanged(folder: string, source: SpecSource | undefined): boolean {
  const file = join(folder, SPEC_FILE);
  return source === undefined ? existsSync(file) : isSameFile(file, source.file) && readTextFile(file) !== source.text;
}

function reportConcurrentChange(file: string): Finding {
  const message = 'This file has changed since this run read it.';
  return { id: 'folder-changed', severity: 'error', message, fix: 'Run the command again.', file };
}

/**
 * Writes changes that were computed earlier, unless a file that they depend on has changed since. The caller must hold
 * the folder's lock.
 */
export function writeIfUnchanged(folder: string, { changes, onDisk }: Omit<FolderComparison, 'findings'>): Finding[] {
  const changed = [...onDisk].find(([path, text]) => readTextFile(join(folder, path)) !== text);
  if (changed !== undefined) return [reportConcurrentChange(join(folder, changed[0]))];
  writeFolder(folder, changes);
  return [];
}

/**
 * Maps line numbers in the merged text to the file on disk, since an error keeps the merged text from being written.
 */
function mapLinesToDisk(
  findings: readonly Finding[],
  edits: readonly FileEdit[],
  onDisk: FolderComparison['onDisk'],
): Finding[] {
  const byFile = new Map(edits.map((edit) => [edit.file, edit]));
  return findings.map((finding) => {
    const edit = byFile.get(finding.file ?? '');
    if (edit === undefined || finding.line === undefined) return finding;
    return { ...finding, line: findLineBeforeMerge(onDisk.get(edit.path) ?? '', edit.shipped, finding.line) };
  });
}

/**
 * Computes what writing the plan would change in the folder, with the findings for the merged files. Writes nothing.
 */
export function reviewFolder(
  folder: string,
  plan: Plan,
  source: SpecSource | undefined,
  isApplying = false,
): FolderComparison {
  const { edits, edited, findings, changes, onDisk } = compareFolder(folder, plan, source?.file);
  // The wizard and apply read the spec long before this, and the plan's copy would replace a newer one.
  const stale = source !== undefined && hasSpecChanged(folder, source) ? [reportConcurrentChange(source.file)] : [];
  // If a merge conflict has kept the user's side, a new remedy is missing although the user did not remove it.
  const repeatsConflict = ({ id, file }: Finding): boolean =>
    id === 'config-conflict' && findings.some((conflict) => conflict.id === 'edit-conflict' && conflict.file === file);
  const editFindings = [
    ...reviewEdits(plan, edits).filter((finding) => !repeatsConflict(finding)),
    ...edits.flatMap(checkSyntax),
    ...(isApplying ? edits.flatMap((edit) => findUnfilledReferences(folder, plan, edit)) : []),
  ];
  const located = hasErrors([...editFindings, ...findings])
    ? mapLinesToDisk(editFindings, edits, onDisk)
    : editFindings;
  // Two files may hold the same secret.
  const distinct = [...new Map(changes.map((change) => [change.path, change])).values()];
  return { changes: distinct, onDisk, edited, findings: [...stale, ...located, ...findings] };
}

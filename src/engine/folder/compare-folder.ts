import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ADDONS } from '../../addons/addons.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Edit } from '../../plan/edits/edited-file.ts';
import { reviewEdits } from '../../plan/edits/review-edits.ts';
import { LOCK_FILE } from '../../spec/lock.ts';
import { parseSpec, SPEC_FILE, type SpecSource } from '../../spec/parse-spec.ts';
import { readTextFile, readWhole } from '../../spec/text-file.ts';
import { withoutSecrets } from '../log.ts';
import { checkSyntax } from './check-syntax.ts';
import { findUnfilledReferences, reviewSecrets } from './edited-secrets.ts';
import { editorSchemaChanges } from './editor-schema.ts';
import { type Clash, clashOf, findLineBeforeMerge, type Merged, mergeThreeWays } from './merge.ts';
import { listSecretChanges } from './move-secrets.ts';
import { DRAFT_SUFFIX, type FileChange, mayHaveCrlf, writeFolder } from './write-folder.ts';

export const BASE_DIR = '.kubeusher/base';
/** The user's own gain the missing lines. */
const GIT_FILES = ['.gitignore', '.gitattributes'];

export type { FileChange };

export interface Comparison {
  /** In the order to make them: the inputs first and the copies for merging last, so that the next run ends a killed one. */
  changes: FileChange[];
  findings: Finding[];
  /** The text of each file that was read, by its path in the folder; `null` for one that is missing. */
  onDisk: ReadonlyMap<string, string | null>;
}

/** It does not follow links, as the `recursive` of some Node releases does. */
function entriesBelow(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? entriesBelow(join(folder, entry.name)) : entry,
    );
  } catch {
    return [];
  }
}

function filesBelow(folder: string): string[] {
  return entriesBelow(folder)
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

function isSameFile(a: string, b: string | undefined): boolean {
  try {
    return b !== undefined && realpathSync(a) === realpathSync(b);
  } catch {
    return false;
  }
}

function differsOnDisk(file: string, text: string): boolean {
  return existsSync(file) && !readWhole(file).equals(Buffer.from(text));
}

function withMissingLines(yours: string, generated: string): string {
  const present = new Set(yours.split('\n').map((line) => line.trim()));
  const missing = generated.split('\n').filter((line) => line !== '' && !line.startsWith('#') && !present.has(line));
  return missing.length === 0 ? yours : `${yours.replace(/([^\n])$/, '$1\n')}${missing.join('\n')}\n`;
}

function clashFinding(file: string, whole: string, { line, yours, generated }: Clash, isForeign: boolean): Finding {
  // Only the lines around a value may show that it is a secret, so the whole file is masked.
  const masked = withoutSecrets(whole)
    .split('\n')
    .slice(line - 1, line - 1 + yours.length);
  const side = (label: string, lines: string[]): string[] =>
    (lines.length === 0 ? ['(nothing)'] : lines)
      .slice(0, 12)
      .map((text, index) => `${(index === 0 ? label : '').padEnd(11)}${text}`);
  return {
    id: 'edit-conflict',
    severity: 'error',
    message: isForeign
      ? 'This file differs from the generated one, and kubeusher has no record of writing it.'
      : 'You edited lines that the new answers change too.',
    fix: 'To keep yours, generate with --force. To take the generated ones, undo the edit or move the file away.',
    file,
    line,
    evidence: [...side('yours:', masked), ...side('generated:', generated)].join('\n'),
  };
}

function saysTheSame(one: string, other: string): boolean {
  try {
    return isDeepStrictEqual(parseSpec(one, SPEC_FILE, ADDONS).spec, parseSpec(other, SPEC_FILE, ADDONS).spec);
  } catch {
    return false;
  }
}

function foreignSpec(file: string): Finding {
  return {
    id: 'edit-conflict',
    severity: 'error',
    message: 'This folder has a spec of its own, with other answers.',
    fix: `Start from it with -f, or choose another name or folder. --force replaces it, and keeps it as ${SPEC_FILE}.yours.`,
    file,
  };
}

function warning(id: string, file: string, message: string, fix: string): Finding {
  return { id, severity: 'warning', message, fix, file };
}

function turnOf({ path }: FileChange): number {
  const inputs = [`${SPEC_FILE}.yours`, SPEC_FILE, LOCK_FILE, 'facts'];
  const turn = inputs.indexOf(path.split('/')[0] ?? '');
  return turn < 0 ? inputs.length : turn;
}

/** The copies are replaced unasked, so a link among them would have another file overwritten. */
function refuseLinks(folder: string): void {
  const base = join(folder, BASE_DIR);
  const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const inner = entriesBelow(base).find((entry) => entry.isSymbolicLink());
  const file = [dirname(base), base].find(isLink) ?? (inner && join(inner.parentPath, inner.name));
  if (file === undefined) return;
  const message = 'This is a symbolic link, and kubeusher keeps its own copies here.';
  throw new InputError('unwritable-file', message, 'Put a copy in its place, or remove it.', { file });
}

/** What it takes to bring the folder up to date, with the user's edits kept. It only reads. */
function compareFolder(folder: string, plan: Plan, specFile: string | undefined): Comparison & { edits: Edit[] } {
  const { files, spec } = plan;
  refuseLinks(folder);
  const onDisk = new Map<string, string | null>();
  const read = (path: string): string | null => {
    const text = readTextFile(join(folder, path));
    onDisk.set(path, text);
    return text;
  };
  const [changes, baseChanges, findings, edits]: [FileChange[], FileChange[], Finding[], Edit[]] = [[], [], [], []];

  for (const { path, text } of files) {
    const file = join(folder, path);
    if (path === 'README.md' && read(join(BASE_DIR, path)) === null && differsOnDisk(file, text)) {
      const message = 'This README is not from kubeusher, so it stays.';
      findings.push(warning('readme-kept', file, message, 'For the steps, run apply with --dry-run.'));
      continue;
    }
    const yours = read(path);
    // These were read to make the plan, so the plan's text has the user's edits already.
    const isInput =
      path === LOCK_FILE || path.startsWith('facts/') || (path === SPEC_FILE && isSameFile(file, specFile));
    const isGitFile = GIT_FILES.includes(path);
    let merged: Merged = { text: isGitFile && yours !== null ? withMissingLines(yours, text) : text, clashes: [] };
    if (!isInput && !isGitFile) {
      const base = read(join(BASE_DIR, path));
      if (yours !== null && yours !== text)
        merged = base === null ? clashOf(yours, text) : mergeThreeWays(path, base, yours, text, spec.skip);
      // The spec on disk must be the one that the files follow from, whatever its comments.
      if (path === SPEC_FILE && yours !== null && !saysTheSame(merged.text, text)) {
        findings.push(foreignSpec(file));
        changes.push({ path: `${path}.yours`, text: yours });
        merged = { text, clashes: [] };
      }
      findings.push(...merged.clashes.map((clash) => clashFinding(file, yours ?? '', clash, base === null)));
      if (base !== text) baseChanges.push({ path: join(BASE_DIR, path), text });
      if (merged.text !== text && path !== SPEC_FILE && path !== 'README.md') {
        const edit = { path, file, planned: text, shipped: merged.text };
        const secrets = reviewSecrets(folder, plan, edit);
        changes.push(...listSecretChanges(folder, secrets.moved));
        findings.push(...secrets.findings);
        edits.push({ ...edit, shipped: secrets.text });
        merged = { ...merged, text: secrets.text };
      }
    }
    // Reading hides CRLF and a byte order mark, with which a script does not run.
    if (merged.text !== yours || (!mayHaveCrlf(path) && differsOnDisk(file, merged.text)))
      changes.push({ path, text: merged.text });
  }

  const planned = new Set(files.map(({ path }) => path));
  const obsolete = filesBelow(join(folder, BASE_DIR)).filter(
    (path) => !planned.has(path) && !path.endsWith(DRAFT_SUFFIX),
  );
  for (const path of obsolete) {
    const yours = read(path);
    if (yours === read(join(BASE_DIR, path))) changes.push({ path, text: null });
    else if (yours !== null) {
      findings.push(
        warning(
          'file-unused',
          join(folder, path),
          'It is no longer generated or applied. It stays, since you edited it.',
          'Delete it when you no longer need it.',
        ),
      );
    }
    baseChanges.push({ path: join(BASE_DIR, path), text: null });
  }

  const isListed = (path: string): boolean =>
    (spec.manifests ?? []).some((own) => !relative(own, path).startsWith('..'));
  for (const path of filesBelow(join(folder, 'manifests')).map((name) => `manifests/${name}`)) {
    if (planned.has(path) || obsolete.includes(path) || isListed(path) || !/\.(ya?ml|json)$/.test(path)) continue;
    findings.push(
      warning(
        'file-unused',
        join(folder, path),
        'It is not generated, so it is not applied.',
        `List it under manifests in ${SPEC_FILE}.`,
      ),
    );
  }
  const inTurn = changes.toSorted((a, b) => turnOf(a) - turnOf(b));
  return { changes: [...inTurn, ...editorSchemaChanges(folder), ...baseChanges], findings, onDisk, edits };
}

/** Whether the folder has another spec than when `source` was read from it, or was looked for in vain. */
export function hasSpecChanged(folder: string, source: SpecSource | undefined): boolean {
  const file = join(folder, SPEC_FILE);
  return source === undefined ? existsSync(file) : isSameFile(file, source.file) && readTextFile(file) !== source.text;
}

function changedMeanwhile(file: string): Finding {
  const message = 'This file has changed since this run read it.';
  return { id: 'folder-changed', severity: 'error', message, fix: 'Run the command again.', file };
}

/** Writes what was planned some time ago, unless a file that the plan rests on has changed. Hold the folder's lock. */
export function writeIfUnchanged(folder: string, { changes, onDisk }: Omit<Comparison, 'findings'>): Finding[] {
  const changed = [...onDisk].find(([path, text]) => readTextFile(join(folder, path)) !== text);
  if (changed !== undefined) return [changedMeanwhile(join(folder, changed[0]))];
  writeFolder(folder, changes);
  return [];
}

/** An error keeps the folder from being written, so the user then needs the lines of the file that is on disk. */
function withLinesOnDisk(
  findings: readonly Finding[],
  edits: readonly Edit[],
  onDisk: Comparison['onDisk'],
): Finding[] {
  const byFile = new Map(edits.map((edit) => [edit.file, edit]));
  return findings.map((finding) => {
    const edit = byFile.get(finding.file ?? '');
    if (edit === undefined || finding.line === undefined) return finding;
    return { ...finding, line: findLineBeforeMerge(onDisk.get(edit.path) ?? '', edit.shipped, finding.line) };
  });
}

/** What writing the plan would do to its folder, with all findings for the files as they will be shipped. It only reads. */
export function reviewFolder(
  folder: string,
  plan: Plan,
  source: SpecSource | undefined,
  isApplying = false,
): Comparison {
  const { edits, findings, changes, onDisk } = compareFolder(folder, plan, source?.file);
  // The wizard and apply read the spec long before this, and the plan's copy would replace a newer one.
  const stale = source !== undefined && hasSpecChanged(folder, source) ? [changedMeanwhile(source.file)] : [];
  // Where the merge has kept the user's side, a new remedy is missing although nobody removed it.
  const repeatsClash = ({ id, file }: Finding): boolean =>
    id === 'config-conflict' && findings.some((clash) => clash.id === 'edit-conflict' && clash.file === file);
  const shipped = [
    ...reviewEdits(plan, edits).filter((finding) => !repeatsClash(finding)),
    ...edits.flatMap(checkSyntax),
    ...(isApplying ? edits.flatMap((edit) => findUnfilledReferences(folder, plan, edit)) : []),
  ];
  const placed = hasErrors([...shipped, ...findings]) ? withLinesOnDisk(shipped, edits, onDisk) : shipped;
  // Two files may hold the same secret.
  const distinct = [...new Map(changes.map((change) => [change.path, change])).values()];
  return { changes: distinct, onDisk, findings: [...stale, ...placed, ...findings] };
}

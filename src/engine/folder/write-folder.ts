import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { LOCAL_DIR } from '../../model/step.ts';
import { fileErrorCause } from '../../spec/text-file.ts';
import { overwriteFile } from '../steps/overwrite-file.ts';

export const DRAFT_SUFFIX = '.kubeusher-new';

/** `text` is `null` for a file to delete; bytes are written as they are. */
export interface FileChange {
  path: string;
  text: string | Buffer | null;
  /** A file with several hard links is overwritten from its draft, since a rename would part it from them. */
  keepsHardLinks?: boolean;
  /** For a file that only its owner may read. */
  mode?: number;
}

/** A change that is ready to be made, and to be taken back. */
interface Staged {
  file: string;
  target: string;
  isRemoval: boolean;
  isInPlace: boolean;
  old: { stats: Stats; bytes: Buffer } | undefined;
}

export function ifPossible(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/** It takes the old file's owner and mode, and is at no time open to more users than that. */
function writeDraft(target: string, content: string | Buffer, old: Stats | undefined, mode?: number): void {
  const draft = target + DRAFT_SUFFIX;
  rmSync(draft, { force: true });
  writeFileSync(draft, content, { mode: mode ?? (old && old.mode & 0o700), flag: 'wx' });
  if (old === undefined) return;
  // Only root may give a file away.
  ifPossible(() => chownSync(draft, old.uid, old.gid));
  if (mode === undefined) chmodSync(draft, old.mode);
}

/** A symbolic link stays one. */
function stagedFor(file: string, isRemoval: boolean, keepsHardLinks = false): Staged {
  const stats = statSync(file, { throwIfNoEntry: false });
  const target = stats === undefined || isRemoval ? file : realpathSync(file);
  const old = stats && { stats, bytes: stats.isFile() ? readFileSync(file) : Buffer.of() };
  return { file, target, isRemoval, isInPlace: keepsHardLinks && !isRemoval && (stats?.nlink ?? 0) > 1, old };
}

/** Whether the file's readers accept CRLF. A Linux host takes any other file as it is, and a script with CRLF does not run. */
export function mayHaveCrlf(file: string): boolean {
  return /\.(ya?ml|md|json|tf|lock|gitignore|gitattributes)$/.test(file);
}

function withOldLineEndings(text: string | Buffer, { file, old }: Staged): string | Buffer {
  const keepsCrlf = typeof text === 'string' && mayHaveCrlf(file) && old?.bytes.includes('\r\n');
  return keepsCrlf ? text.replace(/\r?\n/g, '\r\n') : text;
}

/** Not with `recursive`, which never returns where a file system refuses new folders as /proc does. */
export function makeFolder(path: string, created: string[]): void {
  if (statSync(path, { throwIfNoEntry: false }) !== undefined || dirname(path) === path) return;
  makeFolder(dirname(path), created);
  mkdirSync(path, { mode: path.endsWith(LOCAL_DIR) ? 0o700 : 0o777 });
  created.push(path);
}

function commit({ target, isRemoval, isInPlace }: Staged): void {
  if (isInPlace) {
    overwriteFile(target, readFileSync(target + DRAFT_SUFFIX));
    unlinkSync(target + DRAFT_SUFFIX);
  } else if (!isRemoval) renameSync(target + DRAFT_SUFFIX, target);
  else if (existsSync(target)) unlinkSync(target);
}

function takeBack({ target, old, isInPlace }: Staged): void {
  if (old === undefined) {
    rmSync(target, { force: true });
  } else if (isInPlace) {
    overwriteFile(target, old.bytes);
  } else {
    writeDraft(target, old.bytes, old.stats);
    renameSync(target + DRAFT_SUFFIX, target);
  }
}

function removeEmptyParents(folder: string, path: string): void {
  let parent = dirname(path);
  while (parent !== '.' && ifPossible(() => rmdirSync(join(folder, parent)))) parent = dirname(parent);
}

/**
 * Makes all the changes, in their order, or none. Every file is written beside its place first and then renamed,
 * so that even a killed process leaves each file whole.
 */
export function writeFolder(folder: string, changes: readonly FileChange[], mode?: number): void {
  const [staged, made, created]: [Staged[], Staged[], string[]] = [[], [], []];
  let file = folder;
  try {
    for (const { path, text, keepsHardLinks, mode: ownMode } of changes) {
      file = join(folder, path);
      const change = stagedFor(file, text === null, keepsHardLinks);
      staged.push(change);
      if (text === null) continue;
      if (change.old === undefined) makeFolder(dirname(file), created);
      writeDraft(change.target, withOldLineEndings(text, change), change.old?.stats, ownMode ?? mode);
    }
    for (const change of staged) {
      file = change.file;
      commit(change);
      made.push(change);
    }
  } catch (error) {
    const stuck = made.reverse().filter((change) => !ifPossible(() => takeBack(change)));
    for (const { target } of staged) ifPossible(() => unlinkSync(target + DRAFT_SUFFIX));
    for (const path of created.reverse()) ifPossible(() => rmdirSync(path));
    const outcome =
      stuck.length === 0 ? 'Nothing was changed.' : `These were changed: ${stuck.map((one) => one.file).join(', ')}.`;
    const message = `Cannot write it: ${fileErrorCause(error)}.`;
    throw new InputError('unwritable-file', message, `Mend that or choose another folder. ${outcome}`, { file });
  }
  for (const { path, text } of changes) if (text === null) removeEmptyParents(folder, path);
}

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
import { LOCAL_DIR, TEMP_FILE_SUFFIX } from '../../model/folder-paths.ts';
import { describeFileError } from '../../spec/text-file.ts';
import { overwriteFile } from '../steps/overwrite-file.ts';

/** A file to write, or to delete if `text` is `null`. A Buffer is written unchanged. */
export interface FileChange {
  path: string;
  text: string | Buffer | null;
  /**
   * If set, a file with several hard links is overwritten in place, since a rename would detach it from the other
   * links.
   */
  keepsHardLinks?: boolean;
  /** For a file that only its owner may read. */
  mode?: number;
  /** The file already has this text, but with CRLF line endings or a byte order mark. */
  changesOnlyEncoding?: boolean;
}

/** A prepared change, with what is needed to revert it. */
interface StagedChange {
  file: string;
  target: string;
  isRemoval: boolean;
  isInPlace: boolean;
  old: { stats: Stats; bytes: Buffer } | undefined;
}

export function tryAction(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/** The temporary file gets the old file's owner and mode, and is never accessible to more users than the old file. */
function writeTempFile(target: string, content: string | Buffer, old: Stats | undefined, mode?: number): void {
  const tempFile = target + TEMP_FILE_SUFFIX;
  rmSync(tempFile, { force: true });
  writeFileSync(tempFile, content, { mode: mode ?? (old && old.mode & 0o700), flag: 'wx' });
  if (old === undefined) return;
  // Only root may change a file's owner.
  tryAction(() => chownSync(tempFile, old.uid, old.gid));
  if (mode === undefined) chmodSync(tempFile, old.mode);
}

/** Resolves a symbolic link, so that its target is written and the link is kept. */
function stageChange(file: string, isRemoval: boolean, keepsHardLinks = false): StagedChange {
  const stats = statSync(file, { throwIfNoEntry: false });
  const target = stats === undefined || isRemoval ? file : realpathSync(file);
  const old = stats && { stats, bytes: stats.isFile() ? readFileSync(file) : Buffer.of() };
  return { file, target, isRemoval, isInPlace: keepsHardLinks && !isRemoval && (stats?.nlink ?? 0) > 1, old };
}

/**
 * Whether the tools that read this file accept CRLF. Other files go to a Linux host as they are, where CRLF breaks a
 * script.
 */
export function mayHaveCrlf(file: string): boolean {
  return /\.(ya?ml|md|json|tf|lock|gitignore|gitattributes)$/.test(file);
}

function keepLineEndings(text: string | Buffer, { file, old }: StagedChange): string | Buffer {
  const keepsCrlf = typeof text === 'string' && mayHaveCrlf(file) && old?.bytes.includes('\r\n');
  return keepsCrlf ? text.replace(/\r?\n/g, '\r\n') : text;
}

/** Avoids `recursive`, which never returns on a file system that refuses new directories, such as /proc. */
export function makeFolder(path: string, created: string[]): void {
  if (statSync(path, { throwIfNoEntry: false }) !== undefined || dirname(path) === path) return;
  makeFolder(dirname(path), created);
  mkdirSync(path, { mode: path.endsWith(LOCAL_DIR) ? 0o700 : 0o777 });
  created.push(path);
}

function commitChange({ target, isRemoval, isInPlace }: StagedChange): void {
  if (isInPlace) {
    overwriteFile(target, readFileSync(target + TEMP_FILE_SUFFIX));
    unlinkSync(target + TEMP_FILE_SUFFIX);
  } else if (!isRemoval) renameSync(target + TEMP_FILE_SUFFIX, target);
  else if (existsSync(target)) unlinkSync(target);
}

function revertChange({ target, old, isInPlace }: StagedChange): void {
  if (old === undefined) {
    rmSync(target, { force: true });
  } else if (isInPlace) {
    overwriteFile(target, old.bytes);
  } else {
    writeTempFile(target, old.bytes, old.stats);
    renameSync(target + TEMP_FILE_SUFFIX, target);
  }
}

function removeEmptyParents(folder: string, path: string): void {
  let parent = dirname(path);
  while (parent !== '.' && tryAction(() => rmdirSync(join(folder, parent)))) parent = dirname(parent);
}

/**
 * Makes all the changes in order, or none. Each file is first written under a temporary name and then renamed, so that
 * even a killed process leaves no partial file.
 */
export function writeFolder(folder: string, changes: readonly FileChange[], mode?: number): void {
  const [staged, committed, created]: [StagedChange[], StagedChange[], string[]] = [[], [], []];
  let file = folder;
  try {
    for (const { path, text, keepsHardLinks, mode: ownMode } of changes) {
      file = join(folder, path);
      const change = stageChange(file, text === null, keepsHardLinks);
      staged.push(change);
      if (text === null) continue;
      if (change.old === undefined) makeFolder(dirname(file), created);
      writeTempFile(change.target, keepLineEndings(text, change), change.old?.stats, ownMode ?? mode);
    }
    for (const change of staged) {
      file = change.file;
      commitChange(change);
      committed.push(change);
    }
  } catch (error) {
    const notReverted = committed.reverse().filter((change) => !tryAction(() => revertChange(change)));
    for (const { target } of staged) tryAction(() => unlinkSync(target + TEMP_FILE_SUFFIX));
    for (const path of created.reverse()) tryAction(() => rmdirSync(path));
    const outcome =
      notReverted.length === 0
        ? 'Nothing was changed.'
        : `These files were changed: ${notReverted.map((change) => change.file).join(', ')}.`;
    const message = `Cannot write this file: ${describeFileError(error)}.`;
    throw new InputError('unwritable-file', message, `Fix the problem, or choose another folder. ${outcome}`, { file });
  }
  for (const { path, text } of changes) if (text === null) removeEmptyParents(folder, path);
}

import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createNotImportableError, type ImportSource } from '../../importers/common/job.ts';
import { detectTextFormat, TERRAFORM_FILE } from '../../importers/detect-format.ts';
import { STDIN_PATH } from '../../manifests/edit/read-files.ts';
import { getErrorCode, InputError } from '../../model/errors.ts';
import { decodeUserText, makeTooLargeError, makeUnreadableError, readTextFile } from '../../spec/text-file.ts';
import { replaceNoBreakSpaces } from '../../spec/yaml-source.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';

const CONFIG_FILE = 'config.yaml';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function listFiles(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !isFolder(join(folder, name)))
      .sort();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|ENAMETOOLONG)$/.test(getErrorCode(error) ?? '')) return [];
    throw makeUnreadableError(folder, error);
  }
}

function readIfPossible(path: string): string | null {
  try {
    const text = readTextFile(path, MAX_SETTINGS_BYTES);
    return text && replaceNoBreakSpaces(text);
  } catch (error) {
    // A file that exists but is not valid text must not be treated as missing.
    if (error instanceof InputError && error.place.line !== undefined) throw error;
    return null;
  }
}

/** Finds the file that a folder's config starts from. The importer reads the files that belong to it. */
function findMainFile(folder: string): string {
  if (/\.ya?ml\.d$/.test(basename(folder))) return join(dirname(folder), basename(folder, '.d'));
  const names = listFiles(folder);
  const name =
    names.find((candidate) => TERRAFORM_FILE.test(candidate) && !/^[.#]|override\./.test(candidate)) ??
    (isFolder(join(folder, `${CONFIG_FILE}.d`)) ? CONFIG_FILE : undefined) ??
    [CONFIG_FILE, 'terraform.tfstate', 'cluster.yml'].find((candidate) => names.includes(candidate));
  if (name !== undefined) return join(folder, name);
  const message = `This folder has no .tf files, no ${CONFIG_FILE} and no ${CONFIG_FILE}.d.`;
  throw createNotImportableError(folder, message, 'Pass the file that you want to import.');
}

/** Only a state may be larger than a spec, since it has all other resources and the cluster's certificates. */
function checkSize(file: string, content: string): string {
  if (Buffer.byteLength(content) > MAX_SETTINGS_BYTES && detectTextFormat(file, content) !== 'state')
    throw makeUnreadableError(file, makeTooLargeError(MAX_SETTINGS_BYTES));
  return replaceNoBreakSpaces(content);
}

/** Opens a file or a folder, or the bytes that have been read from stdin. */
export function openSource(path: string, stdin?: Buffer): ImportSource {
  if (stdin !== undefined)
    return { file: STDIN_PATH, text: checkSize(STDIN_PATH, decodeUserText(stdin, STDIN_PATH)), read: readIfPossible };
  const file = isFolder(path) ? findMainFile(path) : path;
  // k3s and RKE2 also start with drop-in files alone.
  const content = readTextFile(file) ?? (file === path ? null : '');
  if (content === null) throw new InputError('unreadable-file', 'There is no such file.', 'Check the path.', { file });
  return { file, text: checkSize(file, content), read: readIfPossible, list: listFiles };
}

import { resolve } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import type { Credentials } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { keepOutOfLogs } from '../log.ts';

const SECRETS_DIR = `${LOCAL_DIR}/secrets`;

/**
 * The secrets that this process is going to move into files, by absolute path. `check` and a dry run need their values,
 * but write no files.
 */
const unwritten = new Map<string, string>();

function readSecretFile(folder: string, file: string): string | undefined {
  const path = resolve(folder, file);
  return readTextFile(path)?.replace(/\n$/, '') ?? unwritten.get(path);
}

/** Chooses a file for the secret, and returns its path in the folder. A file with a different value is never reused. */
export function reserveSecretFile(folder: string, name: string, value: string, inUse: readonly string[]): string {
  keepOutOfLogs(value);
  for (let number = 1; ; number++) {
    const file = `${SECRETS_DIR}/${name}${number > 1 ? `-${number}` : ''}`;
    const present = readSecretFile(folder, file);
    // In a fresh clone, a file that the spec refers to is missing, but its name is still taken.
    if (present === undefined ? inUse.includes(file) : present !== value) continue;
    unwritten.set(resolve(folder, file), value);
    return file;
  }
}

/** Returns the value that a reference stands for. */
export function readSecret(folder: string, source: Credentials): string {
  const value = 'file' in source ? readSecretFile(folder, source.file) : process.env[source.variable];
  if (value === undefined || value === '') {
    const [description, fix] =
      'file' in source
        ? [
            `file ${source.file}`,
            'Write the secret into that file, or copy the file from a clone that has it. The file is not stored in git.',
          ]
        : [`variable ${source.variable}`, 'Set that variable to the secret.'];
    throw new InputError(
      'credentials-missing',
      `A secret is taken from the ${description}, which is missing or empty.`,
      fix,
    );
  }
  keepOutOfLogs(value);
  return value;
}

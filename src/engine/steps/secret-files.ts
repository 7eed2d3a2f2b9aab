import { resolve } from 'node:path';
import { InputError } from '../../model/errors.ts';
import type { Credentials } from '../../model/spec.ts';
import { LOCAL_DIR } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { keepOutOfLogs } from '../log.ts';

const SECRETS_DIR = `${LOCAL_DIR}/secrets`;

/** The secrets that this process is going to move, by absolute path. `check` and a dry run need them, and write nothing. */
const unwritten = new Map<string, string>();

function readSecretFile(folder: string, file: string): string | undefined {
  const path = resolve(folder, file);
  return readTextFile(path)?.replace(/\n$/, '') ?? unwritten.get(path);
}

/** Chooses a file for the secret, and returns its path in the folder. A file that holds another value is never reused. */
export function reserveSecretFile(folder: string, name: string, value: string, inUse: readonly string[]): string {
  keepOutOfLogs(value);
  for (let number = 1; ; number++) {
    const file = `${SECRETS_DIR}/${name}${number > 1 ? `-${number}` : ''}`;
    const present = readSecretFile(folder, file);
    // In a fresh clone, a file that the spec refers to is missing but not free.
    if (present === undefined ? inUse.includes(file) : present !== value) continue;
    unwritten.set(resolve(folder, file), value);
    return file;
  }
}

/** Returns the value that a reference stands for. */
export function readSecret(folder: string, source: Credentials): string {
  const value = 'file' in source ? readSecretFile(folder, source.file) : process.env[source.variable];
  if (value === undefined || value === '') {
    const [what, fix] =
      'file' in source
        ? [
            `file ${source.file}`,
            'Write the secret into that file, or copy the file from a clone that has it. Git does not carry it.',
          ]
        : [`variable ${source.variable}`, 'Set that variable to the secret.'];
    throw new InputError('credentials-missing', `A secret is taken from the ${what}, which is missing or empty.`, fix);
  }
  keepOutOfLogs(value);
  return value;
}

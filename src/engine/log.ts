import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../model/errors.ts';
import { LOCAL_DIR } from '../model/folder-paths.ts';
import { findPossibleSecrets, findSecrets, hideRanges } from '../model/secrets/detector.ts';
import type { Range } from '../model/secrets/range.ts';
import { getValueAt } from '../model/spec.ts';
import { describeFileError } from '../spec/text-file.ts';
import { findEchoedObjects } from './echoed-objects.ts';

export interface Log {
  path: string;
  write(line: string): void;
}

const knownSecrets = new Set<string>();

/** Hiding a shorter text everywhere would garble the output, and the gaps would reveal the secret. */
const SHORTEST_SECRET = 4;
const SHORTEST_IN_OBJECT = 6;
const SHORTEST_LINE = 12;

/** Hides these values for the rest of the process, wherever a command's output repeats them. */
export function keepOutOfLogs(...secrets: string[]): void {
  for (const secret of secrets) {
    if (secret.trim().length < SHORTEST_SECRET) continue;
    // Programs quote a value as JSON, or encode it as a Secret's `data`.
    const forms = [secret.trim(), JSON.stringify(secret).slice(1, -1), Buffer.from(secret).toString('base64')];
    // Output is read line by line, so each line is hidden too, without its key: `apiVersion:` is not a secret.
    const lines = secret.split('\n').map((line) => line.trim().replace(/^[\w.-]+(?:: | = )/, ''));
    for (const form of [...forms, ...lines.filter((line) => line.length >= SHORTEST_LINE)]) knownSecrets.add(form);
  }
}

/**
 * Hides the secrets in these objects, because a webhook may quote them in any form. A Secret can also contain values
 * such as a database's name. Those stay visible if they are part of an object's name or namespace.
 */
export function keepObjectSecretsOutOfLogs(objects: readonly unknown[]): void {
  const names = objects
    .flatMap((object) => ['name', 'namespace'].map((key) => getValueAt(object, 'metadata', key)))
    .join(' ');
  for (const { path, value } of findSecrets(objects)) {
    const values = path.at(-2) === 'data' ? [value, Buffer.from(value, 'base64').toString()] : [value];
    keepOutOfLogs(
      ...values.filter((candidate) => candidate.length >= SHORTEST_IN_OBJECT && !names.includes(candidate)),
    );
  }
}

function findKnownSecrets(text: string): Range[] {
  const ranges: Range[] = [];
  for (const secret of knownSecrets) {
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length))
      ranges.push({ start, end: start + secret.length });
  }
  return ranges;
}

/** Hides the known secrets in a file's text, and those that the detector finds. */
export function hideFileSecrets(text: string): string {
  return hideRanges(text, [...findKnownSecrets(text), ...findPossibleSecrets(text)]);
}

/** Hides the secrets in a command's output, and also the objects that the output quotes. */
export function hideOutputSecrets(text: string): string {
  // Objects go first, because an unbalanced bracket or quote in one would make the detector hide the cause after it.
  return hideFileSecrets(hideRanges(text, findEchoedObjects(text)));
}

export function openLog(folder: string, command: string): Log {
  const path = join(folder, LOCAL_DIR, `${command}-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.log`);
  const append = (text: string): void => appendFileSync(path, text, { mode: 0o600 });
  try {
    mkdirSync(join(folder, LOCAL_DIR), { recursive: true, mode: 0o700 });
    append('');
  } catch (error) {
    throw new InputError(
      'unwritable-file',
      `Cannot write the log: ${describeFileError(error)}.`,
      'Fix that, and run the command again.',
      { file: path },
    );
  }
  return {
    path,
    write(line): void {
      try {
        append(`${line}\n`);
      } catch {
        // A full disk must not stop an installation halfway.
      }
    },
  };
}

import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../model/errors.ts';
import { LOCAL_DIR } from '../model/step.ts';
import { fileErrorCause } from '../spec/text-file.ts';

export interface Log {
  path: string;
  write(line: string): void;
}

const SECRETS: readonly [RegExp, string][] = [
  // kubectl quotes the whole object when a patch fails.
  [/^.*\\*"(stringData|data)\\*":\{.*$/, '[a line that may hold a Secret]'],
  [/\bK10[0-9a-f]{64}::\S+/g, '[token]'],
  [/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/g, '[token]'],
  [/(--(?:token|certificate-key)[ =])(?!<value withheld>)\S+/g, '$1[hidden]'],
  [/(:\/\/)[^/@\s]{1,200}:[^/@\s]{1,200}@/g, '$1[hidden]@'],
];

const revealed = new Set<string>();

/** For the rest of the process, wherever a program may repeat them. */
export function keepOutOfLogs(...secrets: string[]): void {
  for (const secret of secrets) revealed.add(secret);
}

export function withoutSecrets(line: string): string {
  const known = [...revealed].reduce((text, secret) => text.replaceAll(secret, '[hidden]'), line);
  return SECRETS.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), known);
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
      `Cannot write the log: ${fileErrorCause(error)}.`,
      'Mend that and apply again.',
      { file: path },
    );
  }
  return {
    path,
    write(line): void {
      try {
        append(`${line}\n`);
      } catch {
        // A disk that has filled up must not end an install halfway.
      }
    },
  };
}

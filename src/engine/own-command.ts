import { realpathSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { formatShellLine } from '../model/command.ts';
import { SPEC_FILE } from '../spec/parse-spec.ts';

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** In a clone, or under npx, no `kubeusher` is on the user's own PATH. */
export function getOwnCommand(): string[] {
  const own = realPathOf(process.argv[1] ?? '');
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  if (own === undefined || folders.some((folder) => realPathOf(join(folder, 'kubeusher')) === own))
    return ['kubeusher'];
  const near = relative('.', own);
  return ['node', near.length < own.length ? near : own];
}

/** A kubeusher command that runs as pasted, from where the user stands. */
export function formatOwnCommand(...args: string[]): string {
  return formatShellLine([...getOwnCommand(), ...args]);
}

export function escapeLeadingDash(path: string): string {
  return path.startsWith('-') ? `./${path}` : path;
}

export function formatSpecFlag(folder: string): string[] {
  return relative('.', folder) === '' ? [] : ['-f', escapeLeadingDash(join(folder, SPEC_FILE))];
}

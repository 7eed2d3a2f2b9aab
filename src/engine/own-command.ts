import { realpathSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { formatShellLine } from '../model/command.ts';
import { SPEC_FILE } from '../model/folder-paths.ts';

function findRealPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** Returns the command that starts kubeusher. In a git clone or under npx, no `kubeusher` is on the user's PATH. */
export function getOwnCommand(): string[] {
  const entryPoint = findRealPath(process.argv[1] ?? '');
  const directories = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  if (entryPoint === undefined || directories.some((folder) => findRealPath(join(folder, 'kubeusher')) === entryPoint))
    return ['kubeusher'];
  const relativePath = relative('.', entryPoint);
  return ['node', relativePath.length < entryPoint.length ? relativePath : entryPoint];
}

/** Formats a kubeusher command that the user can paste and run in the current directory. */
export function formatOwnCommand(...args: string[]): string {
  return formatShellLine([...getOwnCommand(), ...args]);
}

export function escapeLeadingDash(path: string): string {
  return path.startsWith('-') ? `./${path}` : path;
}

export function formatSpecFlag(folder: string): string[] {
  return relative('.', folder) === '' ? [] : ['-f', escapeLeadingDash(join(folder, SPEC_FILE))];
}

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withFolderLocks } from '../../engine/folder/folder-lock.ts';
import { SPEC_FILE } from '../../spec/parse-spec.ts';
import { print } from '../../ui/print.ts';
import type { Terminal } from '../../ui/terminal.ts';

/** `withFolderLocks` for a command. It says on stderr that it waits, since stdout may hold a result. */
export function lockFolders<T>(
  folders: readonly string[],
  { signal }: Terminal,
  work: () => T | Promise<T>,
): Promise<T> {
  return withFolderLocks(folders, { signal, onWait: (text) => print(process.stderr, [{ text, tone: 'dim' }]) }, work);
}

/** `-f` names a spec or its folder. */
export function findSpecFolder(named = '.'): string {
  return existsSync(join(named, SPEC_FILE)) ? named : dirname(named);
}

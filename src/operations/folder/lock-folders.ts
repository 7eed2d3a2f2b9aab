import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withFolderLocks } from '../../engine/folder/folder-lock.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { OperationContext } from '../context.ts';

/** Runs `work` while no other run writes these folders, and tells the user if it has to wait. */
export function lockFolders<T>(
  folders: readonly string[],
  { signal, emit }: OperationContext,
  work: () => T | Promise<T>,
): Promise<T> {
  return withFolderLocks(folders, { signal, onWait: (text) => emit({ type: 'folder-busy', text }) }, work);
}

/** `-f` names a spec or its folder. */
export function findSpecFolder(named = '.'): string {
  return existsSync(join(named, SPEC_FILE)) ? named : dirname(named);
}

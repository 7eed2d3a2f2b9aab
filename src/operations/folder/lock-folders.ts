import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { OperationContext } from '../context.ts';

/** Runs `work` while no other run writes these folders, and tells the user if it has to wait. */
export async function lockFolders<T>(
  folders: readonly string[],
  { signal, emit }: OperationContext,
  work: () => T | Promise<T>,
): Promise<T> {
  if (folders.length === 0) return work();
  // The lock needs node:crypto, which an upgrade of plain manifests need not wait for.
  const { withFolderLocks } = await import('../../engine/folder/folder-lock.ts');
  return withFolderLocks(folders, { signal, onWait: (text) => emit({ type: 'folder-busy', text }) }, work);
}

/** `-f` names a spec or its folder. */
export function findSpecFolder(named = '.'): string {
  return existsSync(join(named, SPEC_FILE)) ? named : dirname(named);
}

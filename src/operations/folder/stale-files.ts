import { relative } from 'node:path';
import { BASE_DIR, LOCAL_DIR } from '../../model/folder-paths.ts';
import type { PreparedFolder } from './prepare.ts';

/** How a folder differs from what `generate` would write. The paths are relative to the folder, and sorted. */
export interface FolderStatus {
  /** The files that are missing, outdated or no longer generated. */
  stale: string[];
  /** The generated files that have the user's edits. Such a file can be stale too. */
  edited: string[];
}

/** Compares a folder with its plan. Both lists are empty if the plan was refused, so check its findings first. */
export function findStaleFiles({ folder, changes, findings, edited = [] }: PreparedFolder): FolderStatus {
  const changed = changes
    .filter(({ path, changesOnlyEncoding }) => !changesOnlyEncoding && !path.startsWith(`${LOCAL_DIR}/`))
    .map(({ path }) => path);
  // A conflict keeps the user's text, so that file has no change although it lacks what is generated now.
  const conflicting = findings.flatMap(({ id, file }) =>
    id === 'edit-conflict' && file ? relative(folder, file) : [],
  );
  const files = [...new Set([...changed.filter((path) => !path.startsWith(`${BASE_DIR}/`)), ...conflicting])];
  // The merge bases change with their files, so they are named only if nothing else is stale.
  return { stale: (files.length > 0 ? files : changed).toSorted(), edited: edited.toSorted() };
}

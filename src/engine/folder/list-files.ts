import { type Dirent, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Does not follow symbolic links, unlike the `recursive` option in some Node releases. */
export function listEntriesRecursively(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? listEntriesRecursively(join(folder, entry.name)) : entry,
    );
  } catch {
    return [];
  }
}

export function listFilesRecursively(folder: string): string[] {
  return listEntriesRecursively(folder)
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

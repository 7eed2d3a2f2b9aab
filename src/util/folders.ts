import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Lists the folders that contain an absolute path, starting with the nearest. */
export function listAncestors(path: string): string[] {
  const folders: string[] = [];
  for (let inner = path; dirname(inner) !== inner; inner = dirname(inner)) folders.push(dirname(inner));
  return folders;
}

/** Returns the root of the git repository that an absolute folder is in. */
export function findRepository(folder: string): string | undefined {
  return [folder, ...listAncestors(folder)].find((candidate) => existsSync(join(candidate, '.git')));
}

import { dirname } from 'node:path';

/** Lists the folders that contain an absolute path, starting with the nearest. */
export function listAncestors(path: string): string[] {
  const folders: string[] = [];
  for (let inner = path; dirname(inner) !== inner; inner = dirname(inner)) folders.push(dirname(inner));
  return folders;
}

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Finding } from '../../model/finding.ts';

/** Where a write to this path would land, also for a file that is yet to be created. */
function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** Returns a check that gives an error for a file which a symbolic link places outside all the given paths. */
export function guardLinks(givenPaths: readonly string[]): (file: string) => Finding | undefined {
  const roots = givenPaths.map(resolveLinks);
  return (file) => {
    const real = resolveLinks(file);
    if (roots.some((root) => real === root || real.startsWith(join(root, sep)))) return undefined;
    return {
      id: 'link-leaves-folder',
      severity: 'error',
      message: `This file needs a change, but a symbolic link leads out of the given folders, to ${real}. It is left as it is.`,
      fix: 'Replace the link with a copy. For a manifest of your own, you can instead give the path that it leads to.',
      file,
    };
  };
}

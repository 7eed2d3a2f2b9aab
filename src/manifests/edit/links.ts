import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Finding } from '../../model/finding.ts';

/** Returns the real path that a write would go to, even if the file does not exist yet. */
function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** Returns a check that reports an error for a file that a symbolic link puts outside all the given paths. */
export function createLinkGuard(givenPaths: readonly string[]): (file: string) => Finding | undefined {
  const roots = givenPaths.map(resolveLinks);
  return (file) => {
    const real = resolveLinks(file);
    if (roots.some((root) => real === root || real.startsWith(join(root, sep)))) return undefined;
    return {
      id: 'link-leaves-folder',
      severity: 'error',
      message: `This file needs a change, but a symbolic link leads out of the given folders, to ${real}. The file is left unchanged.`,
      fix: "Replace the link with a copy. For one of your own manifests, you can instead pass the link's target as a path.",
      file,
    };
  };
}

export function reportDanglingLink(file: string): Finding {
  return {
    id: 'dangling-link',
    severity: 'warning',
    message: 'This symbolic link leads nowhere, so nothing was checked in its place.',
    fix: 'If it stands for a manifest, upgrade that file where it exists.',
    file,
  };
}

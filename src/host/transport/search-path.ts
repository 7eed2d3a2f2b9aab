import { accessSync, constants, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { delimiter, join } from 'node:path';

/** A user's PATH often lacks these directories, and the install scripts put binaries in them. */
export const EXTRA_BIN_DIRS = ['/usr/local/bin', '/usr/sbin', '/sbin', '/opt/bin'];
export const BASE_BIN_DIRS = ['/usr/bin', '/bin'];

export function buildSearchPath(env: NodeJS.ProcessEnv): string {
  const entries = env.PATH?.split(delimiter).filter((entry) => entry !== '') ?? BASE_BIN_DIRS;
  return [...new Set([...entries, ...EXTRA_BIN_DIRS])].join(delimiter);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Creates a function that checks whether a binary is on `path`. Only the first stat of each directory is async, because
 * that is the call that would hang on a dead mount.
 */
export function createBinaryFinder(path: string): (name: string) => Promise<boolean> {
  const checks = path.split(delimiter).map((directory) =>
    stat(directory).then(
      () => [directory],
      () => [],
    ),
  );
  const directories = Promise.all(checks).then((reachable) => reachable.flat());
  return async (name) => (await directories).some((directory) => isExecutable(join(directory, name)));
}

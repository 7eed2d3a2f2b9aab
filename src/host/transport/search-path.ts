import { accessSync, constants, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { delimiter, join } from 'node:path';

/** A user's PATH often lacks these, and the install scripts put programs there. */
export const EXTRA_FOLDERS = ['/usr/local/bin', '/usr/sbin', '/sbin', '/opt/bin'];
export const BASE_FOLDERS = ['/usr/bin', '/bin'];

export function searchPath(env: NodeJS.ProcessEnv): string {
  const own = env.PATH?.split(delimiter).filter((entry) => entry !== '') ?? BASE_FOLDERS;
  return [...new Set([...own, ...EXTRA_FOLDERS])].join(delimiter);
}

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Tells which programs are on a PATH. Only the first look at each folder, which a dead mount would hang, is async. */
export function programFinder(path: string): (name: string) => Promise<boolean> {
  const looks = path.split(delimiter).map((folder) =>
    stat(folder).then(
      () => [folder],
      () => [],
    ),
  );
  const folders = Promise.all(looks).then((reached) => reached.flat());
  return async (name) => (await folders).some((folder) => isProgram(join(folder, name)));
}

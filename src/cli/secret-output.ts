import { fchmodSync, fstatSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { InputError } from '../model/errors.ts';
import { LOCAL_DIR } from '../model/folder-paths.ts';

/** Refuses to print a secret on the screen, or into the folder that is meant for git. A file is made private. */
export function protectStandardOutput(folder: string): void {
  const fix = `Send it to a pipe, to a file outside the folder, or to one in ${join(folder, LOCAL_DIR)}, which git ignores.`;
  if (process.stdout.isTTY)
    throw new InputError('secret-in-export', 'This export contains a secret, so it is not shown on the screen.', fix);
  const stats = fstatSync(1);
  if (!stats.isFile() || stats.nlink === 0) return;
  const path = relative(realpathSync(folder), realpathSync.native('/dev/stdout'));
  if (!path.startsWith('../') && !path.startsWith(`${LOCAL_DIR}/`)) {
    const message =
      'This export contains a secret, so it is not written into the folder, which is meant to be committed.';
    throw new InputError('secret-in-export', message, fix, { file: join(folder, path) });
  }
  if (stats.uid === process.geteuid?.()) fchmodSync(1, 0o600);
}

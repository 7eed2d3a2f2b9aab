import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SPEC_FILE } from '../../../model/folder-paths.ts';
import { POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../../model/spec.ts';
import { ManifestFile } from '../../edit/manifest-file.ts';
import { readFiles } from '../../edit/read-files.ts';

/** Returns the `podSecurity` of the nearest spec above a file, for manifests that are upgraded without their folder. */
export function findSpecLevel(path: string): PodSecurityLevel | undefined {
  const folder = dirname(resolve(path));
  const spec = join(folder, SPEC_FILE);
  if (!existsSync(spec)) return dirname(folder) === folder ? undefined : findSpecLevel(folder);
  const [root] = readFiles([spec]).files.flatMap((file) => new ManifestFile(file).roots);
  return POD_SECURITY_LEVELS.find((level) => level === root?.at('podSecurity').text);
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_DIR } from '../../model/folder-paths.ts';
import { POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../model/spec.ts';
import { SCHEMA_FILE } from '../../spec/json-schema.ts';
import { readTextFile } from '../../spec/text-file.ts';

/**
 * Reads the Pod Security level of a folder that `generate` or `import` has written to, for when neither its spec nor
 * its lock has one. The generated README states the level for every distribution. A folder without that README was
 * imported when a spec with no level meant `privileged`.
 */
export function readEarlierPodSecurityLevel(folder: string): PodSecurityLevel | undefined {
  const readme = readTextFile(join(folder, BASE_DIR, 'README.md')) ?? '';
  const stated = POD_SECURITY_LEVELS.find((level) => readme.includes(`| Pod security | ${level}`));
  return stated ?? (existsSync(join(folder, SCHEMA_FILE)) ? 'privileged' : undefined);
}

import { join } from 'node:path';
import { BASE_DIR } from '../../model/folder-paths.ts';
import type { PlanInput } from '../../plan/input.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { parseKubernetesVersion } from '../../spec/version-field.ts';

/** Reads the release that the folder was last generated for. Its README states that even if the lock is gone. */
export function readEarlierRelease(folder: string): PlanInput['earlierRelease'] {
  const readme = readTextFile(join(folder, BASE_DIR, 'README.md')) ?? '';
  const [, distroLabel, name] = /^\| Distribution \| (.+) \|\n\| Kubernetes \| (\S+) /m.exec(readme) ?? [];
  const isRelease = name !== undefined && 'value' in parseKubernetesVersion(name);
  return isRelease && distroLabel !== undefined ? { distroLabel, name } : undefined;
}

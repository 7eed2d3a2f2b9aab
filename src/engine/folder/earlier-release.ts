import { join } from 'node:path';
import { BASE_DIR } from '../../model/folder-paths.ts';
import type { PlanInput } from '../../plan/input.ts';
import { readTextFile } from '../../spec/text-file.ts';

/** Reads the release that the folder was last generated for. Its README states that even if the lock is gone. */
export function readEarlierRelease(folder: string): PlanInput['earlierRelease'] {
  const readme = readTextFile(join(folder, BASE_DIR, 'README.md')) ?? '';
  const [, distroLabel, name] = /^\| Distribution \| (.+) \|\n\| Kubernetes \| (v?1\.\d[\w.+-]*) /m.exec(readme) ?? [];
  return distroLabel === undefined || name === undefined ? undefined : { distroLabel, name };
}

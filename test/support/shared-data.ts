import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestContext } from 'vitest';

/** Outside test data, which has owners of its own and so stays out of the repository. */
export const SHARED = resolve(
  process.env.KUBEUSHER_SHARED || fileURLToPath(new URL('../../../shared', import.meta.url)),
);

/** The path of a file or folder of that data. Where it is absent, the test is skipped and says so. */
export function sharedPath({ skip }: Pick<TestContext, 'skip'>, relative: string): string {
  const path = join(SHARED, relative);
  if (!existsSync(path)) skip(`${path} is absent; set KUBEUSHER_SHARED to the folder that holds ${relative}`);
  return path;
}

/** The records of a JSON Lines file of that data. */
export function sharedRecords<T>(context: Pick<TestContext, 'skip'>, relative: string): T[] {
  const lines = readFileSync(sharedPath(context, relative), 'utf8').split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line) as T);
}

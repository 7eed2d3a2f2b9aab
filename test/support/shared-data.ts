import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestContext } from 'vitest';

/** The folder of third-party test data, which belongs to others and so is kept out of the repository. */
export const SHARED = resolve(
  process.env.KUBEUSHER_SHARED || fileURLToPath(new URL('../../../shared', import.meta.url)),
);

/** Returns the path of a file or folder in the shared data. If it is missing, the test is skipped with a reason. */
export function getSharedPath({ skip }: Pick<TestContext, 'skip'>, relative: string): string {
  const path = join(SHARED, relative);
  if (!existsSync(path)) skip(`${path} is absent; set KUBEUSHER_SHARED to the folder that holds ${relative}`);
  return path;
}

/** Reads the records of a JSON Lines file in the shared data. */
export function readSharedRecords<T>(context: Pick<TestContext, 'skip'>, relative: string): T[] {
  const lines = readFileSync(getSharedPath(context, relative), 'utf8').split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line) as T);
}

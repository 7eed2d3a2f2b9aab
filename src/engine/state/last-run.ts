import { join } from 'node:path';
import * as z from 'zod/mini';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { writePrivateFile } from './journal.ts';
import { formatStored } from './stored-json.ts';

const LAST_RUN_FILE = `${LOCAL_DIR}/last-run.json`;

const lastRunSchema = z.object({
  formatVersion: z.literal(1),
  command: z.enum(['apply', 'destroy']),
  /** The first step that the run did not finish. It is absent if the run finished them all. */
  step: z.optional(z.object({ number: z.number(), total: z.number(), title: z.string() })),
  /** The id of the run's process, until the run ends. */
  pid: z.optional(z.int32().check(z.positive())),
});

/** How far the folder's last run from this machine got. The wizard shows it, and no operation depends on it. */
export type LastRun = Omit<z.infer<typeof lastRunSchema>, 'formatVersion'>;

export function readLastRun(folder: string): LastRun | undefined {
  try {
    return lastRunSchema.parse(JSON.parse(readTextFile(join(folder, LAST_RUN_FILE)) ?? ''));
  } catch {
    return undefined;
  }
}

export function saveLastRun(folder: string, run: LastRun): void {
  try {
    writePrivateFile(folder, LAST_RUN_FILE, formatStored(lastRunSchema, { formatVersion: 1, ...run }));
  } catch {
    // A full disk must not stop an installation halfway.
  }
}

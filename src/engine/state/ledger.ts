import * as z from 'zod/mini';
import type { Phase, Step } from '../../model/step.ts';

const changeSchema = z.object({
  /** The id of the step that made it, and its title at the time. */
  step: z.string(),
  title: z.string(),
  file: z.optional(
    z.object({
      path: z.string(),
      /** Where the file that it replaced is kept. */
      backup: z.optional(z.string()),
      /** The outermost of the folders that were made for it. */
      madeFolder: z.optional(z.string()),
    }),
  ),
  undo: z.optional(
    z.object({
      argv: z.array(z.string()),
      root: z.optional(z.boolean()),
      env: z.optional(z.record(z.string(), z.string())),
      remembered: z.optional(z.string()),
    }),
  ),
});

export const ledgerShape = {
  /** For each finished step, a digest of what it did. */
  steps: z.record(z.string(), z.string()),
  /** Each is written before it is made, so that none is forgotten. */
  changes: z._default(z.array(changeSchema), () => []),
};

/** A change to a host, with the way back. */
export type HostChange = z.infer<typeof changeSchema>;

/** What has been done: part of a node's record, and of the folder's journal. */
export interface Ledger {
  steps: Record<string, string>;
  changes: HostChange[];
}

export function keyOf({ phase, node, id }: Step): string {
  return `${phase} ${node ?? '-'} ${id}`;
}

export function hasRecordedPhase({ steps }: Ledger, phase: Phase): boolean {
  return Object.keys(steps).some((key) => key.startsWith(`${phase} `));
}

import * as z from 'zod/mini';
import type { Phase, Step } from '../../model/step.ts';

const changeSchema = z.object({
  /** The id of the step that made the change, and the step's title at the time. */
  step: z.string(),
  title: z.string(),
  file: z.optional(
    z.object({
      path: z.string(),
      /** The path of the backup of the file that was replaced. */
      backup: z.optional(z.string()),
      /** The outermost of the directories that were created for the file. */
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

export const stepStateShape = {
  /** For each finished step, a digest of its actions and inputs. */
  steps: z.record(z.string(), z.string()),
  /** Each change is recorded before it is made, so that an interruption cannot leave one unrecorded. */
  changes: z._default(z.array(changeSchema), () => []),
};

/** A change to a host, and how to revert it. */
export type HostChange = z.infer<typeof changeSchema>;

/** The finished steps and the host changes. Both a node's record and the folder's journal contain them. */
export interface StepState {
  steps: Record<string, string>;
  changes: HostChange[];
}

export function getStepKey({ phase, node, id }: Step): string {
  return `${phase} ${node ?? '-'} ${id}`;
}

export function hasRecordedPhase({ steps }: StepState, phase: Phase): boolean {
  return Object.keys(steps).some((key) => key.startsWith(`${phase} `));
}

import type { SchedulerEvent } from '../../engine/scheduler.ts';

export type StageEvent = Exclude<SchedulerEvent, { type: 'step-proposed' }>;

/** Draws the steps of one run. */
export interface ProgressView {
  draw(event: StageEvent): void | Promise<void>;
  /** Frees the terminal for a question or a list, until the next stage starts. */
  close(): void;
}

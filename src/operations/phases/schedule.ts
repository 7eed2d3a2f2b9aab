import type { StepOutcome } from '../../engine/run-step.ts';
import type { SchedulerOptions } from '../../engine/scheduler.ts';
import { Scheduler } from '../../engine/scheduler.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { OperationContext, RunEvent } from '../context.ts';

/** The result of an operation's steps. A step without an outcome was not started. */
export interface StepsResult {
  folder: string;
  findings: readonly Finding[];
  steps: readonly Step[];
  outcomes?: ReadonlyMap<Step, StepOutcome>;
  /** The path of the log file. */
  log?: string;
}

export function createScheduler(
  { emit, prompter }: OperationContext<RunEvent>,
  options?: Omit<SchedulerOptions, 'emit' | 'confirm'>,
): Scheduler {
  return new Scheduler({
    ...options,
    emit,
    confirm: async (question) => (await prompter?.confirm(question, true)) ?? false,
  });
}

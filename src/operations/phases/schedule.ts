import { isDeepStrictEqual } from 'node:util';
import type { StepOutcome } from '../../engine/run-step.ts';
import type { SchedulerEvent, SchedulerOptions, StepPosition } from '../../engine/scheduler.ts';
import { Scheduler } from '../../engine/scheduler.ts';
import { type LastRun, saveLastRun } from '../../engine/state/last-run.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import { mergeStepsAcrossNodes } from '../../plan/stages/merge-steps.ts';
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

type RunOptions = Omit<SchedulerOptions, 'emit' | 'confirm'> & Pick<LastRun, 'command'> & { folder: string };

/**
 * Gives `work` a scheduler, and notes in the folder how far it gets. The note is written as each step starts, so it is
 * also right after the process was killed.
 */
export async function runWithScheduler<Result extends StepsResult>(
  { emit, prompter }: OperationContext<RunEvent>,
  { command, folder, ...options }: RunOptions,
  work: (scheduler: Scheduler) => Promise<Result>,
): Promise<Result> {
  const unfinished = new Map<Step, StepPosition>();
  const titles = mergeStepsAcrossNodes(options.planned).map(({ title }) => title);
  let current: LastRun['step'];
  const findStepAfter = ({ number = 0 }: Partial<StepPosition> = {}): LastRun['step'] => {
    const title = titles[number];
    return title === undefined ? undefined : { number: number + 1, total: titles.length, title };
  };
  const noteProgress = (event: SchedulerEvent): void => {
    if (event.type === 'step-ended' && (event.state === 'done' || event.state === 'skipped'))
      unfinished.delete(event.step);
    else if (event.type === 'step-started') unfinished.set(event.step, event.position);
    else return;
    const [first] = [...unfinished].sort(([, a], [, b]) => a.number - b.number);
    // Between two steps, the run is at the one that comes next.
    const next = first === undefined ? findStepAfter(current) : { ...first[1], title: first[0].title };
    if (next === undefined || isDeepStrictEqual(next, current)) return;
    current = next;
    saveLastRun(folder, { command, step: current, pid: process.pid });
  };
  const scheduler = new Scheduler({
    ...options,
    emit(event): void | Promise<void> {
      noteProgress(event);
      return emit(event);
    },
    confirm: async (question) => (await prompter?.confirm(question, true)) ?? false,
  });
  emit({ type: 'run-started', steps: options.planned });
  let isFinished = false;
  try {
    const result = await work(scheduler);
    isFinished = !hasErrors(result.findings) && result.steps.every((step) => scheduler.outcomes.has(step));
    return result;
  } finally {
    if (isFinished) saveLastRun(folder, { command });
    else if (current !== undefined) saveLastRun(folder, { command, step: current });
    emit({ type: 'run-ended' });
  }
}

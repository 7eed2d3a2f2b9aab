import type { Step } from '../../model/step.ts';
import { type OutputStream, print } from '../print.ts';
import { formatStepTitle } from '../reports/plan.ts';
import { formatDuration } from './duration.ts';
import type { ProgressView, StageEvent } from './view.ts';

const HEARTBEAT_MS = 30_000;

/** Prints a line for each event, for logs and screen readers. */
export function createPlainView(stream: OutputStream): ProgressView {
  const running = new Map<Step, { start: number; heartbeat: NodeJS.Timeout; cause?: string }>();
  let isParallel = false;
  const printStatus = (step: Step, text: string): void => {
    running.get(step)?.heartbeat.refresh();
    print(stream, [{ text: `  ${isParallel ? `${step.node ?? 'this machine'}: ` : ''}${text}` }]);
  };
  const printCause = (step: Step, cause: string | undefined): void => {
    const state = running.get(step);
    if (state === undefined || cause === state.cause) return;
    state.cause = cause;
    if (cause !== undefined) printStatus(step, `! ${cause}`);
  };
  const startStep = ({ step, position, limitMs }: StageEvent & { type: 'step-started' }): void => {
    print(stream, [{ text: `> ${formatStepTitle(step)} (step ${position.number} of ${position.total})` }]);
    const start = Date.now();
    const describeTime = (): string => `${formatDuration(Date.now() - start)} of at most ${formatDuration(limitMs)}`;
    // CI systems cancel a job that prints nothing for too long.
    const heartbeat = setInterval(() => printStatus(step, `still running (${describeTime()})`), HEARTBEAT_MS);
    running.set(step, { start, heartbeat });
  };
  const endStep = ({ step, state }: StageEvent & { type: 'step-ended' }): void => {
    const { start = Date.now(), heartbeat } = running.get(step) ?? {};
    clearInterval(heartbeat);
    running.delete(step);
    const result = `${state.replace('awaits-reboot', 'done, reboot pending')} (${formatDuration(Date.now() - start)})`;
    printStatus(step, state === 'skipped' ? 'already done, skipped' : result);
  };
  const close = (): void => {
    for (const { heartbeat } of running.values()) clearInterval(heartbeat);
    running.clear();
  };
  return {
    close,
    draw(event): void {
      if (event.type === 'stage-started') isParallel = event.stage.length > 1;
      else if (event.type === 'step-started') startStep(event);
      else if (event.type === 'step-output') printStatus(event.step, event.line);
      else if (event.type === 'step-waiting') printStatus(event.step, `waiting: ${event.status}`);
      else if (event.type === 'step-stalled') printCause(event.step, event.findings[0]?.message);
      else if (event.type === 'step-ended') endStep(event);
      else close();
    },
  };
}

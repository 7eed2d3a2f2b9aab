import type { ListrTask } from 'listr2';
import type { Outcome } from '../engine/run-step.ts';
import type { Stage, Step } from '../model/step.ts';
import { pluralize } from '../util/text.ts';
import { sanitize } from './lines.ts';
import { isLive, print, type Stream } from './print.ts';
import { stepTitle } from './reports/plan.ts';

export type Perform = (step: Step, report: (line: string) => void) => Promise<Outcome>;

const QUIET_MS = 30_000;
const FAILED = new Error('A step failed.');

function elapsedSince(start: number): string {
  const seconds = Math.round((Date.now() - start) / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

async function showPlainly(
  stream: Stream,
  lane: readonly Step[],
  perform: Perform,
  isOneOfMany: boolean,
): Promise<void> {
  for (const step of lane) {
    const start = Date.now();
    const say = (text: string): void =>
      print(stream, [{ text: `  ${isOneOfMany ? `${step.node ?? 'this machine'}: ` : ''}${text}` }]);
    print(stream, [{ text: `> ${stepTitle(step)}` }]);
    // CI systems end a job that stays silent.
    const pulse = setInterval(() => say(`still at it (${elapsedSince(start)})`), QUIET_MS);
    const report = (line: string): void => {
      pulse.refresh();
      say(line);
    };
    const { state } = await perform(step, report).finally(() => clearInterval(pulse));
    say(
      state === 'skipped'
        ? 'already done, skipped'
        : `${state.replace('awaits-reboot', 'done, and awaits a reboot')} (${elapsedSince(start)})`,
    );
    if (state === 'failed') return;
  }
}

/** One line for these steps, which shows the one that is under way. */
function taskOf(stream: Stream, steps: readonly Step[], perform: Perform): ListrTask {
  const width = Math.max(20, (stream.columns || 80) - 6);
  const titles = steps.map((step) => sanitize(stepTitle(step)));
  return {
    title: titles[0],
    rendererOptions: { persistentOutput: steps.at(-1)?.waits === true },
    async task(_, task): Promise<void> {
      const [begun, states] = [Date.now(), [] as Outcome['state'][]];
      for (const [index, step] of steps.entries()) {
        const start = Date.now();
        const showTime = (): void => {
          task.title = `${titles[index]} (${elapsedSince(start)})`;
        };
        const report = (line: string): void => {
          task.output = sanitize(line)
            .trim()
            .slice(0, width * 2);
        };
        task.title = titles[index] ?? '';
        const clock = setInterval(showTime, 1000);
        states.push((await perform(step, report).finally(() => clearInterval(clock))).state);
        showTime();
        if (states.includes('failed')) throw FAILED;
      }
      const whole = `${titles.at(-1)}${steps.length > 1 ? `, after ${pluralize(steps.length - 1, 'other step')}` : ''}`;
      if (states.every((state) => state === 'skipped')) return task.skip(`${whole}: already done`);
      task.title = `${whole} (${elapsedSince(begun)})${states.includes('awaits-reboot') ? ', awaits a reboot' : ''}`;
    },
  };
}

async function showLive(stream: Stream & { rows?: number }, stage: Stage, perform: Perform): Promise<void> {
  const { Listr } = await import('listr2');
  const concurrent = stage.length > 1;
  const tasks = (concurrent ? stage : stage.flat().map((step) => [step])).map((steps) =>
    taskOf(stream, steps, perform),
  );
  // What is redrawn must fit the screen, with a line of output for each task.
  const room = concurrent ? tasks.length : Math.max(1, Math.floor((stream.rows || 24) / 3));
  for (let first = 0; first < tasks.length; first += room) {
    const list = new Listr(tasks.slice(first, first + room), {
      concurrent,
      exitOnError: !concurrent,
      collectErrors: 'minimal',
      // Its own handler would exit at once, with the wrong code and the step's programs still running.
      registerSignalListeners: false,
      rendererOptions: { formatOutput: 'truncate', showErrorMessage: false, collapseErrors: false },
    });
    await list.run().catch(() => {});
    const thrown = list.errors.map(({ error }) => error);
    const other = thrown.find((error) => error !== FAILED);
    if (other !== undefined) throw other;
    if (thrown.length > 0) return;
  }
}

/** Runs the lanes side by side, each up to its first step that fails. It ends only when all have ended. */
export async function showStage(stream: Stream, stage: Stage, perform: Perform): Promise<void> {
  // listr2 draws on the process's own stdout only.
  if (stream === process.stdout && isLive(stream)) return showLive(stream, stage, perform);
  const lanes = await Promise.allSettled(stage.map((lane) => showPlainly(stream, lane, perform, stage.length > 1)));
  for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;
}

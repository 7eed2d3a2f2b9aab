import { Readable } from 'node:stream';
import type { ListrTask } from 'listr2';
import type { StepOutcome } from '../engine/run-step.ts';
import type { SchedulerEvent } from '../engine/scheduler.ts';
import type { Stage, Step } from '../model/step.ts';
import type { CommonEvent, OperationContext, RunEvent } from '../operations/context.ts';
import { formatStepCommands } from '../plan/render/describe.ts';
import { pluralize } from '../util/text.ts';
import { BLANK, command, sanitize } from './lines.ts';
import type { OutputStream } from './print.ts';
import { isInteractive, print } from './print.ts';
import { formatStepTitle } from './reports/plan.ts';
import { formatBulletList, formatRemovalPlan } from './reports/removal.ts';
import type { Terminal } from './terminal.ts';

type StepEvent = Extract<SchedulerEvent, { type: 'step-started' | 'step-output' | 'step-ended' }>;

/** Draws the steps of one stage. */
interface StageView {
  draw(event: StepEvent): void;
  close(): void | Promise<void>;
}

const HEARTBEAT_MS = 30_000;

function formatElapsed(start: number): string {
  const seconds = Math.round((Date.now() - start) / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

function openPlainView(stream: OutputStream, stage: Stage): StageView {
  const running = new Map<Step, { start: number; heartbeat: NodeJS.Timeout }>();
  const printStatus = ({ node }: Step, text: string): void =>
    print(stream, [{ text: `  ${stage.length > 1 ? `${node ?? 'this machine'}: ` : ''}${text}` }]);
  return {
    draw(event): void {
      const { step } = event;
      const { start = Date.now(), heartbeat } = running.get(step) ?? {};
      if (event.type === 'step-started') {
        print(stream, [{ text: `> ${formatStepTitle(step)}` }]);
        // CI systems cancel a job that prints nothing for too long.
        running.set(step, {
          start,
          heartbeat: setInterval(() => printStatus(step, `still running (${formatElapsed(start)})`), HEARTBEAT_MS),
        });
      } else if (event.type === 'step-output') {
        heartbeat?.refresh();
        printStatus(step, event.line);
      } else {
        clearInterval(heartbeat);
        running.delete(step);
        const state = event.state.replace('awaits-reboot', 'done, reboot pending');
        printStatus(step, state === 'skipped' ? 'already done, skipped' : `${state} (${formatElapsed(start)})`);
      }
    },
    close(): void {
      for (const { heartbeat } of running.values()) clearInterval(heartbeat);
    },
  };
}

/** A line of the live view that shows the running step. Its events are queued until listr2 starts its task. */
interface Row {
  steps: readonly Step[];
  events: Readable;
}

function createTask(stream: OutputStream, { steps, events }: Row): ListrTask {
  const width = Math.max(20, (stream.columns || 80) - 6);
  const titles = steps.map((step) => sanitize(formatStepTitle(step)));
  return {
    title: titles[0],
    rendererOptions: { persistentOutput: steps.at(-1)?.waitsForResult === true },
    async task(_, task): Promise<void> {
      const states: StepOutcome['state'][] = [];
      const rowStart = Date.now();
      let stepStart = rowStart;
      const showTime = (): void => {
        task.title = `${titles[states.length]} (${formatElapsed(stepStart)})`;
      };
      const timer = setInterval(showTime, 1000);
      for await (const event of events as AsyncIterable<StepEvent>) {
        if (event.type === 'step-started') {
          stepStart = Date.now();
          timer.refresh();
          task.title = titles[states.length] ?? '';
        } else if (event.type === 'step-output') {
          task.output = sanitize(event.line)
            .trim()
            .slice(0, width * 2);
        } else {
          showTime();
          if (event.state === 'failed' || states.push(event.state) === steps.length) break;
        }
      }
      clearInterval(timer);
      // Throwing is how a task gets listr2's failure mark.
      if (states.length < steps.length) throw new Error('A step failed or was interrupted.');
      const summary = `${titles.at(-1)}${steps.length > 1 ? `, after ${pluralize(steps.length - 1, 'other step')}` : ''}`;
      if (states.every((state) => state === 'skipped')) return task.skip(`${summary}: already done`);
      task.title = `${summary} (${formatElapsed(rowStart)})${states.includes('awaits-reboot') ? ', reboot pending' : ''}`;
    },
  };
}

async function drawRows(
  stream: OutputStream & { rows?: number },
  rows: readonly Row[],
  concurrent: boolean,
): Promise<void> {
  const { Listr } = await import('listr2');
  // The redrawn area must fit on the screen, including a line of output for each task.
  const pageSize = concurrent ? rows.length : Math.max(1, Math.floor((stream.rows || 24) / 3));
  for (let first = 0; first < rows.length; first += pageSize) {
    const list = new Listr(
      rows.slice(first, first + pageSize).map((row) => createTask(stream, row)),
      {
        concurrent,
        exitOnError: !concurrent,
        collectErrors: 'minimal',
        // listr2's handler would exit at once with the wrong code, and leave the step's processes running.
        registerSignalListeners: false,
        rendererOptions: { formatOutput: 'truncate', showErrorMessage: false, collapseErrors: false },
      },
    );
    await list.run().catch(() => {});
    if (list.errors.length > 0) return;
  }
}

/** Parallel lanes get a row each. A single lane gets a row for each step. */
function openLiveView(stream: OutputStream, stage: Stage): StageView {
  const isParallel = stage.length > 1;
  const rows = (isParallel ? stage : stage.flat().map((step) => [step])).map(
    (steps): Row => ({ steps, events: new Readable({ objectMode: true, read: () => {} }) }),
  );
  const drawn = drawRows(stream, rows, isParallel);
  return {
    draw: (event) => void rows.find(({ steps }) => steps.includes(event.step))?.events.push(event),
    close(): Promise<void> {
      for (const { events } of rows) events.push(null);
      return drawn;
    },
  };
}

/** Returns a context that also draws the scheduler's events, and the lists that are shown between its stages. */
export function withProgress(terminal: Terminal): OperationContext<RunEvent> {
  const { stream } = terminal;
  // listr2 draws on the process's own stdout only.
  const openView = stream === process.stdout && isInteractive(stream) ? openLiveView : openPlainView;
  let view: StageView | undefined;
  const emit = (event: RunEvent | CommonEvent): void | Promise<void> => {
    switch (event.type) {
      case 'step-proposed':
        return print(stream, [
          BLANK,
          { text: formatStepTitle(event.step), tone: 'heading' },
          ...formatStepCommands(event.step).map((text) => command(text)),
        ]);
      case 'stage-started':
        view = openView(stream, event.stage);
        return;
      case 'step-started':
      case 'step-output':
      case 'step-ended':
        return view?.draw(event);
      case 'stage-ended':
        return view?.close();
      case 'objects-unclaimed': {
        const heading =
          'This folder applied these objects, but the cluster has no evidence that this folder created them';
        return print(stream, [...formatBulletList(heading, event.names), BLANK]);
      }
      case 'prune-planned':
        return print(stream, [...formatRemovalPlan(event.plan), BLANK]);
      default:
        return terminal.emit(event);
    }
  };
  return { ...terminal, emit };
}

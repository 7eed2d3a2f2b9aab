import type { Step } from '../../model/step.ts';
import type { CommonEvent, OperationContext, Prompter, RunEvent } from '../../operations/context.ts';
import { formatStepCommands } from '../../plan/render/describe.ts';
import { BLANK, command, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { formatStepTitle } from '../reports/plan.ts';
import { formatBulletList, formatRemovalPlan } from '../reports/removal.ts';
import { importWithInk } from '../screens/environment.ts';
import { canDrawScreens, type Terminal } from '../terminal.ts';
import { createPlainView } from './plain-view.ts';
import { RunState } from './run-state.ts';
import type { ProgressView } from './view.ts';

function createLiveView(planned: readonly Step[], takesKeys: boolean): ProgressView {
  const run = new RunState(planned);
  let close: (() => void) | undefined;
  return {
    async draw(event): Promise<void> {
      run.update(event);
      if (event.type === 'stage-started')
        close ??= (await importWithInk(() => import('./live-view.tsx'))).openLiveView(run, takesKeys);
    },
    close(): void {
      close?.();
      close = undefined;
    },
  };
}

function closeBeforeAsking(prompter: Prompter, close: () => void): Prompter {
  const wrap =
    <Args extends unknown[], Answer>(ask: (...args: Args) => Answer) =>
    (...args: Args): Answer => {
      close();
      return ask(...args);
    };
  const { confirm, askText, askPassword, choose } = prompter;
  return { confirm: wrap(confirm), askText: wrap(askText), askPassword: wrap(askPassword), choose: wrap(choose) };
}

/**
 * Returns a context that also draws the scheduler's events, and the lists that are shown between its stages. A run with
 * `--yes` may be in the background, where it must leave the terminal's input alone.
 */
export function withProgress(terminal: Terminal, { yes }: { yes?: boolean }): OperationContext<RunEvent> {
  const { stream, prompter } = terminal;
  let view: ProgressView | undefined;
  const close = (): void => view?.close();
  const show = (lines: readonly Line[]): void => {
    close();
    print(stream, lines);
  };
  const emit = (event: RunEvent | CommonEvent): void | Promise<void> => {
    switch (event.type) {
      case 'run-started':
        view = canDrawScreens(terminal)
          ? createLiveView(event.steps, prompter !== undefined && !yes)
          : createPlainView(stream);
        return;
      case 'run-ended':
        return close();
      case 'step-proposed':
        return show([
          BLANK,
          { text: formatStepTitle(event.step), tone: 'heading' },
          ...formatStepCommands(event.step).map((text) => command(text)),
        ]);
      case 'objects-unclaimed': {
        const heading =
          'This folder applied these objects, but the cluster has no evidence that this folder created them';
        return show([...formatBulletList(heading, event.names), BLANK]);
      }
      case 'prune-planned':
        return show([...formatRemovalPlan(event.plan), BLANK]);
      case 'message':
      case 'folder-busy':
      case 'host-key-unknown':
      case 'downloads-proposed':
        close();
        return terminal.emit(event);
      default:
        return view?.draw(event);
    }
  };
  return { ...terminal, emit, prompter: prompter && closeBeforeAsking(prompter, close) };
}

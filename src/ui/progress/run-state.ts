import type { StepOutcome } from '../../engine/run-step.ts';
import type { StepPosition } from '../../engine/scheduler.ts';
import { getStepKey } from '../../engine/state/step-state.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import { formatStepNodes } from '../../plan/stages/merge-steps.ts';
import { groupBy } from '../../util/group-by.ts';
import type { Line } from '../lines.ts';
import { formatStepTitle } from '../reports/plan.ts';
import { formatDuration } from './duration.ts';
import type { StageEvent } from './view.ts';

export interface RunningStep {
  step: Step;
  position: StepPosition;
  startedAt: number;
  limitMs: number;
  waitingFor?: string;
  /** The most likely cause of a wait that has stalled. */
  cause?: Finding;
}

export interface NodeState {
  name: string;
  running?: RunningStep;
  failedStep?: Step;
  hasStepsLeft: boolean;
}

interface EndedStep {
  step: Step;
  state: StepOutcome['state'] | 'interrupted';
  durationMs: number;
}

const MAX_TAIL_LINES = 8;

function formatEndedSteps(ended: readonly [EndedStep, ...EndedStep[]]): Line {
  const [{ step, state }] = ended;
  const title = formatStepTitle({ ...step, node: formatStepNodes(ended.map((item) => item.step)) });
  const time = formatDuration(Math.max(...ended.map(({ durationMs }) => durationMs)));
  const lines: Record<EndedStep['state'], Line> = {
    done: { text: `✔ ${title} (${time})` },
    skipped: { text: `- ${title}: already done`, tone: 'dim' },
    'awaits-reboot': { text: `! ${title} (${time}), reboot pending`, tone: 'warning' },
    failed: { text: `✖ ${title} (${time})`, tone: 'error' },
    interrupted: { text: `! ${title}: interrupted`, tone: 'warning' },
  };
  return { ...lines[state], hangingIndent: 2 };
}

/** What the live view shows of a run. */
export class RunState {
  readonly startedAt = Date.now();
  readonly running = new Map<Step, RunningStep>();
  /** A line for each step that has ended on all of its nodes. These scroll away above the view. */
  finished: Line[] = [];
  /** The latest output of the steps that are running. */
  tail: { step: Step; line: string }[] = [];
  private lastPosition: StepPosition | undefined;
  /** For each node, the keys of its steps that have not ended. */
  private readonly stepsLeft = new Map<string, Set<string>>();
  private readonly failedSteps = new Map<string | null, Step>();
  /** The steps of the current stage that have no line in `finished` yet, by title. */
  private unlisted = new Map<string, { expected: number; ended: EndedStep[] }>();

  constructor(planned: readonly Step[]) {
    for (const [node, steps] of groupBy(planned, (step) => step.node))
      if (node !== null) this.stepsLeft.set(node, new Set(steps.map(getStepKey)));
  }

  /** Nodes run at their own pace, and the run is as far as the slowest. */
  get position(): StepPosition | undefined {
    const positions = [...this.running.values()].map(({ position }) => position);
    return positions.toSorted((a, b) => a.number - b.number)[0] ?? this.lastPosition;
  }

  listNodes(): NodeState[] {
    const running = new Map([...this.running.values()].map((item) => [item.step.node, item]));
    return [...this.stepsLeft].map(([name, left]) => ({
      name,
      running: running.get(name),
      failedStep: this.failedSteps.get(name),
      hasStepsLeft: left.size > 0,
    }));
  }

  update(event: StageEvent): void {
    const running = 'step' in event ? this.running.get(event.step) : undefined;
    if (event.type === 'stage-started') {
      // The steps of a single lane are listed one by one, even if several have the same title.
      const groups = groupBy(event.stage.length > 1 ? event.stage.flat() : [], ({ title }) => title);
      this.unlisted = new Map([...groups].map(([title, steps]) => [title, { expected: steps.length, ended: [] }]));
    } else if (event.type === 'step-started') {
      const { step, position, limitMs } = event;
      this.lastPosition = position;
      this.running.set(step, { step, position, limitMs, startedAt: Date.now() });
    } else if (event.type === 'stage-ended') {
      for (const item of this.running.values()) this.endStep(item, 'interrupted');
      for (const { ended } of this.unlisted.values()) this.list(ended);
    } else if (running !== undefined) {
      if (event.type === 'step-ended') this.endStep(running, event.state);
      else if (event.type === 'step-waiting') Object.assign(running, { waitingFor: event.status, cause: undefined });
      else if (event.type === 'step-stalled') running.cause = event.findings[0];
      else {
        Object.assign(running, { waitingFor: undefined, cause: undefined });
        this.tail = [...this.tail.slice(1 - MAX_TAIL_LINES), event];
      }
    }
  }

  private endStep({ step, startedAt }: RunningStep, state: EndedStep['state']): void {
    this.running.delete(step);
    this.tail = this.tail.filter((item) => item.step !== step);
    if (state === 'failed') this.failedSteps.set(step.node, step);
    if (state === 'done' || state === 'skipped') this.stepsLeft.get(step.node ?? '')?.delete(getStepKey(step));
    const { expected = 1, ended = [] } = this.unlisted.get(step.title) ?? {};
    if (ended.push({ step, state, durationMs: Date.now() - startedAt }) < expected) return;
    this.unlisted.delete(step.title);
    this.list(ended);
  }

  private list(unordered: readonly EndedStep[]): void {
    const nodes = [...this.stepsLeft.keys()];
    const ended = unordered.toSorted((a, b) => nodes.indexOf(a.step.node ?? '') - nodes.indexOf(b.step.node ?? ''));
    this.finished = [...this.finished, ...[...groupBy(ended, ({ state }) => state).values()].map(formatEndedSteps)];
  }
}

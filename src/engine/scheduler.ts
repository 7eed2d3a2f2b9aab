import { resolve } from 'node:path';
import type { Finding } from '../model/finding.ts';
import type { Stage, Step } from '../model/step.ts';
import { groupStepsAcrossNodes } from '../plan/stages/merge-steps.ts';
import type { RebootGuard } from '../plan/stages/reboots.ts';
import { makeRebootStep } from '../plan/stages/reboots.ts';
import { dropEmptyStages, toParallelStage } from '../plan/stages/stages.ts';
import { joinWords } from '../util/text.ts';
import type { RunContext, StepNews } from './context.ts';
import { formatOwnCommand, formatSpecFlag } from './own-command.ts';
import { runStep, type StepOutcome } from './run-step.ts';
import { getStepKey } from './state/step-state.ts';

/** A step's number in the list that the user agreed to. */
export interface StepPosition {
  number: number;
  total: number;
}

export type SchedulerEvent =
  /** Sent before the user is asked whether to run the step. */
  | { type: 'step-proposed'; step: Step }
  | { type: 'stage-started'; stage: Stage }
  | { type: 'step-started'; step: Step; position: StepPosition; limitMs: number }
  | (StepNews & { step: Step })
  | { type: 'step-ended'; step: Step; state: StepOutcome['state'] }
  /** Also sent after an interruption, when a step that has started may never have ended. */
  | { type: 'stage-ended' };

export interface SchedulerOptions {
  /** The steps that the user was shown. Any other step, such as a reboot, takes the number of the step before it. */
  planned: readonly Step[];
  /** The scheduler waits for the result of `stage-started`, which opens a live view. */
  emit(event: SchedulerEvent): void | Promise<void>;
  confirm(question: string): Promise<boolean>;
  /** Asks before each step, and so runs none in parallel. */
  confirmsEachStep?: boolean;
  /** Reboots nodes without asking. */
  mayReboot?: boolean;
  /** The nodes of the running cluster, each with the steps around its reboot. */
  running?: ReadonlyMap<string, RebootGuard>;
}

/**
 * Decides which step runs when. Stages run in order, and the lanes of a stage in parallel. A lane stops at its first
 * failure, and no later stage starts. Steps that need a reboot run again after it.
 */
export class Scheduler {
  readonly outcomes = new Map<Step, StepOutcome>();
  private readonly rebootFindings: Finding[] = [];

  private readonly numbers: ReadonlyMap<Step | string, number>;
  private position: StepPosition;

  constructor(private readonly options: SchedulerOptions) {
    const groups = groupStepsAcrossNodes(options.planned);
    const numbered = groups.flatMap((group, index) => group.map((step) => [step, index + 1] as const));
    // The steps that use the API are built again just before they run, so those are found by their keys.
    this.numbers = new Map<Step | string, number>([
      ...numbered,
      ...numbered.map(([step, number]) => [getStepKey(step), number] as const),
    ]);
    this.position = { number: 1, total: Math.max(1, groups.length) };
  }

  get findings(): Finding[] {
    return [...[...this.outcomes.values()].flatMap(({ findings }) => findings), ...this.rebootFindings];
  }

  /** Returns whether all steps have finished: none failed, and none was declined. */
  async runStages(context: RunContext, stages: readonly Stage[]): Promise<boolean> {
    for (const stage of stages) {
      if (!(await (this.options.confirmsEachStep ? this.runStepByStep(context, stage) : this.runStage(context, stage))))
        return false;
      const waiting = stage.flat().filter((step) => this.outcomes.get(step)?.state === 'awaits-reboot');
      if (waiting.length === 0) continue;
      if (!(await this.reboot(context, waiting)) || !(await this.runStages(context, [toParallelStage(waiting)])))
        return false;
    }
    return true;
  }

  /** Runs the steps as a single lane. */
  runSteps(context: RunContext, steps: readonly Step[]): Promise<boolean> {
    return this.runStages(context, dropEmptyStages([[steps]]));
  }

  private async runStepByStep(context: RunContext, stage: Stage): Promise<boolean> {
    for (const step of stage.flat()) {
      this.options.emit({ type: 'step-proposed', step });
      if (!(await this.options.confirm('Run this step?')) || !(await this.runStage(context, [[step]]))) return false;
    }
    return true;
  }

  /** Waits for every lane, even after one has thrown, so that no step outlives the locks. */
  private async runStage(context: RunContext, stage: Stage): Promise<boolean> {
    await this.options.emit({ type: 'stage-started', stage });
    const lanes = await Promise.allSettled(stage.map((lane) => this.runLane(context, lane)));
    this.options.emit({ type: 'stage-ended' });
    for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;
    return stage.flat().every((step) => this.outcomes.get(step)?.state !== 'failed');
  }

  private async runLane(context: RunContext, lane: readonly Step[]): Promise<void> {
    const { emit } = this.options;
    for (const step of lane) {
      const number = this.numbers.get(step) ?? this.numbers.get(getStepKey(step)) ?? this.position.number;
      this.position = { ...this.position, number };
      emit({ type: 'step-started', step, position: this.position, limitMs: context.stepLimitMs });
      const outcome = await runStep(context, step, (news) => void emit({ ...news, step }));
      this.outcomes.set(step, outcome);
      emit({ type: 'step-ended', step, state: outcome.state });
      if (outcome.state === 'failed') return;
    }
  }

  private async confirmReboot(question: string): Promise<boolean> {
    return this.options.mayReboot === true || this.options.confirm(question);
  }

  /** Nodes that have not joined yet reboot in parallel. Nodes of the running cluster reboot one at a time. */
  private async rebootRemote(context: RunContext, nodes: readonly string[]): Promise<boolean> {
    const { running } = this.options;
    const newNodeSteps = nodes.filter((node) => !running?.has(node)).map(makeRebootStep);
    const memberSteps = nodes.flatMap((node) => {
      const guard = running?.get(node);
      return guard === undefined ? [] : [...guard.beforeReboot, makeRebootStep(node), ...guard.afterReboot];
    });
    for (const stage of dropEmptyStages([toParallelStage(newNodeSteps), [memberSteps]]))
      if (!(await this.runStage(context, stage))) return false;
    return true;
  }

  private async reboot(context: RunContext, waiting: readonly Step[]): Promise<boolean> {
    const { running } = this.options;
    const nodes = [...new Set(waiting.map(({ node }) => node ?? ''))];
    const remote = nodes.filter((node) => context.nodes.get(node)?.remote !== undefined);
    const question = remote.some((node) => running?.get(node)?.drains)
      ? `Drain and reboot ${joinWords(remote)} now, one node at a time, and continue?`
      : `Reboot ${joinWords(remote)} now, and continue?`;
    const isDeclined = remote.length > 0 && !(await this.confirmReboot(question));
    if (!isDeclined && !(await this.rebootRemote(context, remote))) return false;
    const notRebooted = nodes.filter((node) => isDeclined || !remote.includes(node));
    const resume = formatOwnCommand('apply', ...formatSpecFlag(resolve(context.folder)));
    for (const node of notRebooted) {
      const [guard, isRemote] = [running?.get(node), remote.includes(node)];
      // kubeusher cannot reboot the machine that it runs on, but it can drain that node for a manual reboot.
      const drains =
        guard?.drains && !isRemote && !isDeclined && (await this.confirmReboot(`Drain ${node} for its reboot?`));
      if (drains && !(await this.runStage(context, [guard.beforeReboot]))) return false;
      const titles = waiting.filter((step) => step.node === node).map(({ title }) => `"${title}"`);
      const message = `${isRemote ? 'This node' : 'This machine'} must reboot for ${joinWords(titles)} to take effect.`;
      const fix =
        !guard?.drains || drains
          ? `Reboot it with sudo reboot. To continue afterwards, run this from ${process.cwd()}:\n$ ${resume}`
          : `The node is part of the running cluster, and has not been drained. When it is safe to reboot it, run this from ${process.cwd()}:\n$ ${resume}`;
      this.rebootFindings.push({ id: 'reboot-needed', severity: 'error', message, fix, host: node });
    }
    return notRebooted.length === 0;
  }
}

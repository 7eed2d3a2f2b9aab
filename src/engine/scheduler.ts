import { resolve } from 'node:path';
import type { Finding } from '../model/finding.ts';
import type { Stage, Step } from '../model/step.ts';
import { confirm } from '../operations/phases/confirm.ts';
import { commandsOf } from '../plan/render/describe.ts';
import { makeRebootStep, type RebootGuard } from '../plan/stages/reboots.ts';
import { sideBySide, withoutEmpty } from '../plan/stages/stages.ts';
import { BLANK, command } from '../ui/lines.ts';
import { print } from '../ui/print.ts';
import { showStage } from '../ui/progress.ts';
import { stepTitle } from '../ui/reports/plan.ts';
import type { Terminal } from '../ui/terminal.ts';
import { listed } from '../util/text.ts';
import type { RunContext } from './context.ts';
import { formatOwnCommand, formatSpecFlag } from './own-command.ts';
import { type Outcome, runStep } from './run-step.ts';

export interface Manner {
  /** Asks before each step, and so runs none side by side. */
  asksEach?: boolean;
  /** Reboots need no further consent. */
  isConsented?: boolean;
  /** The nodes of the running cluster. */
  running?: ReadonlyMap<string, RebootGuard>;
}

/** Runs stages with their progress shown, and keeps what came of each step. */
export class StageRunner {
  readonly outcomes = new Map<Step, Outcome>();
  private readonly own: Finding[] = [];

  constructor(
    private readonly console: Terminal,
    private readonly manner: Manner = {},
  ) {}

  get findings(): Finding[] {
    return [...[...this.outcomes.values()].flatMap(({ findings }) => findings), ...this.own];
  }

  /** Gives whether all were finished: none failed, and none was declined. */
  async runAll(run: RunContext, stages: readonly Stage[]): Promise<boolean> {
    for (const stage of stages) {
      if (!(await this.runOne(run, stage))) return false;
      const waiting = stage.flat().filter((step) => this.outcomes.get(step)?.state === 'awaits-reboot');
      if (waiting.length > 0 && !((await this.reboot(run, waiting)) && (await this.runAll(run, [sideBySide(waiting)]))))
        return false;
    }
    return true;
  }

  private async runOne(run: RunContext, stage: Stage): Promise<boolean> {
    if (!this.manner.asksEach) return this.show(run, stage);
    for (const step of stage.flat()) {
      print(this.console.stream, [
        BLANK,
        { text: stepTitle(step), tone: 'heading' },
        ...commandsOf(step).map((text) => command(text)),
      ]);
      if (!(await confirm(this.console, 'Run this step?', true)) || !(await this.show(run, [[step]]))) return false;
    }
    return true;
  }

  private async show(run: RunContext, stage: Stage): Promise<boolean> {
    await showStage(this.console.stream, stage, async (step, report) => {
      const outcome = await runStep(run, step, report);
      this.outcomes.set(step, outcome);
      return outcome;
    });
    return stage.flat().every((step) => this.outcomes.get(step)?.state !== 'failed');
  }

  private async mayGoOn(question: string): Promise<boolean> {
    return this.manner.isConsented === true || confirm(this.console, question, true);
  }

  /** Nodes that are yet to join reboot side by side. A running cluster loses one node at a time. */
  private async rebootRemote(run: RunContext, nodes: readonly string[]): Promise<boolean> {
    const { running } = this.manner;
    const fresh = nodes.filter((node) => !running?.has(node)).map(makeRebootStep);
    const inTurn = nodes.flatMap((node) => {
      const guard = running?.get(node);
      return guard === undefined ? [] : [...guard.leave, makeRebootStep(node), ...guard.comeBack];
    });
    for (const stage of withoutEmpty([sideBySide(fresh), [inTurn]])) if (!(await this.show(run, stage))) return false;
    return true;
  }

  private async reboot(run: RunContext, waiting: readonly Step[]): Promise<boolean> {
    const { running } = this.manner;
    const nodes = [...new Set(waiting.map(({ node }) => node ?? ''))];
    const remote = nodes.filter((node) => run.sites.get(node)?.remote !== undefined);
    const question = remote.some((node) => running?.get(node)?.drains)
      ? `Drain and reboot ${listed(remote)} now, one node at a time, and go on?`
      : `Reboot ${listed(remote)} now, and go on?`;
    const isDeclined = remote.length > 0 && !(await this.mayGoOn(question));
    if (!isDeclined && !(await this.rebootRemote(run, remote))) return false;
    const left = nodes.filter((node) => isDeclined || !remote.includes(node));
    const resume = formatOwnCommand('apply', ...formatSpecFlag(resolve(run.folder)));
    for (const node of left) {
      const [guard, isRemote] = [running?.get(node), remote.includes(node)];
      // kubeusher cannot reboot the machine that it runs on, but it can take that node's pods off first.
      const drains = guard?.drains && !isRemote && !isDeclined && (await this.mayGoOn(`Drain ${node} for its reboot?`));
      if (drains && !(await this.show(run, [guard.leave]))) return false;
      const why = waiting.filter((step) => step.node === node).map(({ title }) => `"${title}"`);
      const message = `${isRemote ? 'It' : 'This machine'} must reboot for ${listed(why)} to take effect.`;
      const fix =
        !guard?.drains || drains
          ? `Reboot it with sudo reboot. Then go on from ${process.cwd()} with:\n$ ${resume}`
          : `It is part of the running cluster, and has not been drained. When it may go down, run this from ${process.cwd()}:\n$ ${resume}`;
      this.own.push({ id: 'reboot-needed', severity: 'error', message, fix, host: node });
    }
    return left.length === 0;
  }
}

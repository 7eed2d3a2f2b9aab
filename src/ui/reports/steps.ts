import type { Outcome } from '../../engine/run-step.ts';
import { type Finding, gravestFirst, hasErrors } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import { commandsOf } from '../../plan/render/describe.ts';
import type { Line } from '../lines.ts';
import { EXIT, type Report } from '../terminal.ts';

export const UNCHANGED: Line[] = [{ text: 'Nothing was changed.' }];

export interface Account {
  folder: string;
  findings: readonly Finding[];
  steps: readonly Step[];
  outcomes?: ReadonlyMap<Step, Outcome>;
  log?: string;
  /** More keys for `--json`. */
  data?: object;
}

/** What `apply` and `destroy` give back. */
export function stepReport({ folder, findings, steps, outcomes, log, data }: Account, lines: Line[]): Report {
  const states = steps.map((step) => {
    const { id, title, node } = step;
    return { id, title, host: node, state: outcomes?.get(step)?.state ?? 'pending', commands: commandsOf(step) };
  });
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: { findings: gravestFirst(findings), folder, steps: states, log, ...data },
    lines,
    problems: findings.filter(({ severity }) => severity === 'error'),
  };
}

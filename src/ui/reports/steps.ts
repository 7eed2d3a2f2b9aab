import { hasErrors, sortBySeverity } from '../../model/finding.ts';
import type { StepsResult } from '../../operations/phases/schedule.ts';
import { formatStepCommands } from '../../plan/render/describe.ts';
import type { Line } from '../lines.ts';
import { EXIT_CODES, type Report } from '../terminal.ts';

export const UNCHANGED: Line[] = [{ text: 'Nothing was changed.' }];

/** Builds the report of an operation that runs steps. `data` holds more keys for `--json`. */
export function reportSteps(
  { folder, findings, steps, outcomes, log }: StepsResult,
  lines: Line[],
  data?: object,
): Report {
  const states = steps.map((step) => {
    const { id, title, node } = step;
    return {
      id,
      title,
      host: node,
      state: outcomes?.get(step)?.state ?? 'pending',
      commands: formatStepCommands(step),
    };
  });
  return {
    exitCode: hasErrors(findings) ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: { findings: sortBySeverity(findings), folder, steps: states, log, ...data },
    lines,
    problems: findings.filter(({ severity }) => severity === 'error'),
  };
}

export function formatLosses(name: string, losses: readonly string[]): Line[] {
  return [
    { text: `Destroying ${name} permanently deletes:`, tone: 'heading' },
    ...['Every workload, Secret and other object in the cluster', ...losses].map(
      (text): Line => ({ text: `  - ${text}`, tone: 'warning', hangingIndent: 4 }),
    ),
  ];
}

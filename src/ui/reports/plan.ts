import type { Plan } from '../../model/plan.ts';
import type { Step } from '../../model/step.ts';
import { describeChoices, formatStepCommands } from '../../plan/render/describe.ts';
import { formatTable } from '../columns.ts';
import { command, type Line } from '../lines.ts';

export function formatChoices({ cluster }: Plan): Line[] {
  return formatTable(describeChoices(cluster));
}

export function formatStepTitle({ title, node }: Step): string {
  return node === null ? title : `${node}: ${title}`;
}

export function formatSteps(steps: readonly Step[], detail: 'titles' | 'commands'): Line[] {
  if (steps.length === 0) return [{ text: '  This spec adds nothing to the cluster.' }];
  return steps.flatMap((step, index) => [
    { text: `${String(index + 1).padStart(3)}. ${formatStepTitle(step)}`, hangingIndent: 5 },
    ...(detail === 'commands'
      ? formatStepCommands(step).map((text): Line => ({ ...command(text, 7), tone: 'dim' }))
      : []),
  ]);
}

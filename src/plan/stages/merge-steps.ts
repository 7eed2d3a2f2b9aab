import type { Step } from '../../model/step.ts';
import { groupBy } from '../../util/group-by.ts';

/** Groups the steps that several nodes run side by side. The user sees and counts each group as one step. */
export function groupStepsAcrossNodes(steps: readonly Step[]): Step[][] {
  const isUpgrade = steps.some(({ phase }) => phase === 'upgrade');
  const runsInParallel = ({ node, phase }: Step): boolean =>
    node !== null && (phase === 'host' || phase === 'install') && !isUpgrade;
  return [...groupBy(steps, (step) => (runsInParallel(step) ? `${step.phase} ${step.title}` : step)).values()];
}

export function formatStepNodes(steps: readonly Step[]): string | null {
  const nodes = steps.flatMap(({ node }) => node ?? []);
  return nodes.length > 4 ? `${nodes[0]} and ${nodes.length - 1} more` : nodes.join(', ') || null;
}

/** Merges the same step on several nodes into one, for showing and counting. */
export function mergeStepsAcrossNodes(steps: readonly Step[]): Step[] {
  return groupStepsAcrossNodes(steps).flatMap((group) =>
    group.slice(0, 1).map((step) => ({ ...step, node: formatStepNodes(group) })),
  );
}

import type { Step } from '../../model/step.ts';

/** Merges the same step on several nodes into one, for showing and counting. */
export function mergeStepsAcrossNodes(steps: readonly Step[]): Step[] {
  const groups: { step: Step; nodes: string[] }[] = [];
  for (const step of steps) {
    const runsInParallel =
      step.node !== null && ['host', 'install'].includes(step.phase) && !steps.some(({ phase }) => phase === 'upgrade');
    const group = runsInParallel
      ? groups.find((candidate) => candidate.step.title === step.title && candidate.step.phase === step.phase)
      : undefined;
    if (group === undefined) groups.push({ step, nodes: step.node === null ? [] : [step.node] });
    else group.nodes.push(step.node ?? '');
  }
  const formatNodes = (nodes: string[]): string | null =>
    nodes.length > 4 ? `${nodes[0]} and ${nodes.length - 1} more` : nodes.join(', ') || null;
  return groups.map(({ step, nodes }) => ({ ...step, node: formatNodes(nodes) }));
}

import type { Cluster } from '../../model/cluster.ts';
import { PHASES, type Phase, type Stage, type Step } from '../../model/step.ts';

/** Builds a stage with one lane for each node. */
export function toParallelStage(steps: readonly Step[]): Stage {
  return [...new Set(steps.map(({ node }) => node))].map((node) => steps.filter((step) => step.node === node));
}

export function filterByPhase(steps: readonly Step[], ...phases: Phase[]): Step[] {
  return steps.filter(({ phase }) => phases.includes(phase));
}

export function dropEmptyStages(stages: readonly Stage[]): Stage[] {
  return stages.map((lanes) => lanes.filter((lane) => lane.length > 0)).filter((lanes) => lanes.length > 0);
}

export function flattenStages(stages: readonly Stage[]): Step[] {
  return stages.flat(2);
}

/** Counts the stages, from the first, that must run before every host is prepared. */
export function countHostStages(stages: readonly Stage[]): number {
  return stages.findLastIndex((stage) => stage.flat().every(({ phase }) => phase === 'host')) + 1;
}

/**
 * Hosts are prepared and installed in parallel. Control planes then start one at a time, and then all workers at once.
 */
export function planStages({ nodes }: Cluster, steps: readonly Step[]): Stage[] {
  const workers = nodes.filter(({ role }) => role === 'worker').map(({ name }) => name);
  const starts = filterByPhase(steps, 'start', 'endpoint');
  const runsOnWorker = ({ node }: Step): boolean => workers.includes(node ?? '');
  return dropEmptyStages([
    toParallelStage(filterByPhase(steps, 'host')),
    toParallelStage(filterByPhase(steps, 'install')),
    [starts.filter((step) => !runsOnWorker(step))],
    toParallelStage(starts.filter(runsOnWorker)),
    [filterByPhase(steps, ...PHASES.slice(PHASES.indexOf('endpoint') + 1))],
  ]);
}

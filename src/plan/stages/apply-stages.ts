import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Stage, Step } from '../../model/step.ts';
import { preserveCordons } from './drain.ts';
import { planRestartGuards, protectQuorum } from './quorum.ts';
import { planReboots, type RebootGuard } from './reboots.ts';
import { countHostStages, dropEmptyStages } from './stages.ts';
import { type Member, planStagesWithUpgrade } from './upgrade-stages.ts';

export interface Schedule {
  stages: Stage[];
  /** A reboot guard for each running node, because whether a node must reboot is known only after its host steps. */
  running: ReadonlyMap<string, RebootGuard>;
}

/** Arranges a plan's steps in stages, and adds the steps that protect a running cluster. */
export function scheduleSteps(cluster: Cluster, planned: readonly Step[], members: readonly Member[]): Schedule {
  const nodes = members.map(({ node }) => node);
  const restarts = planRestartGuards(cluster, planned, nodes);
  const running = planReboots(cluster, planned, members, restarts);
  const hasRecordedCordons = members.some(({ hasRecordedCordon }) => hasRecordedCordon);
  const resume = cluster.installed ? DISTROS[cluster.distro].lifecycle.resume?.(cluster) : undefined;
  const steps = preserveCordons(cluster, protectQuorum(planned, restarts), nodes, hasRecordedCordons);
  // A node that an earlier run left in the middle of a reboot is brought back before any other node can go down.
  const returning = members
    .filter(({ isReturningFromReboot }) => isReturningFromReboot)
    .flatMap(({ node }) => running.get(node.name)?.afterReboot ?? [])
    .map((step) => ({ ...step }));
  const stages = planStagesWithUpgrade(cluster, steps, members);
  // Stopped nodes start when their host has been prepared.
  if (resume !== undefined) stages.splice(countHostStages(stages), 0, [[resume]]);
  return { stages: dropEmptyStages([[returning], ...stages]), running };
}

import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Stage, Step } from '../../model/step.ts';
import { keepCordons } from './drain.ts';
import { keepingQuorum, restartsOf } from './quorum.ts';
import { planReboots, type RebootGuard } from './reboots.ts';
import { countHostStages, withoutEmpty } from './stages.ts';
import { type Member, stagesWithUpgrade } from './upgrade-stages.ts';

export interface Schedule {
  stages: Stage[];
  /** A reboot guard for each running node, because whether a node must reboot is known only after its host steps. */
  running: ReadonlyMap<string, RebootGuard>;
}

/** Arranges a plan's steps in stages, and adds the steps that protect a running cluster. */
export function scheduleSteps(cluster: Cluster, planned: readonly Step[], members: readonly Member[]): Schedule {
  const nodes = members.map(({ node }) => node);
  const restarts = restartsOf(cluster, planned, nodes);
  const running = planReboots(cluster, planned, members, restarts);
  const hasRecordedCordons = members.some(({ hasCordonNote }) => hasCordonNote);
  const resume = cluster.installed ? DISTROS[cluster.distro].lifecycle.resume?.(cluster) : undefined;
  const steps = keepCordons(cluster, keepingQuorum(planned, restarts), nodes, hasRecordedCordons);
  // A node that an earlier run left in the middle of a reboot is brought back before any other node can go down.
  const returning = members
    .filter(({ isAwaitedBack }) => isAwaitedBack)
    .flatMap(({ node }) => running.get(node.name)?.comeBack ?? [])
    .map((step) => ({ ...step }));
  const stages = stagesWithUpgrade(cluster, steps, members);
  // Stopped nodes start when their host has been prepared.
  if (resume !== undefined) stages.splice(countHostStages(stages), 0, [[resume]]);
  return { stages: withoutEmpty([[returning], ...stages]), running };
}

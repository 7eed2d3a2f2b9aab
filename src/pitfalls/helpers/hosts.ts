import { type Distro, machinesOf } from '../../distros/distro.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Engine, engineOf, type Facts, mayHaveSelinux } from '../../model/facts.ts';
import type { Forecast } from '../pitfall.ts';

type Foresee<F> = (facts: F, node: Node) => Omit<Forecast, 'node'> | undefined;

/** Asks about each machine, whether or not anything is known about it. */
export function onEachMachine(cluster: Cluster, distro: Distro, foresee: Foresee<Facts | null>): Forecast[] {
  return machinesOf(cluster, distro).flatMap((node) => {
    const forecast = foresee(node.facts, node);
    // Containers share this machine, which is none of the nodes.
    return forecast === undefined ? [] : [{ ...forecast, ...(distro.provider === 'machines' && { node }) }];
  });
}

export function onKnownMachines(cluster: Cluster, distro: Distro, foresee: Foresee<Facts>): Forecast[] {
  return onEachMachine(cluster, distro, (facts, node) => (facts === null ? undefined : foresee(facts, node)));
}

export function podsMayMeetSelinux({ nodes }: Cluster, distro: Distro): boolean {
  return distro.security.confinesPods === true && nodes.some((node) => mayHaveSelinux(node.facts));
}

/** The engine that this node's distribution would use. For containers, the machine as it is now beats stored facts. */
export function engineFor(cluster: Cluster, distro: Distro, facts: Facts): Engine | 'none' | undefined {
  const host = distro.provider === 'containers' ? (cluster.workstation ?? facts) : facts;
  if (distro.requirements.engine === undefined || host.engines === null) return undefined;
  return (
    (distro.requirements.engine === 'any'
      ? engineOf(host)
      : host.engines.find(({ name }) => name === distro.requirements.engine)) ?? 'none'
  );
}

import { type Distro, machinesOf } from '../../distros/distro.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Engine, engineOf, type Facts, mayHaveSelinux } from '../../model/facts.ts';
import type { Forecast } from '../pitfall.ts';

type Predictor<F> = (facts: F, node: Node) => Omit<Forecast, 'node'> | undefined;

/** Runs the prediction for each machine, whether or not its facts are known. */
export function onEachMachine(cluster: Cluster, distro: Distro, predict: Predictor<Facts | null>): Forecast[] {
  return machinesOf(cluster, distro).flatMap((node) => {
    const prediction = predict(node.facts, node);
    // kind nodes all share the workstation, so the prediction is not about any one node.
    return prediction === undefined ? [] : [{ ...prediction, ...(distro.provider === 'machines' && { node }) }];
  });
}

export function onKnownMachines(cluster: Cluster, distro: Distro, predict: Predictor<Facts>): Forecast[] {
  return onEachMachine(cluster, distro, (facts, node) => (facts === null ? undefined : predict(facts, node)));
}

export function podsMayMeetSelinux({ nodes }: Cluster, distro: Distro): boolean {
  return distro.security.confinesPods === true && nodes.some((node) => mayHaveSelinux(node.facts));
}

/** Finds the container engine that the distribution would use. For kind, the workstation's current facts override stored ones. */
export function engineFor(cluster: Cluster, distro: Distro, facts: Facts): Engine | 'none' | undefined {
  const host = distro.provider === 'containers' ? (cluster.workstation ?? facts) : facts;
  if (distro.requirements.engine === undefined || host.engines === null) return undefined;
  return (
    (distro.requirements.engine === 'any'
      ? engineOf(host)
      : host.engines.find(({ name }) => name === distro.requirements.engine)) ?? 'none'
  );
}

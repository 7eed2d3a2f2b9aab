import { type Distro, listHostNodes } from '../../distros/distro.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Engine, type Facts, findEngine, mayHaveSelinux } from '../../model/facts.ts';
import type { Prediction } from '../pitfall.ts';

type Predictor<F> = (facts: F, node: Node) => Omit<Prediction, 'node'> | undefined;

/** Runs the prediction for each machine, whether or not its facts are known. */
export function predictOnEachMachine(cluster: Cluster, distro: Distro, predict: Predictor<Facts | null>): Prediction[] {
  return listHostNodes(cluster, distro).flatMap((node) => {
    const prediction = predict(node.facts, node);
    // kind nodes all share the workstation, so the prediction is not about any one node.
    return prediction === undefined ? [] : [{ ...prediction, ...(distro.provider === 'machines' && { node }) }];
  });
}

export function predictOnKnownMachines(cluster: Cluster, distro: Distro, predict: Predictor<Facts>): Prediction[] {
  return predictOnEachMachine(cluster, distro, (facts, node) => (facts === null ? undefined : predict(facts, node)));
}

export function maySelinuxConfinePods({ nodes }: Cluster, distro: Distro): boolean {
  return distro.security.confinesPods === true && nodes.some((node) => mayHaveSelinux(node.facts));
}

/** Finds the container engine that the distribution would use. For kind, the workstation's current facts override stored ones. */
export function findDistroEngine(cluster: Cluster, distro: Distro, facts: Facts): Engine | 'none' | undefined {
  const host = distro.provider === 'containers' ? (cluster.workstation ?? facts) : facts;
  if (distro.requirements.engine === undefined || host.engines === null) return undefined;
  return (
    (distro.requirements.engine === 'any'
      ? findEngine(host)
      : host.engines.find(({ name }) => name === distro.requirements.engine)) ?? 'none'
  );
}

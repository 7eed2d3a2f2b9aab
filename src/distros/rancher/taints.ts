import type { Cluster, Node } from '../../model/cluster.ts';
import type { RancherProduct } from './paths.ts';

/** The taints that k3s's packaged manifests and ServiceLB tolerate. RKE2's ingress and metrics-server tolerate none. */
const TOLERATED_BY_K3S =
  /^(CriticalAddonsOnly[=:]|node-role\.kubernetes\.io\/(control-plane|master)(=.*)?:NoSchedule$)/;

/** Lists the taints from the user's `config` that keep some of the distribution's own pods off this node. */
export function listBlockingTaints(product: RancherProduct, cluster: Cluster, node: Node): string[] {
  return [cluster.config['node-taint'], node.config?.['node-taint']]
    .flat()
    .flatMap((taints) => (typeof taints === 'string' ? taints.split(',') : []))
    .filter((taint) => /:No(Schedule|Execute)$/.test(taint))
    .filter((taint) => product !== 'k3s' || !TOLERATED_BY_K3S.test(taint));
}

export function listUntaintedNodes(product: RancherProduct, cluster: Cluster): Node[] {
  return cluster.nodes.filter((node) => listBlockingTaints(product, cluster, node).length === 0);
}

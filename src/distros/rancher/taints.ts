import { addStep, type Change, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, type Node } from '../../model/cluster.ts';
import { planFileInstall } from '../../model/step.ts';
import { filterBlockingTaints, toTaintId } from '../../model/taint.ts';
import { RANCHER_PATHS, type RancherProduct } from './paths.ts';

/** The taints that k3s's packaged manifests and ServiceLB tolerate. RKE2's ingress and metrics-server tolerate none. */
const TOLERATED_BY_K3S =
  /^(CriticalAddonsOnly[=:]|node-role\.kubernetes\.io\/(control-plane|master)(=.*)?:NoSchedule$)/;
const FIRST_WITH_DROP_INS = 22;

export function listConfigTaints(cluster: Cluster, node: Node): string[] {
  return [cluster.config['node-taint'], node.config?.['node-taint']]
    .flat()
    .flatMap((taints) => (typeof taints === 'string' ? taints.split(',') : []));
}

/** Lists the taints from the spec that keep some of the distribution's own pods off this node. */
export function listBlockingTaints(product: RancherProduct, cluster: Cluster, node: Node): string[] {
  return filterBlockingTaints([...listConfigTaints(cluster, node), ...(node.taints ?? [])]).filter(
    (taint) => product !== 'k3s' || !TOLERATED_BY_K3S.test(taint),
  );
}

export function listUntaintedNodes(product: RancherProduct, cluster: Cluster): Node[] {
  return cluster.nodes.filter((node) => listBlockingTaints(product, cluster, node).length === 0);
}

/**
 * Has a node register with its `taints`, so that no pod lands on it before `apply` has reached the API. They count only
 * at that moment, so they have a file of their own, whose change restarts nothing.
 */
export function buildRegistrationTaints(product: RancherProduct, cluster: Cluster, node: Node): Change[] {
  // The API server refuses a Node that has a taint twice.
  const fromConfig = listConfigTaints(cluster, node).map(toTaintId);
  const taints = node.taints?.filter((taint) => !fromConfig.includes(toTaintId(taint))) ?? [];
  if (taints.length === 0 || cluster.release.minor < FIRST_WITH_DROP_INS) return [];
  const file = getNodeFilePath(node, 'taints.yaml');
  const to = `${RANCHER_PATHS[product].service.configFile}.d/50-kubeusher-taints.yaml`;
  return [
    yamlFile(file, `${to} on ${node.name}. It counts only when the node registers.`, [{ 'node-taint+': taints }]),
    addStep({
      id: 'config taints',
      title: `Write ${to}`,
      phase: 'install',
      node: node.name,
      ...planFileInstall({ file, to }),
    }),
  ];
}

import { type Cluster, listJoiningNodes, type Node } from '../../model/cluster.ts';
import { filterBlockingTaints, type Toleration, toTolerations } from '../../model/taint.ts';
import type { AddonContext } from '../addon.ts';

type Context = Pick<AddonContext, 'nodes'>;

/** Lists the taints that keep pods off a node, wherever they come from. */
export function listNodeTaints({ nodes }: Context, node: Node): string[] {
  return filterBlockingTaints([...nodes.listTaints(node), ...(node.taints ?? [])]);
}

/**
 * Lists what a pod must tolerate to run on at least one of the nodes that `apply` sets up. That is nothing if one of
 * them has no taint.
 */
export function listRequiredTolerations(cluster: Cluster, context: Context): Toleration[] {
  const taints = listJoiningNodes(cluster).map((node) => listNodeTaints(context, node));
  return toTolerations(taints.reduce((fewest, other) => (other.length < fewest.length ? other : fewest)));
}

/** Builds the `tolerations` key of a pod or a chart, or nothing if there are none. */
export function buildTolerationValues(tolerations: readonly Toleration[]): object {
  return tolerations.length === 0 ? {} : { tolerations };
}

/** Lists the nodes that run the user's pods: the workers and the untainted control planes, or else all nodes. */
export function listWorkloadNodes(cluster: Cluster, context: Context): Node[] {
  const joining = listJoiningNodes(cluster);
  const nodes = joining.filter((node) => node.role === 'worker' || listNodeTaints(context, node).length === 0);
  return nodes.length > 0 ? nodes : joining;
}

/** Lists what a DaemonSet must tolerate to run beside all of the user's pods. */
export function listWorkloadTolerations(cluster: Cluster, context: Context): Toleration[] {
  return toTolerations(listWorkloadNodes(cluster, context).flatMap((node) => listNodeTaints(context, node)));
}

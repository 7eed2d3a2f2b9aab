import type { Cluster } from '../../model/cluster.ts';
import { filterBlockingTaints, type Toleration, toTolerations } from '../../model/taint.ts';
import type { AddonContext } from '../addon.ts';
import { listRequiredTolerations } from './scheduling.ts';

const CONTROL_PLANE_TAINTS = ['control-plane', 'master'].map((role) => `node-role.kubernetes.io/${role}:NoSchedule`);

/**
 * An ingress controller on host ports also runs on control planes. It keeps off the nodes that the spec taints, unless
 * it could then run nowhere.
 */
export function listIngressTolerations(cluster: Cluster, context: AddonContext): Toleration[] {
  const { exposure, nodes } = context;
  const pinned = cluster.nodes.find(
    (node) => exposure.by === 'host-ports' && nodes.getName(node) === exposure.hostname,
  );
  const fromSpec = { nodes: { ...nodes, listTaints: () => [] } };
  const taints = pinned
    ? filterBlockingTaints(pinned.taints)
    : listRequiredTolerations(cluster, fromSpec).map(({ key, effect }) => `${key}:${effect}`);
  return toTolerations([...CONTROL_PLANE_TAINTS, ...taints]);
}

/** Builds the chart values that place an ingress controller on host ports, and only on `hostname` if that is set. */
export function buildSchedulingValues(cluster: Cluster, context: AddonContext): object {
  const hostname = context.exposure.by === 'host-ports' ? context.exposure.hostname : undefined;
  return {
    ...(hostname !== undefined && { nodeSelector: { 'kubernetes.io/hostname': hostname } }),
    tolerations: listIngressTolerations(cluster, context),
  };
}

/** Whether the controller's Service is of type LoadBalancer. */
export function usesLoadBalancer({ exposure }: AddonContext): boolean {
  return exposure.by !== 'host-ports' || exposure.hasLoadBalancer === true;
}

import type { AddonContext, AddonNodes } from '../../addons/addon.ts';
import { type Cluster, listAddonsWithRole } from '../../model/cluster.ts';
import { asRoot } from '../../model/step.ts';

/** Machines whose Node objects have the spec's names, and no taints besides the spec's. */
export const PLAIN_MACHINES: AddonNodes = {
  getName: ({ name }) => name,
  listTaints: () => [],
  runShell: ({ name }, line) => ({ node: name, command: asRoot('sh', '-c', line) }),
};

export function hasLoadBalancer(cluster: Cluster): boolean {
  return listAddonsWithRole(cluster, 'load-balancer').length > 0;
}

/** The host ports stay when a load balancer is added, because DNS may already lead to the nodes. */
export function exposeOnHostPorts(cluster: Cluster): AddonContext['exposure'] {
  return { by: 'host-ports', hasLoadBalancer: hasLoadBalancer(cluster) };
}

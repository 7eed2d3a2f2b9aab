import { isIPv4, isIPv6 } from 'node:net';
import type { Cluster } from '../../model/cluster.ts';

/**
 * Whether the pod network should use each node's InternalIP, which an `address` sets. Without one, a CNI chooses the
 * device itself. Its tunnels are IPv4, and a node with an IPv6 `address` has no InternalIP for them.
 */
export function followsNodeAddresses({ nodes }: Cluster): boolean {
  const addresses = nodes.flatMap(({ address }) => address ?? []);
  return addresses.some((address) => isIPv4(address)) && !addresses.some((address) => isIPv6(address));
}

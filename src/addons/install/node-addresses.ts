import { isIPv4, isIPv6 } from 'node:net';
import type { Cluster } from '../../model/cluster.ts';

/**
 * Whether the pod network should use each node's InternalIP, which an `address` sets. Without one, a CNI chooses the
 * device itself. Its tunnels are IPv4, and a node with an IPv6 `address` has no InternalIP for them.
 */
export function followsNodeAddresses({ nodes, network }: Cluster): boolean {
  // With two families, flanneld takes the default route's device only if that has an IPv6 default route too.
  if (network.ipv6 !== undefined) return true;
  const addresses = nodes.flatMap(({ address }) => address ?? []);
  return addresses.some((address) => isIPv4(address)) && !addresses.some((address) => isIPv6(address));
}

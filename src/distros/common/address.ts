import { isIP } from 'node:net';
import { type Cluster, expectsOtherNodes, type Node } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';

/** Ignores assumed facts, which describe a typical host: their address and user are not this node's. */
export function getProbedFacts({ facts }: Node): Facts | null {
  return facts?.assumedFrom === undefined ? facts : null;
}

export function findNodeAddress(node: Node): string | undefined {
  const sshName = node.host === undefined || node.host === LOCAL ? undefined : parseDestination(node.host).hostname;
  return node.address ?? getProbedFacts(node)?.network.address ?? sshName;
}

/** Falls back to a name under `.invalid`, which is well-formed and can never reach the wrong host. */
export function getNodeAddress(node: Node): string {
  return findNodeAddress(node) ?? `${node.name}.invalid`;
}

/** Returns the node's `address` from the spec, if that is an IP address and not a DNS name. */
export function findSpecIp({ address }: Node): string | undefined {
  return address !== undefined && isIP(address) !== 0 ? address : undefined;
}

/** Returns the node's IP address, from the spec or else from its host. */
export function findNodeIp(node: Node): string | undefined {
  return findSpecIp(node) ?? getProbedFacts(node)?.network.address ?? undefined;
}

/** Returns the value of `node-ip`. Without it, a kubelet reports an address of only one family. */
export function formatNodeIps(node: Node): string | undefined {
  const [ipv4, ipv6] = [findNodeIp(node), node.ipv6Addresses?.[0]];
  return ipv4 !== undefined && ipv6 !== undefined ? `${ipv4},${ipv6}` : findSpecIp(node);
}

/** Returns the address at which the other nodes reach the API server. */
export function getApiAddress({ api, nodes }: Cluster): string {
  return api.endpoint ?? getNodeAddress(nodes[0]);
}

/** Lists the SANs that the API server's certificate needs besides its defaults. */
export function listCertificateNames(cluster: Cluster): string[] {
  const { api, nodes } = cluster;
  const joinAddress = expectsOtherNodes(cluster) ? findNodeAddress(nodes[0]) : undefined;
  return [...new Set([api.endpoint ?? joinAddress, api.vip, ...api.sans])].filter((name) => name !== undefined);
}

/** Lists the addresses at which the workstation may reach the API server, the most stable first. */
export function listApiAddresses({ api, nodes: [first] }: Cluster): string[] {
  const sshName = first.host === undefined ? undefined : parseDestination(first.host).hostname;
  return [...new Set([api.endpoint, api.vip, sshName, findNodeAddress(first)])].filter(
    (address) => address !== undefined,
  );
}

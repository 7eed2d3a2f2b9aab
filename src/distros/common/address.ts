import { isIP } from 'node:net';
import type { Cluster, Node } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';

/** Ignores assumed facts, which describe a typical host: their address and user are not this node's. */
export function ownFacts({ facts }: Node): Facts | null {
  return facts?.assumedFrom === undefined ? facts : null;
}

export function knownAddress(node: Node): string | undefined {
  const sshName = node.host === undefined || node.host === LOCAL ? undefined : parseDestination(node.host).hostname;
  return node.address ?? ownFacts(node)?.network.address ?? sshName;
}

/** Falls back to a name under `.invalid`, which is well-formed and can never reach the wrong host. */
export function addressOf(node: Node): string {
  return knownAddress(node) ?? `${node.name}.invalid`;
}

/** Returns the node's `address` from the spec, if that is an IP address and not a DNS name. */
export function givenIp({ address }: Node): string | undefined {
  return address !== undefined && isIP(address) !== 0 ? address : undefined;
}

/** Returns the address at which the other nodes reach the API server. */
export function apiAddress({ api, nodes }: Cluster): string {
  return api.endpoint ?? addressOf(nodes[0]);
}

/** Lists the SANs that the API server's certificate needs besides its defaults. */
export function certificateNames({ api, nodes }: Cluster): string[] {
  const joinAddress = nodes.length > 1 ? knownAddress(nodes[0]) : undefined;
  return [...new Set([api.endpoint ?? joinAddress, ...api.sans])].filter((name) => name !== undefined);
}

/** Lists the addresses at which the workstation may reach the API server, the most stable first. */
export function apiAddresses({ api, nodes: [first] }: Cluster): string[] {
  const sshName = first.host === undefined ? undefined : parseDestination(first.host).hostname;
  return [...new Set([api.endpoint, sshName, knownAddress(first)])].filter((address) => address !== undefined);
}

import { isIP } from 'node:net';
import type { Cluster, Node } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';

/** Assumed facts describe a kind of machine: their address and user are not this node's. */
export function ownFacts({ facts }: Node): Facts | null {
  return facts?.assumedFrom === undefined ? facts : null;
}

export function knownAddress(node: Node): string | undefined {
  const sshName = node.host === undefined || node.host === LOCAL ? undefined : parseDestination(node.host).hostname;
  return node.address ?? ownFacts(node)?.network.address ?? sshName;
}

/** A name under `.invalid` is well-formed, and can never reach a wrong machine. */
export function addressOf(node: Node): string {
  return knownAddress(node) ?? `${node.name}.invalid`;
}

/** The address that the spec gives, if it is an IP address. */
export function givenIp({ address }: Node): string | undefined {
  return address !== undefined && isIP(address) !== 0 ? address : undefined;
}

/** Where the other nodes find the API. */
export function apiAddress({ api, nodes }: Cluster): string {
  return api.endpoint ?? addressOf(nodes[0]);
}

/** Every name that the API's certificate needs beside its defaults. */
export function certificateNames({ api, nodes }: Cluster): string[] {
  const joinedAt = nodes.length > 1 ? knownAddress(nodes[0]) : undefined;
  return [...new Set([api.endpoint ?? joinedAt, ...api.sans])].filter((name) => name !== undefined);
}

/** Where the workstation may find the API, the most lasting first. */
export function apiAddresses({ api, nodes: [first] }: Cluster): string[] {
  const sshName = first.host === undefined ? undefined : parseDestination(first.host).hostname;
  return [...new Set([api.endpoint, sshName, knownAddress(first)])].filter((address) => address !== undefined);
}

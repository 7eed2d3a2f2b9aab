import { isIP } from 'node:net';
import { overlap, parseCidr } from '../util/cidr.ts';
import type { Node } from './cluster.ts';
import { parseDestination } from './destination.ts';

export interface RangeInUse {
  /** A range, or a single address. */
  cidr: string;
  /** What uses the range, worded for a message. */
  description: string;
}

const POD_DEVICE = /^(cni|flannel|cali|cilium|lxc[0-9a-f_]{4}|tunl|vxlan\.calico|kube-)/;

/** Lists addresses that the host's routes may not cover: its own /32 addresses, and name servers behind its gateway. */
function listSingleAddresses(name: string, facts: Node['facts']): RangeInUse[] {
  if (facts === null) return [];
  const podRoutes = facts.network.routes?.filter(({ device }) => POD_DEVICE.test(device)) ?? [];
  const hostAddresses = facts.network.addresses?.filter(
    (address) => !podRoutes.some(({ cidr }) => overlap(cidr, address)),
  );
  const servers = [...(facts.dns.servers ?? []), ...(facts.dns.upstream ?? [])];
  return [
    ...(hostAddresses ?? []).map((address) => ({ cidr: address, description: `the address ${address} of ${name}` })),
    ...servers.map((address) => ({ cidr: address, description: `the name server ${address}` })),
  ].filter(({ cidr }) => isIP(cidr));
}

/** Lists the networks and addresses that the nodes use or route to. A cluster's ranges must not overlap them. */
export function listRangesInUse(nodes: readonly Node[], endpoint = ''): RangeInUse[] {
  const api: RangeInUse | 0 = isIP(endpoint) && { cidr: endpoint, description: `the API's address ${endpoint}` };
  const nodeRanges = nodes.flatMap(({ name, address, host, facts }): RangeInUse[] => {
    const addresses = [address ?? '', parseDestination(host ?? '').hostname].filter(isIP);
    // A VPN replaces the default route with two /1 routes, which no range could avoid.
    const routes = facts?.network.routes?.filter(
      ({ cidr, device }) => (parseCidr(cidr)?.prefix ?? 0) > 1 && !POD_DEVICE.test(device),
    );
    return [
      ...addresses.map((nodeAddress) => ({ cidr: nodeAddress, description: `the address ${nodeAddress} of ${name}` })),
      ...(routes ?? []).map(({ cidr, device }) => ({ cidr, description: `the route to ${cidr} on ${device}` })),
      ...listSingleAddresses(name, facts),
    ];
  });
  return api ? [api, ...nodeRanges] : nodeRanges;
}

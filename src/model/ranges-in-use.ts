import { isIP } from 'node:net';
import { overlap, parseCidr } from '../util/cidr.ts';
import type { Node } from './cluster.ts';
import { parseDestination } from './destination.ts';

const POD_DEVICE = /^(cni|flannel|cali|cilium|lxc[0-9a-f_]{4}|tunl|vxlan\.calico|kube-)/;

/** What no route of the host need show: a /32 of its own, and name servers behind its gateway. */
function loneAddresses(name: string, facts: Node['facts']): { cidr: string; what: string }[] {
  if (facts === null) return [];
  const podRoutes = facts.network.routes?.filter(({ device }) => POD_DEVICE.test(device)) ?? [];
  const own = facts.network.addresses?.filter((address) => !podRoutes.some(({ cidr }) => overlap(cidr, address)));
  const servers = [...(facts.dns.servers ?? []), ...(facts.dns.upstream ?? [])];
  return [
    ...(own ?? []).map((address) => ({ cidr: address, what: `the address ${address} of ${name}` })),
    ...servers.map((address) => ({ cidr: address, what: `the name server ${address}` })),
  ].filter(({ cidr }) => isIP(cidr));
}

/** The networks and single addresses that the nodes are on or route to. A cluster's ranges must keep clear of them. */
export function rangesInUse(nodes: readonly Node[], endpoint = ''): { cidr: string; what: string }[] {
  const api = isIP(endpoint) && { cidr: endpoint, what: `the API's address ${endpoint}` };
  const own = nodes.flatMap(({ name, address, host, facts }) => {
    const addresses = [address ?? '', parseDestination(host ?? '').hostname].filter(isIP);
    // A VPN takes over the default route as two halves, which nothing could avoid.
    const routes = facts?.network.routes?.filter(
      ({ cidr, device }) => (parseCidr(cidr)?.prefix ?? 0) > 1 && !POD_DEVICE.test(device),
    );
    return [
      ...addresses.map((given) => ({ cidr: given, what: `the address ${given} of ${name}` })),
      ...(routes ?? []).map(({ cidr, device }) => ({ cidr, what: `the route to ${cidr} on ${device}` })),
      ...loneAddresses(name, facts),
    ];
  });
  return api ? [api, ...own] : own;
}

import { isIP, isIPv4 } from 'node:net';
import { overlap, parseCidr } from '../util/cidr.ts';
import type { Node } from './cluster.ts';
import { parseDestination } from './destination.ts';
import { DEFAULT_ROUTE, type Facts, type Ipv6Facts, type Route } from './facts.ts';

export interface RangeInUse {
  /** A range, or a single address. */
  cidr: string;
  /** What uses the range, worded for a message. */
  description: string;
}

const POD_DEVICE = /^(cni|flannel|cali|cilium|lxc[0-9a-f_]{4}|tunl|vxlan(-v6)?\.calico|kube-)/;

/** Leaves out the addresses that a CNI or kube-proxy has put on the host. */
export function dropPodAddresses(addresses: Ipv6Facts['addresses']): Ipv6Facts['addresses'] {
  return addresses.filter(({ device }) => !POD_DEVICE.test(device));
}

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
      ...dropPodAddresses(facts?.network.ipv6?.addresses ?? []).map(({ address, prefix, device }) => ({
        cidr: `${address}/${prefix}`,
        description: `the network of ${address} on ${device}`,
      })),
    ];
  });
  return api ? [api, ...nodeRanges] : nodeRanges;
}

export function describeNodeRanges(ranges: readonly string[]): RangeInUse[] {
  return ranges.map((cidr) => ({ cidr, description: `the nodes' network ${cidr}` }));
}

const getPrefixLength = ({ cidr }: Route): number => parseCidr(cidr)?.prefix ?? 0;

/** Finds the devices of the most specific routes that cover the address. */
export function findDevices(routes: readonly Route[], address: string): string[] {
  // A VPN takes over the default route with two ranges of /1.
  const covering = routes.filter((route) => getPrefixLength(route) > 1 && overlap(route.cidr, address));
  const longest = Math.max(...covering.map(getPrefixLength));
  return [...new Set(covering.filter((route) => getPrefixLength(route) === longest).map(({ device }) => device))];
}

const listDefaultDevices = (routes: readonly Route[]): string[] =>
  routes.flatMap(({ cidr, device }) => (cidr === DEFAULT_ROUTE ? device : []));

/** Whether a program that takes the default route's device is certain to get this one. */
export function isOnlyDefaultDevice(routes: readonly Route[], device: string | undefined): boolean {
  const defaults = listDefaultDevices(routes);
  return defaults.length === 1 && defaults[0] === device;
}

/** Lists the networks in which the node itself has an address, or returns `undefined` if its routes were not read. */
export function listOwnNetworks({ facts }: Node): string[] | undefined {
  if (facts?.network.routes == null || facts.assumedFrom !== undefined) return undefined;
  const { routes, address, addresses } = facts.network;
  const own = [address ?? [], addresses ?? []].flat();
  return routes
    .filter((route) => getPrefixLength(route) > 1 && getPrefixLength(route) < 32 && !POD_DEVICE.test(route.device))
    .flatMap(({ cidr }) => (own.some((candidate) => overlap(cidr, candidate)) ? cidr : []));
}

/**
 * Lists the IPv6 addresses of the device that has the node's IPv4 address, the most lasting first. Returns `undefined`
 * if they were not read.
 */
export function listIpv6Addresses({ address = '', facts }: Node): string[] | undefined {
  if (facts?.network.ipv6 == null || facts.assumedFrom !== undefined) return undefined;
  const routes = facts.network.routes ?? [];
  const own = isIPv4(address) ? findDevices(routes, address) : [];
  const devices = own.length > 0 ? own : listDefaultDevices(routes);
  // A provider may change the global prefix, and a unique local address stays.
  const rank = (entry: Ipv6Facts['addresses'][number]): number =>
    (entry.static ? 2 : 0) + (overlap('fc00::/7', entry.address) ? 1 : 0);
  return facts.network.ipv6.addresses
    .filter(({ device }) => devices.includes(device))
    .sort((a, b) => rank(b) - rank(a))
    .map((entry) => entry.address);
}

/**
 * The control plane that holds the API's shared address has two in one network, so detection cannot tell which is its
 * own. Without the shared one, the plan is the same whichever node holds it.
 */
export function resolveOwnAddress(facts: Facts, shared: string | undefined): Facts {
  const { address, addresses, routes } = facts.network;
  if (shared === undefined || !addresses?.includes(shared)) return facts;
  const own = addresses.filter((other) => other !== shared);
  const defaultDevices = listDefaultDevices(routes ?? []);
  const candidates = own.filter((other) =>
    findDevices(routes ?? [], other).some((device) => defaultDevices.includes(device)),
  );
  const only = candidates.length === 1 ? candidates[0] : undefined;
  return { ...facts, network: { ...facts.network, address: address ?? only ?? null } };
}

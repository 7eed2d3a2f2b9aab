import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export interface Cidr {
  /** The first address of the range. */
  network: ipaddr.IPv4 | ipaddr.IPv6;
  prefix: number;
}

/** Parses an IPv4 or IPv6 range, and clears any host bits. */
export function parseCidr(text: string): Cidr | undefined {
  const [, address = '', prefix = ''] = /^([^%/]+)\/(\d{1,3})$/.exec(text) ?? [];
  // ipaddr.js alone would also take the octal, hexadecimal and short forms of IPv4, which Kubernetes refuses.
  if (isIP(address) === 0 || !ipaddr.isValidCIDR(text)) return undefined;
  const family = isIP(address) === 4 ? ipaddr.IPv4 : ipaddr.IPv6;
  return { network: family.networkAddressFromCIDR(text), prefix: Number(prefix) };
}

/** Consecutive addresses of one family, both ends included. */
export interface AddressRange {
  first: Cidr['network'];
  last: Cidr['network'];
}

function parseAddress(text: string): Cidr['network'] | undefined {
  // As in Go, ::ffff:10.0.0.1 is an IPv4 address. A zone, as in fe80::1%eth0, is no part of the address.
  return isIP(text) === 0 ? undefined : ipaddr.process(text.replace(/%.*/, ''));
}

/** An IPv4 address is never compared with an IPv6 one. */
function isAtMost(a: Cidr['network'], b: Cidr['network']): boolean {
  return a.kind() === b.kind() && Buffer.from(a.toByteArray()).compare(Buffer.from(b.toByteArray())) <= 0;
}

/** Parses a single address, a range with a prefix, or `first-last`. */
export function parseAddressRange(text: string): AddressRange | undefined {
  const first = parseCidr(text)?.network;
  if (first !== undefined)
    return { first, last: (first.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6).broadcastAddressFromCIDR(text) };
  const ends = (isIP(text) === 0 ? text.split('-') : [text, text]).map(parseAddress);
  const [from, to] = ends;
  return ends.length === 2 && from && to && isAtMost(from, to) ? { first: from, last: to } : undefined;
}

/** Whether two ranges or single addresses overlap. Text that is neither overlaps nothing. */
export function overlap(a: string, b: string): boolean {
  const [one, other] = [parseAddressRange(a), parseAddressRange(b)];
  return one !== undefined && other !== undefined && isAtMost(one.first, other.last) && isAtMost(other.first, one.last);
}

export function contains(outer: string, inner: string): boolean {
  const [one, other] = [parseAddressRange(outer), parseAddressRange(inner)];
  return one !== undefined && other !== undefined && isAtMost(one.first, other.first) && isAtMost(other.last, one.last);
}

const NOT_FOR_HOSTS = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/3', '::/127', 'fe80::/10', 'ff00::/8'];

/** Whether a range or an address has no loopback, link-local, multicast or reserved part. */
export function isForHosts(text: string): boolean {
  return !NOT_FOR_HOSTS.some((range) => overlap(range, text));
}

/**
 * By convention, the cluster's DNS service has the tenth address of the service range, which has at least 32 addresses.
 */
export function getDnsAddress(serviceCidr: string): string {
  const bytes = parseCidr(serviceCidr)?.network.toByteArray() ?? [0, 0, 0, 0];
  return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) | 10)).toString();
}

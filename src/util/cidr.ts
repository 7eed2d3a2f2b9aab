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

function parseRangeOrAddress(text: string): Cidr | undefined {
  if (isIP(text) === 0) return parseCidr(text);
  // As in Go, ::ffff:10.0.0.1 is an IPv4 address. A zone, as in fe80::1%eth0, is no part of the address.
  const network = ipaddr.process(text.replace(/%.*/, ''));
  return { network, prefix: network.toByteArray().length * 8 };
}

/** Whether two ranges or single addresses overlap. Text that is neither overlaps nothing. */
export function overlap(a: string, b: string): boolean {
  const [first, second] = [parseRangeOrAddress(a), parseRangeOrAddress(b)];
  if (first === undefined || first.network.kind() !== second?.network.kind()) return false;
  return first.network.match(second.network, Math.min(first.prefix, second.prefix));
}

/**
 * By convention, the cluster's DNS service has the tenth address of the service range, which has at least 32 addresses.
 */
export function getDnsAddress(serviceCidr: string): string {
  const bytes = parseCidr(serviceCidr)?.network.toByteArray() ?? [0, 0, 0, 0];
  return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) | 10)).toString();
}

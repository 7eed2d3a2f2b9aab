import { DEFAULT_ROUTE, type Ipv6Facts, type ListeningPort, type Route } from '../../../model/facts.ts';
import { overlap } from '../../../util/cidr.ts';
import { throwUnknown } from '../draft.ts';
import { splitNonBlankLines, splitWords, toSortedUnique } from '../probe-answers.ts';

/** The kernel's state codes for LISTEN and, since UDP has no such state, for an unconnected socket. */
export const LISTENING_STATE = { tcp: '0A', udp: '07' };

export interface KernelRoute extends Route {
  gateway: string;
  metric: number;
}

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function toAddressBytes(hex: string, isBigEndian: boolean): Buffer {
  const bytes = Buffer.from(hex, 'hex');
  return isBigEndian ? bytes : bytes.swap32();
}

function formatAddress(hex: string, isBigEndian: boolean): string {
  const bytes = toAddressBytes(hex, isBigEndian);
  if (bytes.length === 4) return bytes.join('.');
  const text = bytes.toString('hex');
  if (text.startsWith(`${'0'.repeat(20)}ffff`)) return bytes.subarray(12).join('.');
  // URL gives the canonical short form.
  return new URL(`http://[${text.replace(/.{4}(?!$)/g, '$&:')}]`).hostname.slice(1, -1);
}

/** Parses /proc/net/tcp, or another socket table in the same format. */
export function parseSockets(table: string, protocol: 'tcp' | 'udp', isBigEndian: boolean): ListeningPort[] {
  const rows = table.matchAll(/^ *\d+: ([0-9A-F]{8}|[0-9A-F]{32}):([0-9A-F]{4}) \S+ ([0-9A-F]{2}) /gm);
  return [...rows]
    .filter(([, , port, state]) => state === LISTENING_STATE[protocol] && port !== '0000')
    .map(([, hex = '', port = '']) => ({
      port: Number.parseInt(port, 16),
      protocol,
      address: formatAddress(hex, isBigEndian),
    }));
}

/** Parses /proc/net/route. */
export function parseRoutes(table: string, isBigEndian: boolean): KernelRoute[] {
  return splitNonBlankLines(table).flatMap((line) => {
    const [device = '', destination = '', gateway = '', , , , metric, mask = ''] = splitWords(line);
    if (![destination, gateway, mask].every((hex) => /^[0-9A-F]{8}$/i.test(hex))) return [];
    const prefix = Math.clz32(~toAddressBytes(mask, isBigEndian).readUInt32BE());
    const cidr = `${formatAddress(destination, isBigEndian)}/${prefix}`;
    return [{ cidr, device, gateway: formatAddress(gateway, isBigEndian), metric: Number(metric) }];
  });
}

/** Parses the host's addresses, except for loopback, from /proc/net/fib_trie. */
export function parseLocalAddresses(trie: string): string[] {
  const localAddresses = [...trie.matchAll(/-- ([\d.]+)\n(?: +\/\d+ .*\n)*? +\/32 host LOCAL/g)].map(
    ([, text = '']) => text,
  );
  return toSortedUnique(localAddresses.filter((text) => !text.startsWith('127.')));
}

/** The kernel's flags for an address, and for a route that it has from a router's advertisement. */
const [TEMPORARY, DUPLICATE, DEPRECATED, PERMANENT, ADVERTISED] = [0x01, 0x08, 0x20, 0x80, 0x40000];
const GLOBAL_SCOPE = '00';

/** Parses /proc/net/if_inet6 and /proc/net/ipv6_route, whose addresses are in network order on every machine. */
export function parseIpv6(addressTable: string, routeTable: string): Ipv6Facts {
  const rows = splitNonBlankLines(addressTable).map(splitWords);
  const addresses = rows.flatMap(([hex = '', , prefix = '', scope, flagsHex = '', device = '']) => {
    const flags = Number.parseInt(flagsHex, 16);
    if (!/^[0-9a-f]{32}$/.test(hex) || scope !== GLOBAL_SCOPE || flags & (TEMPORARY | DUPLICATE | DEPRECATED))
      return [];
    return {
      address: formatAddress(hex, true),
      prefix: Number.parseInt(prefix, 16),
      device,
      static: (flags & PERMANENT) !== 0,
    };
  });
  const advertised = splitNonBlankLines(routeTable)
    .map(splitWords)
    .filter((columns) => columns[1] === '00' && Number.parseInt(columns[8] ?? '', 16) & ADVERTISED);
  return {
    // Where IPv6 is on, at least the loopback device has an address.
    enabled: rows.length > 0,
    addresses: addresses.sort((a, b) => (`${a.address} ${a.device}` < `${b.address} ${b.device}` ? -1 : 1)),
    advertisedOn: toSortedUnique(advertised.map((columns) => columns[9] ?? '')),
  };
}

export function findDefaultRoute(routes: readonly KernelRoute[]): KernelRoute {
  const [route] = routes.filter(({ cidr }) => cidr === DEFAULT_ROUTE).sort((a, b) => a.metric - b.metric);
  return route ?? throwUnknown('The host has no default route.');
}

/** Finds the host's address on the network of the default route. Throws `UnknownFact` unless there is exactly one. */
export function findSourceAddress(routes: readonly KernelRoute[], localAddresses: readonly string[]): string {
  const route = findDefaultRoute(routes);
  const contains = ({ cidr }: Route, address: string): boolean => overlap(cidr, address);
  const links = routes.filter(({ cidr, gateway }) => gateway === '0.0.0.0' && cidr !== DEFAULT_ROUTE);
  const deviceLinks = links.filter(({ device }) => device === route.device);
  const candidates = [
    localAddresses.filter((address) =>
      deviceLinks.some((link) => contains(link, address) && contains(link, route.gateway)),
    ),
    localAddresses.filter((address) => deviceLinks.some((link) => contains(link, address))),
    // Some clouds assign a single /32 address, which has no route of its own.
    localAddresses.filter((address) => !links.some((link) => contains(link, address))),
  ].find((list) => list.length > 0);
  const [only, ...others] = candidates ?? [];
  if (only === undefined) return throwUnknown(`${route.device} has no IPv4 address.`);
  return others.length === 0
    ? only
    : throwUnknown(`The default route may leave from any of ${candidates?.join(', ')}.`);
}

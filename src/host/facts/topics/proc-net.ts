import { DEFAULT_ROUTE, type ListeningPort, type Route } from '../../../model/facts.ts';
import { overlap } from '../../../util/cidr.ts';
import { linesOf, sorted, wordsOf } from '../answers.ts';
import { unknown } from '../draft.ts';

/** The kernel's numbers for LISTEN and, since UDP has no such state, for a socket without a peer. */
export const LISTENING_STATE = { tcp: '0A', udp: '07' };

export interface KernelRoute extends Route {
  gateway: string;
  metric: number;
}

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function addressBytes(hex: string, bigEndian: boolean): Buffer {
  const bytes = Buffer.from(hex, 'hex');
  return bigEndian ? bytes : bytes.swap32();
}

function address(hex: string, bigEndian: boolean): string {
  const bytes = addressBytes(hex, bigEndian);
  if (bytes.length === 4) return bytes.join('.');
  const text = bytes.toString('hex');
  if (text.startsWith(`${'0'.repeat(20)}ffff`)) return bytes.subarray(12).join('.');
  // URL gives the canonical short form.
  return new URL(`http://[${text.replace(/.{4}(?!$)/g, '$&:')}]`).hostname.slice(1, -1);
}

/** /proc/net/tcp and its like. */
export function parseSockets(table: string, protocol: 'tcp' | 'udp', bigEndian: boolean): ListeningPort[] {
  const rows = table.matchAll(/^ *\d+: ([0-9A-F]{8}|[0-9A-F]{32}):([0-9A-F]{4}) \S+ ([0-9A-F]{2}) /gm);
  return [...rows]
    .filter(([, , port, state]) => state === LISTENING_STATE[protocol] && port !== '0000')
    .map(([, hex = '', port = '']) => ({
      port: Number.parseInt(port, 16),
      protocol,
      address: address(hex, bigEndian),
    }));
}

/** /proc/net/route */
export function parseRoutes(table: string, bigEndian: boolean): KernelRoute[] {
  return linesOf(table).flatMap((line) => {
    const [device = '', destination = '', gateway = '', , , , metric, mask = ''] = wordsOf(line);
    if (![destination, gateway, mask].every((hex) => /^[0-9A-F]{8}$/i.test(hex))) return [];
    const prefix = Math.clz32(~addressBytes(mask, bigEndian).readUInt32BE());
    const cidr = `${address(destination, bigEndian)}/${prefix}`;
    return [{ cidr, device, gateway: address(gateway, bigEndian), metric: Number(metric) }];
  });
}

/** The host's own addresses, from /proc/net/fib_trie. */
export function parseOwnAddresses(trie: string): string[] {
  const own = [...trie.matchAll(/-- ([\d.]+)\n(?: +\/\d+ .*\n)*? +\/32 host LOCAL/g)].map(([, text = '']) => text);
  return sorted(own.filter((text) => !text.startsWith('127.')));
}

export function defaultRoute(routes: readonly KernelRoute[]): KernelRoute {
  const [way] = routes.filter(({ cidr }) => cidr === DEFAULT_ROUTE).sort((a, b) => a.metric - b.metric);
  return way ?? unknown('The host has no default route.');
}

/** The one address on the network of the default route. */
export function sourceAddress(routes: readonly KernelRoute[], own: readonly string[]): string {
  const way = defaultRoute(routes);
  const holds = ({ cidr }: Route, text: string): boolean => overlap(cidr, text);
  const links = routes.filter(({ cidr, gateway }) => gateway === '0.0.0.0' && cidr !== DEFAULT_ROUTE);
  const ownLinks = links.filter(({ device }) => device === way.device);
  const candidates = [
    own.filter((text) => ownLinks.some((link) => holds(link, text) && holds(link, way.gateway))),
    own.filter((text) => ownLinks.some((link) => holds(link, text))),
    // Some clouds give a lone /32, which has no route of its own.
    own.filter((text) => !links.some((link) => holds(link, text))),
  ].find((list) => list.length > 0);
  const [only, ...others] = candidates ?? [];
  if (only === undefined) return unknown(`${way.device} has no IPv4 address.`);
  return others.length === 0 ? only : unknown(`The default route may leave from any of ${candidates?.join(', ')}.`);
}

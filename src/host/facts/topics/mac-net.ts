import type { ListeningPort, Route } from '../../../model/facts.ts';
import { DEFAULT_ROUTE } from '../../../model/facts.ts';
import { throwUnknown } from '../draft.ts';
import { splitNonBlankLines, splitWords } from '../probe-answers.ts';

/** Parses the output of `netstat -an`, which puts a dot before the port: `tcp4 0 0 *.22 *.* LISTEN`. */
export function parseMacSockets(table: string): ListeningPort[] {
  return splitNonBlankLines(table).flatMap((line) => {
    const [, kind, family, host = '', port, state] =
      /^(tcp|udp)(\d+) +\d+ +\d+ +(\S+)\.(\d+) +\*\.\* *(\S*)/.exec(line) ?? [];
    if (port === undefined || (kind === 'tcp' && state !== 'LISTEN')) return [];
    const wildcard = family === '4' ? '0.0.0.0' : '::';
    return [{ port: Number(port), protocol: kind === 'tcp' ? 'tcp' : 'udp', address: host === '*' ? wildcard : host }];
  });
}

/** netstat omits trailing zeros, and also the prefix length if the octets imply it: `192.168.1`, `10.8/14`. */
function toCidr(destination: string): string | undefined {
  if (destination === 'default') return DEFAULT_ROUTE;
  const [, start, prefix] = /^(\d+(?:\.\d+){0,3})(?:\/(\d+))?$/.exec(destination) ?? [];
  const octets = start?.split('.');
  return octets && `${[...octets, '0', '0', '0'].slice(0, 4).join('.')}/${prefix ?? octets.length * 8}`;
}

/** Parses the output of `netstat -rn -f inet` in order, and skips the neighbour entries that ARP adds (flag W). */
export function parseMacRoutes(table: string): Route[] {
  const rows = splitNonBlankLines(table).map(splitWords);
  const deviceColumn = rows.find((row) => row.includes('Netif'))?.indexOf('Netif') ?? 3;
  return rows.flatMap((row) => {
    const [cidr, device] = [toCidr(row[0] ?? ''), row[deviceColumn]];
    return cidr === undefined || device === undefined || row[2]?.includes('W') ? [] : [{ cidr, device }];
  });
}

export function findMacSourceAddress(routes: readonly Route[], ifconfig: string): string {
  const { device } =
    routes.find(({ cidr }) => cidr === DEFAULT_ROUTE) ?? throwUnknown('The host has no default route.');
  const block = ifconfig.split(/\n(?=\S)/).find((text) => text.startsWith(`${device}:`));
  return /\binet ([\d.]+)/.exec(block ?? '')?.[1] ?? throwUnknown(`${device} has no IPv4 address.`);
}

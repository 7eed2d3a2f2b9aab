import type { Ipv6Facts, ListeningPort, Route } from '../../../model/facts.ts';
import { file, output } from '../../probe.ts';
import { catchUnknown } from '../draft.ts';
import { type ProbeAnswers, type Topic, toSortedUnique } from '../probe-answers.ts';
import { findMacSourceAddress, parseMacRoutes, parseMacSockets } from './mac-net.ts';
import { isMac, ONLY_ON_MAC, readUnameIfKnown, requireLinux } from './platform.ts';
import {
  findDefaultRoute,
  findSourceAddress,
  LISTENING_STATE,
  parseIpv6,
  parseLocalAddresses,
  parseRoutes,
  parseSockets,
} from './proc-net.ts';

const TCP = file('/proc/net/tcp', `:0000 ${LISTENING_STATE.tcp} `);
const SOCKET_TABLES = [
  ['tcp', TCP],
  ['tcp', file('/proc/net/tcp6', TCP.lines)],
  ['udp', file('/proc/net/udp', `:0000 ${LISTENING_STATE.udp} `)],
  ['udp', file('/proc/net/udp6', `:0000 ${LISTENING_STATE.udp} `)],
] as const;
const ROUTES = file('/proc/net/route');
const ADDRESSES = file('/proc/net/fib_trie');
const IPV6_ADDRESSES = file('/proc/net/if_inet6');
const IPV6_DEFAULT_ROUTES = file('/proc/net/ipv6_route', '^0+ 00 ');
const MAC_SOCKETS = output(['netstat', '-an'], ONLY_ON_MAC);
const MAC_ROUTES = output(['netstat', '-rn', '-f', 'inet'], ONLY_ON_MAC);
const MAC_ADDRESSES = output(['ifconfig'], ONLY_ON_MAC);

function isBigEndian(answers: ProbeAnswers): boolean {
  return /^(s390x?|ppc64|sparc64)$/.test(readUnameIfKnown(answers, 'machine') ?? '');
}

function sortUniqueBy<T>(items: readonly T[], getKey: (item: T) => string): T[] {
  const byKey = new Map(items.map((item) => [getKey(item).replace(/\d+/g, (digits) => digits.padStart(5, '0')), item]));
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

function listSockets(answers: ProbeAnswers): ListeningPort[] {
  if (isMac(answers)) return parseMacSockets(answers.requireText(MAC_SOCKETS));
  // Only this table is required, because a kernel without IPv6 has no IPv6 tables.
  answers.requireText(TCP);
  return SOCKET_TABLES.flatMap(([protocol, table]) =>
    parseSockets(answers.getText(table) ?? '', protocol, isBigEndian(answers)),
  );
}

function listRoutes(answers: ProbeAnswers): Route[] {
  if (isMac(answers)) return parseMacRoutes(answers.requireText(MAC_ROUTES));
  return parseRoutes(answers.requireText(ROUTES), isBigEndian(answers)).map(({ cidr, device }) => ({ cidr, device }));
}

function readSourceAddress(answers: ProbeAnswers): string {
  if (isMac(answers)) return findMacSourceAddress(listRoutes(answers), answers.requireText(MAC_ADDRESSES));
  return findSourceAddress(
    parseRoutes(answers.requireText(ROUTES), isBigEndian(answers)),
    parseLocalAddresses(answers.requireText(ADDRESSES)),
  );
}

function listAddresses(answers: ProbeAnswers): string[] {
  if (!isMac(answers)) return parseLocalAddresses(answers.requireText(ADDRESSES));
  return toSortedUnique(answers.requireText(MAC_ADDRESSES).match(/(?<=\binet )(?!127\.)[\d.]+/g) ?? []);
}

function readIpv6(answers: ProbeAnswers): Ipv6Facts {
  requireLinux(answers);
  // A kernel without IPv6 has neither table, but a copied tree may only lack them.
  answers.requireText(answers.isLive ? ROUTES : IPV6_ADDRESSES);
  return parseIpv6(answers.getText(IPV6_ADDRESSES) ?? '', answers.getText(IPV6_DEFAULT_ROUTES) ?? '');
}

export function readDefaultDevice(answers: ProbeAnswers): string {
  return findDefaultRoute(parseRoutes(answers.requireText(ROUTES), isBigEndian(answers))).device;
}

export const networkTopic: Topic<'network'> = {
  probes: [
    ...SOCKET_TABLES.map(([, table]) => table),
    ROUTES,
    ADDRESSES,
    IPV6_ADDRESSES,
    IPV6_DEFAULT_ROUTES,
    MAC_SOCKETS,
    MAC_ROUTES,
    MAC_ADDRESSES,
  ],
  interpret: (answers) => ({
    network: {
      address: catchUnknown(() => readSourceAddress(answers)),
      addresses: catchUnknown(() => listAddresses(answers)),
      listening: catchUnknown(() =>
        sortUniqueBy(listSockets(answers), (socket) => `${socket.port} ${socket.protocol} ${socket.address}`),
      ),
      routes: catchUnknown(() => sortUniqueBy(listRoutes(answers), ({ cidr, device }) => `${cidr} ${device}`)),
      ipv6: catchUnknown(() => readIpv6(answers)),
    },
  }),
};

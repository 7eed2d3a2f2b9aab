import type { ListeningPort, Route } from '../../../model/facts.ts';
import { file, output } from '../../probe.ts';
import { type Answers, sorted, type Topic } from '../answers.ts';
import { attempt } from '../draft.ts';
import { macSourceAddress, parseMacRoutes, parseMacSockets } from './mac-net.ts';
import { isMac, ON_A_MAC, unameIfKnown } from './platform.ts';
import {
  defaultRoute,
  LISTENING_STATE,
  parseOwnAddresses,
  parseRoutes,
  parseSockets,
  sourceAddress,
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
const MAC_SOCKETS = output(['netstat', '-an'], ON_A_MAC);
const MAC_ROUTES = output(['netstat', '-rn', '-f', 'inet'], ON_A_MAC);
const MAC_ADDRESSES = output(['ifconfig'], ON_A_MAC);

function isBigEndian(answers: Answers): boolean {
  return /^(s390x?|ppc64|sparc64)$/.test(unameIfKnown(answers, 'machine') ?? '');
}

function sortUniqueBy<T>(items: readonly T[], getKey: (item: T) => string): T[] {
  const byKey = new Map(items.map((item) => [getKey(item).replace(/\d+/g, (digits) => digits.padStart(5, '0')), item]));
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

function listSockets(answers: Answers): ListeningPort[] {
  if (isMac(answers)) return parseMacSockets(answers.need(MAC_SOCKETS));
  // Only this table is required, because a kernel without IPv6 has no IPv6 tables.
  answers.need(TCP);
  return SOCKET_TABLES.flatMap(([protocol, table]) =>
    parseSockets(answers.text(table) ?? '', protocol, isBigEndian(answers)),
  );
}

function listRoutes(answers: Answers): Route[] {
  if (isMac(answers)) return parseMacRoutes(answers.need(MAC_ROUTES));
  return parseRoutes(answers.need(ROUTES), isBigEndian(answers)).map(({ cidr, device }) => ({ cidr, device }));
}

function readSourceAddress(answers: Answers): string {
  if (isMac(answers)) return macSourceAddress(listRoutes(answers), answers.need(MAC_ADDRESSES));
  return sourceAddress(
    parseRoutes(answers.need(ROUTES), isBigEndian(answers)),
    parseOwnAddresses(answers.need(ADDRESSES)),
  );
}

function listAddresses(answers: Answers): string[] {
  if (!isMac(answers)) return parseOwnAddresses(answers.need(ADDRESSES));
  return sorted(answers.need(MAC_ADDRESSES).match(/(?<=\binet )(?!127\.)[\d.]+/g) ?? []);
}

export function defaultDevice(answers: Answers): string {
  return defaultRoute(parseRoutes(answers.need(ROUTES), isBigEndian(answers))).device;
}

export const network: Topic<'network'> = {
  probes: [...SOCKET_TABLES.map(([, table]) => table), ROUTES, ADDRESSES, MAC_SOCKETS, MAC_ROUTES, MAC_ADDRESSES],
  interpret: (answers) => ({
    network: {
      address: attempt(() => readSourceAddress(answers)),
      addresses: attempt(() => listAddresses(answers)),
      listening: attempt(() =>
        sortUniqueBy(listSockets(answers), (socket) => `${socket.port} ${socket.protocol} ${socket.address}`),
      ),
      routes: attempt(() => sortUniqueBy(listRoutes(answers), ({ cidr, device }) => `${cidr} ${device}`)),
    },
  }),
};

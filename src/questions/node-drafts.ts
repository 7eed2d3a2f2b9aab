import { isIP } from 'node:net';
import { parseDestination } from '../model/destination.ts';
import { LOCAL, type NodeSpec, type Role } from '../model/spec.ts';

/** A node on the nodes screen. A name or role that is left out follows from the hosts. */
export interface Entry extends Partial<NodeSpec> {
  /** Its name only holds the place, until a host comes. */
  isStandIn?: boolean;
  /** It cannot be probed, and the user goes on without. */
  isKept?: boolean;
}

/** What the nodes screen edits. It is kept among the answers, as JSON. */
export interface NodeDrafts {
  entries: Entry[];
  /** How many control planes are wanted. Left open, it is three as soon as there are three nodes. */
  planes?: number;
  /** The nodes that the screen opened with. */
  start: NodeSpec[];
}

const LONGEST_NAME = 58;
const FIRST: Entry = { name: 'control-plane-1', role: 'control-plane', isStandIn: true };

const planesAmong = (nodes: readonly Entry[]): number => nodes.filter(({ role }) => role === 'control-plane').length;

/** `saved` are the nodes of a spec on disk: their names stay. */
export function rosterOf(start: NodeSpec[], saved: readonly NodeSpec[]): NodeDrafts {
  const entries = start.map(
    (node): Entry => ({ ...node, isStandIn: node.host === undefined && !saved.some(({ name }) => name === node.name) }),
  );
  return { entries, start, planes: entries.length === 1 && entries[0]?.isStandIn ? undefined : planesAmong(start) };
}

function slug(text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return words.slice(0, LONGEST_NAME).replace(/^-|-$/g, '');
}

function shortName(hostname: string): string {
  const name = slug(isIP(hostname) === 0 ? (hostname.split('.')[0] ?? '') : hostname);
  // YAML would read a name such as 101 as a number.
  return isIP(hostname) !== 0 || !/^[a-z]/.test(name) ? slug(`node-${name}`) : name;
}

type HostnameOf = (host: string) => string | null | undefined;

/** A machine's own name is best, unless it says nothing: clones of one image share theirs. */
function namesOf(entries: readonly Entry[], hostnameOf: HostnameOf): string[] {
  const own = entries.map(({ host }) => shortName((host && hostnameOf(host)) || 'localhost'));
  const taken = new Set(entries.map(({ name }) => name));
  return entries.map(({ name, host = LOCAL }, index) => {
    if (name !== undefined) return name;
    const mine = own[index] ?? 'localhost';
    const isTelling = mine !== 'localhost' && own.indexOf(mine) === own.lastIndexOf(mine);
    const stem = isTelling ? mine : shortName(parseDestination(host).hostname);
    let free = stem;
    for (let number = 2; taken.has(free); number++) free = `${stem}-${number}`;
    taken.add(free);
    return free;
  });
}

function rolesOf({ entries, planes = entries.length < 3 ? 1 : 3 }: NodeDrafts): Role[] {
  let missing = planes - planesAmong(entries);
  return entries.map(({ role }) => role ?? (missing-- > 0 ? 'control-plane' : 'worker'));
}

export function nodesOn(roster: NodeDrafts, hostnameOf: HostnameOf): NodeSpec[] {
  const [names, roles] = [namesOf(roster.entries, hostnameOf), rolesOf(roster)];
  return roster.entries.map(({ host, address, os, config }, index) => ({
    name: names[index] ?? '',
    role: roles[index] ?? 'worker',
    ...Object.fromEntries(Object.entries({ host, address, os, config }).filter(([, value]) => value !== undefined)),
  }));
}

export function changed(roster: NodeDrafts, index: number, change: Entry): NodeDrafts {
  return { ...roster, entries: roster.entries.map((entry, at) => (at === index ? { ...entry, ...change } : entry)) };
}

/** What was assumed about the node's old machine does not hold for the new one. */
export function withHost(roster: NodeDrafts, index: number, host: string): NodeDrafts {
  const { isStandIn, name } = roster.entries[index] ?? {};
  return changed(roster, index, {
    host,
    name: isStandIn ? undefined : name,
    os: undefined,
    isStandIn: false,
    isKept: false,
  });
}

/** Each host goes to the first node that has none, or else becomes a new node. */
export function withHosts(roster: NodeDrafts, hosts: readonly string[]): NodeDrafts {
  let result = roster;
  for (const host of hosts) {
    const open = result.entries.findIndex((entry) => entry.host === undefined);
    result = open < 0 ? { ...result, entries: [...result.entries, { host }] } : withHost(result, open, host);
  }
  return result;
}

/** The other nodes keep the roles that they show. */
export function withRole(roster: NodeDrafts, index: number, role: Role): NodeDrafts {
  const roles = rolesOf(roster).with(index, role);
  const entries = roster.entries.map((entry, at) => ({ ...entry, role: roles[at] }));
  return { ...roster, entries, planes: planesAmong(entries) };
}

export function without(roster: NodeDrafts, index: number): NodeDrafts {
  const entries = roster.entries.toSpliced(index, 1);
  return { ...roster, entries: entries.length > 0 ? entries : [FIRST] };
}

/** The earlier answer; or, where other answers have since changed the nodes, the hosts that were typed for it. */
export function resumed(fresh: NodeDrafts, earlier: NodeDrafts): NodeDrafts {
  if (JSON.stringify(fresh.start) === JSON.stringify(earlier.start)) return earlier;
  const listed = new Set([...earlier.start, ...fresh.start].map(({ host }) => host));
  return withHosts(
    fresh,
    earlier.entries.flatMap(({ host }) => (host === undefined || listed.has(host) ? [] : host)),
  );
}

import { isIP } from 'node:net';
import { parseDestination } from '../model/destination.ts';
import { LOCAL, type NodeSpec, type Role } from '../model/spec.ts';
import { parseNodeHost, parseNodeName } from '../spec/fields.ts';

/** A node on the nodes screen. A missing name or role is derived from the hosts. */
export interface NodeDraft extends Partial<NodeSpec> {
  /** The name is a placeholder, and is replaced when the node gets a host. */
  hasPlaceholderName?: boolean;
  /** The host cannot be probed, and the user chose to keep the node and only generate its files. */
  isFilesOnly?: boolean;
}

/** The state that the nodes screen edits. It is kept as JSON among the wizard's answers. */
export interface NodeDrafts {
  entries: NodeDraft[];
  /** The number of control planes. If unset, it is one, or three once there are at least three nodes. */
  controlPlanes?: number;
  /** The nodes that the screen opened with. */
  initialNodes: NodeSpec[];
}

const MAX_NAME_LENGTH = 58;
const DEFAULT_NODE: NodeDraft = { name: 'control-plane-1', role: 'control-plane', hasPlaceholderName: true };

const countControlPlanes = (nodes: readonly NodeDraft[]): number =>
  nodes.filter(({ role }) => role === 'control-plane').length;

/** `saved` lists the nodes of a spec on disk, which keep their names. */
export function createNodeDrafts(initialNodes: NodeSpec[], saved: readonly NodeSpec[]): NodeDrafts {
  const entries = initialNodes.map(
    (node): NodeDraft => ({
      ...node,
      hasPlaceholderName: node.host === undefined && !saved.some(({ name }) => name === node.name),
    }),
  );
  return {
    entries,
    initialNodes,
    controlPlanes:
      entries.length === 1 && entries[0]?.hasPlaceholderName ? undefined : countControlPlanes(initialNodes),
  };
}

function toSlug(text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return words.slice(0, MAX_NAME_LENGTH).replace(/^-|-$/g, '');
}

function toNodeName(hostname: string): string {
  const name = toSlug(isIP(hostname) === 0 ? (hostname.split('.')[0] ?? '') : hostname);
  // YAML would read a name such as 101 as a number.
  return isIP(hostname) !== 0 || !/^[a-z]/.test(name) ? toSlug(`node-${name}`) : name;
}

type HostnameLookup = (host: string) => string | null | undefined;

/** Prefers a machine's hostname, unless it is `localhost` or is shared, as it is by clones of one image. */
function chooseNames(entries: readonly NodeDraft[], getHostname: HostnameLookup): string[] {
  const hostnames = entries.map(({ host }) => toNodeName((host && getHostname(host)) || 'localhost'));
  const taken = new Set(entries.map(({ name }) => name));
  return entries.map(({ name, host = LOCAL }, index) => {
    if (name !== undefined) return name;
    const hostname = hostnames[index] ?? 'localhost';
    const isDistinctive = hostname !== 'localhost' && hostnames.indexOf(hostname) === hostnames.lastIndexOf(hostname);
    const stem = isDistinctive ? hostname : toNodeName(parseDestination(host).hostname);
    let candidate = stem;
    for (let number = 2; taken.has(candidate); number++) candidate = `${stem}-${number}`;
    taken.add(candidate);
    return candidate;
  });
}

function chooseRoles({ entries, controlPlanes = entries.length < 3 ? 1 : 3 }: NodeDrafts): Role[] {
  let missing = controlPlanes - countControlPlanes(entries);
  return entries.map(({ role }) => role ?? (missing-- > 0 ? 'control-plane' : 'worker'));
}

export function toNodeSpecs(drafts: NodeDrafts, getHostname: HostnameLookup): NodeSpec[] {
  const [names, roles] = [chooseNames(drafts.entries, getHostname), chooseRoles(drafts)];
  return drafts.entries.map(({ host, address, os, labels, taints, config }, index) => ({
    name: names[index] ?? '',
    role: roles[index] ?? 'worker',
    ...Object.fromEntries(
      Object.entries({ host, address, os, labels, taints, config }).filter(([, value]) => value !== undefined),
    ),
  }));
}

export function updateNodeDraft(drafts: NodeDrafts, index: number, change: NodeDraft): NodeDrafts {
  return { ...drafts, entries: drafts.entries.map((entry, at) => (at === index ? { ...entry, ...change } : entry)) };
}

/** Clears the assumed OS, because it described the node's previous host. */
export function assignHost(drafts: NodeDrafts, index: number, host: string): NodeDrafts {
  const { hasPlaceholderName, name } = drafts.entries[index] ?? {};
  return updateNodeDraft(drafts, index, {
    host,
    name: hasPlaceholderName ? undefined : name,
    os: undefined,
    hasPlaceholderName: false,
    isFilesOnly: false,
  });
}

/** Assigns each host to the first node that has none, or else adds a node for it. */
export function addHosts(drafts: NodeDrafts, hosts: readonly string[]): NodeDrafts {
  let result = drafts;
  for (const host of hosts) {
    const freeIndex = result.entries.findIndex((entry) => entry.host === undefined);
    result =
      freeIndex < 0 ? { ...result, entries: [...result.entries, { host }] } : assignHost(result, freeIndex, host);
  }
  return result;
}

/** Pins the roles of the other nodes too, so that they do not change on the screen. */
export function assignRole(drafts: NodeDrafts, index: number, role: Role): NodeDrafts {
  const roles = chooseRoles(drafts).with(index, role);
  const entries = drafts.entries.map((entry, at) => ({ ...entry, role: roles[at] }));
  return { ...drafts, entries, controlPlanes: countControlPlanes(entries) };
}

export function removeNodeDraft(drafts: NodeDrafts, index: number): NodeDrafts {
  const entries = drafts.entries.toSpliced(index, 1);
  return { ...drafts, entries: entries.length > 0 ? entries : [DEFAULT_NODE] };
}

/**
 * Prepares the value of the nodes screen for keeping on disk, and checks one that was read from there. A node's `config`
 * may hold a secret, so it is left out. The drafts then differ from their spec, and `resumeNodeDrafts` starts from that.
 */
export function toStoredDrafts(value: string): string {
  const drafts: NodeDrafts = JSON.parse(value, (key, item) => (key === 'config' ? undefined : item));
  const isValid = [...drafts.entries, ...drafts.initialNodes].every(
    ({ host = LOCAL, name = 'unnamed' }) => 'value' in parseNodeHost(host) && 'value' in parseNodeName(name),
  );
  if (!isValid) throw new Error('A stored node has an invalid host or name.');
  return JSON.stringify(drafts);
}

/**
 * Returns the earlier drafts. If other answers have changed the nodes since then, it returns the fresh drafts with the
 * hosts that the user typed earlier.
 */
export function resumeNodeDrafts(fresh: NodeDrafts, earlier: NodeDrafts): NodeDrafts {
  if (JSON.stringify(fresh.initialNodes) === JSON.stringify(earlier.initialNodes)) return earlier;
  const initialHosts = new Set([...earlier.initialNodes, ...fresh.initialNodes].map(({ host }) => host));
  return addHosts(
    fresh,
    earlier.entries.flatMap(({ host }) => (host === undefined || initialHosts.has(host) ? [] : host)),
  );
}

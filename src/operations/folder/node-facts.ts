import { hostname } from 'node:os';
import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { listFactChanges } from '../../engine/folder/facts-changes.ts';
import { parseFacts } from '../../host/facts/facts-file.ts';
import { dropWorkstationFacts, isOfContainerHost } from '../../host/facts/private-facts.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCAL, type NodeSpec, type Spec } from '../../model/spec.ts';
import { isFailedRead, listUnreadFacts } from '../../model/unread-facts.ts';
import { getFactsFilePath } from '../../plan/plan.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { type Inputs, requireTypicalFacts } from './inputs.ts';

export interface NodeFacts {
  facts: Map<string, Facts>;
  recordedFacts: Map<string, Facts>;
  probedNow: Set<string>;
  workstation: Facts | undefined;
  findings: Finding[];
}

/** `generate` trusts stored facts, the wizard has just looked at the machines, and `apply` is about to change them. */
export type Purpose = 'generate' | 'ask' | 'apply';

export interface Live {
  machine: Facts | undefined;
  /** Of other machines, by their `host`. */
  probed: ReadonlyMap<string, Facts> | undefined;
  /** The nodes that `apply` has begun to change. */
  begun: readonly string[];
}

const SHOWN_CHANGES = 6;
const CHANGED_BY_APPLY = [
  'modules',
  'sysctls',
  'services',
  'cniPlugins',
  'iptables',
  'leftovers',
  'missingModules',
  'missingPrograms',
] as const;

const hasContainerNodes = ({ distro }: Spec): boolean => DISTROS[distro].provider === 'containers';

function isLocal(spec: Spec, { host }: NodeSpec): boolean {
  return host === LOCAL || (host === undefined && hasContainerNodes(spec));
}

function storedFacts({ source }: Inputs, spec: Spec, folder: string, node: NodeSpec): Facts | undefined {
  const file = join(folder, getFactsFilePath(node.name));
  const text = readTextFile(file);
  const facts = text === null ? undefined : parseFacts(text, file);
  if (facts !== undefined && isOfContainerHost(facts) && !hasContainerNodes(spec)) return undefined;
  if (facts === undefined || facts.assumedFrom !== undefined || isLocal(spec, node)) return facts;
  // The node was one machine when they were stored, and now it is another.
  const hasMoved = source?.spec.nodes?.some(
    ({ name, host }) => name === node.name && host !== undefined && host !== node.host,
  );
  return hasMoved || (node.host === undefined && facts.hostname === hostname()) ? undefined : facts;
}

/** Without probing: a node's own stored facts, its `os`, the command line's assumption, an earlier assumption. */
export function readKnownFacts(given: Inputs, spec: Spec, folder: string): Map<string, Facts> {
  const entries = listSpecNodes(spec).flatMap((node, index): [string, Facts][] => {
    const stored = storedFacts(given, spec, folder, node);
    const typical =
      node.os === undefined ? undefined : requireTypicalFacts(node.os, given.source?.place(['nodes', index, 'os']));
    const hadOs =
      node.os === undefined && given.source?.spec.nodes?.some(({ name, os }) => name === node.name && os !== undefined);
    // An earlier assumption stays as it was stored, so that a newer kubeusher gives the same files.
    const isStoredBest = stored !== undefined && (stored.assumedFrom === undefined || stored.assumedFrom === node.os);
    const facts = isStoredBest ? stored : (typical ?? given.assumed ?? (hadOs ? undefined : stored));
    return facts === undefined ? [] : [[node.name, facts]];
  });
  return new Map(entries);
}

/** This machine matters if it is a node, or runs the tools, and nothing is assumed in its place. */
export function wantsProbe(given: Inputs, spec: Spec, known: ReadonlyMap<string, Facts>): boolean {
  const local = listSpecNodes(spec).filter((node) => isLocal(spec, node));
  if (local.length > 0) return local.some(({ name }) => known.get(name)?.assumedFrom === undefined);
  const distro = DISTROS[spec.distro];
  return given.assumed === undefined && (distro.nodes.hasOwnSsh || distro.provider === 'existing');
}

function changeFinding(node: string, stored: Facts, live: Facts): Finding[] {
  // What was only unknown has not changed.
  const changes = listFactChanges(stored, live).filter(({ before }) => before !== null);
  if (changes.length === 0) return [];
  const text = (value: unknown): string =>
    value === null ? 'unknown' : Array.isArray(value) ? `[${value.join(', ')}]` : String(value);
  const lines = changes.map(({ path, before, now }) => `${path}: ${text(before)} → ${text(now)}`);
  const rest = lines.length > SHOWN_CHANGES ? [`and ${lines.length - SHOWN_CHANGES} more`] : [];
  return [
    {
      id: 'facts-changed',
      severity: 'warning',
      message: `This machine differs from the ${stored.assumedFrom === undefined ? 'stored' : 'assumed'} facts.`,
      fix: 'The plan follows what is there now.',
      host: node,
      evidence: [...lines.slice(0, SHOWN_CHANGES), ...rest].join('\n'),
    },
  ];
}

/**
 * `apply` itself changes these. As they were before it, they keep its steps and files in the plan, and each step looks
 * at the host for itself.
 */
function asBeforeApply(live: Facts, stored: Facts): Facts {
  const unread = listUnreadFacts(stored).map(({ path }) => path.split('.')[0]);
  // What could not be read then must not stay unknown, or its step would never be planned.
  const before = <Key extends keyof Facts>(key: Key): Facts[Key] => (unread.includes(key) ? live : stored)[key];
  const reasons = Object.entries(stored.unknown).filter(([, reason]) => !isFailedRead(reason));
  return {
    ...live,
    ...Object.fromEntries(CHANGED_BY_APPLY.map((key) => [key, before(key)])),
    selinux: { ...live.selinux, policyPackages: before('selinux').policyPackages },
    apparmor: { ...live.apparmor, parser: before('apparmor').parser },
    cgroups: { ...live.cgroups, controllers: before('cgroups').controllers },
    swapMiB: live.swapMiB || stored.swapMiB,
    unknown: { ...Object.fromEntries(reasons), ...live.unknown },
  };
}

/** kind's host gets a step only for what it lacks. So what it has lost since, as in a reboot, counts as it is now. */
function withLosses(facts: Facts, live: Facts): Facts {
  const lowered = Object.entries(live.sysctls).filter(
    ([key, value]) => key.startsWith('fs.inotify.') && value !== null && Number(value) < Number(facts.sysctls[key]),
  );
  return {
    ...facts,
    modules: { ...facts.modules, ...(live.modules.br_netfilter === false && { br_netfilter: false }) },
    sysctls: { ...facts.sysctls, ...Object.fromEntries(lowered) },
  };
}

/** Adds what has just been read: for nodes that have no facts, and unless generating in place of those that they have. */
export function withLiveFacts(
  spec: Spec,
  known: ReadonlyMap<string, Facts>,
  { machine, probed, begun }: Live,
  purpose: Purpose,
): NodeFacts {
  const [facts, recordedFacts, findings] = [new Map(known), new Map<string, Facts>(), [] as Finding[]];
  const probedNow = new Set<string>();
  const onlyRunsContainers = hasContainerNodes(spec);
  for (const node of listSpecNodes(spec)) {
    const { name, host = '' } = node;
    const [stored, read] = [known.get(name), isLocal(spec, node) ? machine : probed?.get(host)];
    const isOwn = stored !== undefined && stored.assumedFrom === undefined;
    const hasGaps = isOwn && listUnreadFacts(stored).length > 0;
    // In the wizard, `--os` stands in for this machine.
    const isKept = (purpose === 'generate' && !hasGaps) || (purpose === 'ask' && !isOwn && isLocal(spec, node));
    if (read === undefined || (stored !== undefined && isKept)) continue;
    const before = isOwn && begun.includes(name) ? asBeforeApply(read, stored) : read;
    const live = onlyRunsContainers ? withLosses(before, read) : before;
    const toStore = (some: Facts): Facts =>
      isLocal(spec, node) ? dropWorkstationFacts(some, spec.name ?? spec.distro, onlyRunsContainers) : some;
    const isUnchanged = isOwn && !hasGaps && listFactChanges(toStore(stored), toStore(live)).length === 0;
    facts.set(name, live);
    recordedFacts.set(name, isUnchanged ? stored : toStore(live));
    probedNow.add(name);
    if (stored !== undefined) findings.push(...changeFinding(name, stored, live));
  }
  const local = listSpecNodes(spec).filter((node) => isLocal(spec, node));
  const standIn = local.map(({ name }) => facts.get(name)).find((own) => own?.assumedFrom !== undefined);
  return { facts, recordedFacts, probedNow, workstation: standIn ?? machine, findings };
}

export function mapNodeFacts(known: NodeFacts, change: (facts: Facts) => Facts): NodeFacts {
  return {
    ...known,
    facts: new Map([...known.facts].map(([node, facts]) => [node, change(facts)])),
    workstation: known.workstation && change(known.workstation),
  };
}

import { hostname } from 'node:os';
import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { type FactChange, listFactChanges } from '../../engine/folder/facts-changes.ts';
import { parseFacts } from '../../host/facts/facts-file.ts';
import { dropWorkstationFacts, isContainerHostFacts } from '../../host/facts/private-facts.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCAL, type NodeSpec, type Spec } from '../../model/spec.ts';
import { isFailedRead, listUnreadFacts } from '../../model/unread-facts.ts';
import { getFactsFilePath } from '../../plan/plan.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { describesOtherMachines, type Inputs, requireTypicalFacts } from './inputs.ts';

export interface NodeFacts {
  facts: Map<string, Facts>;
  recordedFacts: Map<string, Facts>;
  probedNow: Set<string>;
  workstation: Facts | undefined;
  findings: Finding[];
}

/**
 * What a plan is for. `generate` trusts stored facts, the wizard has just probed the machines, and `apply` is about to
 * change them.
 */
export type PlanPurpose = 'generate' | 'ask' | 'apply';

export interface LiveFacts {
  workstation: Facts | undefined;
  /** The facts of other machines, keyed by their `host`. */
  probed: ReadonlyMap<string, Facts> | undefined;
  /** The nodes that `apply` has begun to change. */
  begunNodes: readonly string[];
}

const MAX_SHOWN_CHANGES = 6;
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

function readStoredFacts({ source }: Inputs, spec: Spec, folder: string, node: NodeSpec): Facts | undefined {
  const file = join(folder, getFactsFilePath(node.name));
  const text = readTextFile(file);
  const facts = text === null ? undefined : parseFacts(text, file);
  if (facts !== undefined && isContainerHostFacts(facts) && !hasContainerNodes(spec)) return undefined;
  if (facts === undefined || facts.assumedFrom !== undefined || isLocal(spec, node)) return facts;
  // Stored facts no longer apply if the node has moved to another machine since.
  const hasMoved = source?.spec.nodes?.some(
    ({ name, host }) => name === node.name && host !== undefined && host !== node.host,
  );
  return hasMoved || (node.host === undefined && facts.hostname === hostname()) ? undefined : facts;
}

/**
 * Returns the facts that are known without probing. In order of precedence, they come from a node's stored facts, its
 * `os`, `--facts` or `--os`, and an earlier assumption.
 */
export function readKnownFacts(inputs: Inputs, spec: Spec, folder: string): Map<string, Facts> {
  const entries = listSpecNodes(spec).flatMap((node, index): [string, Facts][] => {
    const stored = readStoredFacts(inputs, spec, folder, node);
    const typical =
      node.os === undefined ? undefined : requireTypicalFacts(node.os, inputs.source?.place(['nodes', index, 'os']));
    const hadOs =
      node.os === undefined &&
      inputs.source?.spec.nodes?.some(({ name, os }) => name === node.name && os !== undefined);
    // An earlier assumption is kept, with the user's edits and the version that its name stood for.
    const isStoredBest = stored !== undefined && (stored.assumedFrom === undefined || stored.assumedFrom === node.os);
    const assumed = isLocal(spec, node) || describesOtherMachines(inputs.assumed) ? inputs.assumed : undefined;
    const facts = isStoredBest ? stored : (typical ?? assumed ?? (hadOs ? undefined : stored));
    return facts === undefined ? [] : [[node.name, facts]];
  });
  return new Map(entries);
}

/** The workstation is probed if it is a node or runs the tools, unless its facts are assumed. */
export function needsWorkstationProbe(inputs: Inputs, spec: Spec, known: ReadonlyMap<string, Facts>): boolean {
  const local = listSpecNodes(spec).filter((node) => isLocal(spec, node));
  if (local.length > 0) return local.some(({ name }) => known.get(name)?.assumedFrom === undefined);
  const distro = DISTROS[spec.distro];
  return inputs.assumed === undefined && (distro.nodes.hasOwnSsh || distro.provider === 'existing');
}

/** Whether a node that is this machine has no facts yet. */
export function lacksLocalFacts(spec: Spec, known: ReadonlyMap<string, Facts>): boolean {
  return listSpecNodes(spec).some((node) => isLocal(spec, node) && !known.has(node.name));
}

function reportChangedFacts(node: string, stored: Facts, allChanges: FactChange[]): Finding[] {
  // A fact that was unknown before does not count as changed.
  const changes = allChanges.filter(({ before }) => before !== null);
  if (changes.length === 0) return [];
  const formatValue = (value: unknown): string =>
    value === null ? 'unknown' : Array.isArray(value) ? `[${value.join(', ')}]` : String(value);
  const lines = changes.map(({ path, before, now }) => `${path}: ${formatValue(before)} → ${formatValue(now)}`);
  const rest = lines.length > MAX_SHOWN_CHANGES ? [`and ${lines.length - MAX_SHOWN_CHANGES} more`] : [];
  return [
    {
      id: 'facts-changed',
      severity: 'warning',
      message: `This machine differs from the ${stored.assumedFrom === undefined ? 'stored' : 'assumed'} facts.`,
      fix: 'The plan uses the current facts.',
      host: node,
      evidence: [...lines.slice(0, MAX_SHOWN_CHANGES), ...rest].join('\n'),
    },
  ];
}

/**
 * Restores the facts that `apply` itself changes to their earlier values. That keeps the steps and files that change
 * them in the plan, and each step checks the host for itself.
 */
function restoreFactsBeforeApply(live: Facts, stored: Facts): Facts {
  const unread = listUnreadFacts(stored).map(({ path }) => path.split('.')[0]);
  // A fact that could not be read earlier takes its live value, or its step would never be planned.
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

/**
 * kind's host gets a step only for what it lacks, so a setting that it has lost since, as in a reboot, takes its live
 * value.
 */
function applyLostSettings(facts: Facts, live: Facts): Facts {
  const lowered = Object.entries(live.sysctls).filter(
    ([key, value]) => key.startsWith('fs.inotify.') && value !== null && Number(value) < Number(facts.sysctls[key]),
  );
  return {
    ...facts,
    modules: { ...facts.modules, ...(live.modules.br_netfilter === false && { br_netfilter: false }) },
    sysctls: { ...facts.sysctls, ...Object.fromEntries(lowered) },
  };
}

/**
 * Adds the facts that have just been probed. They replace a node's known facts, except that `generate` keeps those that
 * have no gaps.
 */
export function addLiveFacts(
  spec: Spec,
  known: ReadonlyMap<string, Facts>,
  { workstation, probed, begunNodes }: LiveFacts,
  purpose: PlanPurpose,
  isDualStack: boolean,
): NodeFacts {
  const [facts, recordedFacts, findings] = [new Map(known), new Map<string, Facts>(), [] as Finding[]];
  const probedNow = new Set<string>();
  const onlyRunsContainers = hasContainerNodes(spec);
  for (const node of listSpecNodes(spec)) {
    const { name, host = '' } = node;
    const [stored, justProbed] = [known.get(name), isLocal(spec, node) ? workstation : probed?.get(host)];
    const wasProbed = stored !== undefined && stored.assumedFrom === undefined;
    const hasGaps = wasProbed && listUnreadFacts(stored).length > 0;
    // In the wizard, `--os` overrides the workstation's real facts.
    const isKept = (purpose === 'generate' && !hasGaps) || (purpose === 'ask' && !wasProbed && isLocal(spec, node));
    if (justProbed === undefined || (stored !== undefined && isKept)) continue;
    const before = wasProbed && begunNodes.includes(name) ? restoreFactsBeforeApply(justProbed, stored) : justProbed;
    const live = onlyRunsContainers ? applyLostSettings(before, justProbed) : before;
    const toStore = (nodeFacts: Facts): Facts =>
      isLocal(spec, node) ? dropWorkstationFacts(nodeFacts, spec.name ?? spec.distro, onlyRunsContainers) : nodeFacts;
    const changes = stored === undefined ? [] : listFactChanges(toStore(stored), toStore(live), isDualStack);
    const isUnchanged = wasProbed && !hasGaps && changes.length === 0;
    facts.set(name, live);
    recordedFacts.set(name, isUnchanged ? stored : toStore(live));
    probedNow.add(name);
    if (stored !== undefined) findings.push(...reportChangedFacts(name, stored, changes));
  }
  const local = listSpecNodes(spec).filter((node) => isLocal(spec, node));
  const assumedLocalFacts = local
    .map(({ name }) => facts.get(name))
    .find((localFacts) => localFacts?.assumedFrom !== undefined);
  return { facts, recordedFacts, probedNow, workstation: assumedLocalFacts ?? workstation, findings };
}

export function mapNodeFacts(known: NodeFacts, change: (facts: Facts) => Facts): NodeFacts {
  return {
    ...known,
    facts: new Map([...known.facts].map(([node, facts]) => [node, change(facts)])),
    workstation: known.workstation && change(known.workstation),
  };
}

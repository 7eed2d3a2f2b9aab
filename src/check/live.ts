import { DISTROS } from '../distros/distros.ts';
import type { Host } from '../host/host.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { Step } from '../model/step.ts';
import { clockFindings } from './clock-findings.ts';
import { lookupsOf, nameFindings } from './name-findings.ts';
import { neededPaths } from './paths.ts';
import { portFindings, type Tried } from './port-findings.ts';
import { type Part, runTrial, type Witness } from './trial.ts';
import { judge, runsCluster, testedAddress } from './verdict.ts';

export interface LiveOptions {
  signal?: AbortSignal;
  /** Steps that are yet to run. A port that one of them will open is no error. */
  pending?: readonly Step[];
}

export interface LiveResult {
  findings: Finding[];
  paths: Tried[];
  /** The nodes whose clocks were read. */
  timed: string[];
}

/**
 * Finds what no fact shows: whether the ports pass between the nodes, their clocks agree and their names resolve.
 * `hosts` is by node name, and may lack some. It needs no root and changes nothing.
 */
export async function checkLive(
  cluster: Cluster,
  hosts: ReadonlyMap<string, Host>,
  { signal, pending = [] }: LiveOptions = {},
): Promise<LiveResult> {
  const distro = DISTROS[cluster.distro];
  if (distro.provider !== 'machines') return { findings: [], paths: [], timed: [] };
  const paths = neededPaths(cluster, distro);
  const testable = paths
    .map((path, id) => ({ ...path, id, address: testedAddress(path.to) ?? '' }))
    .filter(({ from, to, address }) => hosts.has(from.name) && hosts.has(to.name) && address !== '');
  const lookups = new Map(cluster.nodes.map((node) => [node.name, lookupsOf(cluster, distro, node)]));
  const parts = new Map<string, Part>();
  for (const node of cluster.nodes) {
    const host = hosts.get(node.name);
    if (host === undefined) continue;
    const inbound = runsCluster(node) ? [] : testable.filter(({ to }) => to === node);
    parts.set(node.name, {
      host,
      names: lookups.get(node.name)?.map(({ name }) => name) ?? [],
      listens: [...new Set(inbound.map(({ port }) => port))],
      targets: testable.filter(({ from }) => from === node),
    });
  }

  const isSettled = (said: ReadonlyMap<string, Witness>): boolean =>
    testable.every((path) => !judge(path, path.id, said).isOpen) &&
    [...said].every(
      ([node, { hasEnded, resolves }]) => hasEnded || parts.get(node)?.names.every((name) => resolves.has(name)),
    );
  const witnesses = await runTrial(parts, isSettled, signal);

  const tried = paths.map((path, id): Tried => {
    const { isOpen: _, ...verdict } = judge(path, id, witnesses);
    return { ...path, ...verdict };
  });
  const offsets = new Map([...witnesses].flatMap(([node, { offset }]) => (offset ? [[node, offset] as const] : [])));
  // A node that was not reached has a finding of its own.
  const amongReached = tried.filter(({ from, to }) => hosts.has(from.name) && hosts.has(to.name));
  const findings = [
    ...portFindings(cluster, amongReached, pending),
    ...clockFindings(offsets),
    ...[...witnesses].flatMap(([node, { resolves }]) => nameFindings(lookups.get(node) ?? [], resolves)),
  ];
  const softened = (finding: Finding): Finding =>
    finding.severity === 'error' && cluster.skip.includes(finding.id) ? { ...finding, severity: 'warning' } : finding;
  return { findings: findings.map(softened), paths: tried, timed: [...offsets.keys()] };
}

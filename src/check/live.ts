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
  /** The steps that have not run yet. A blocked port is not an error if one of them will open it. */
  pending?: readonly Step[];
}

export interface LiveResult {
  findings: Finding[];
  paths: Tried[];
  /** The nodes whose clocks were read. */
  timed: string[];
}

/**
 * Checks what the facts cannot show: that ports are open between the nodes, clocks agree, and names resolve.
 * `hosts` is keyed by node name, and may omit nodes. The checks need no root and change nothing.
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
  const tasks = new Map<string, Part>();
  for (const node of cluster.nodes) {
    const host = hosts.get(node.name);
    if (host === undefined) continue;
    const inbound = runsCluster(node) ? [] : testable.filter(({ to }) => to === node);
    tasks.set(node.name, {
      host,
      names: lookups.get(node.name)?.map(({ name }) => name) ?? [],
      listens: [...new Set(inbound.map(({ port }) => port))],
      targets: testable.filter(({ from }) => from === node),
    });
  }

  const isSettled = (reports: ReadonlyMap<string, Witness>): boolean =>
    testable.every((path) => !judge(path, path.id, reports).canChange) &&
    [...reports].every(
      ([node, { hasEnded, resolves }]) => hasEnded || tasks.get(node)?.names.every((name) => resolves.has(name)),
    );
  const reports = await runTrial(tasks, isSettled, signal);

  const results = paths.map((path, id): Tried => {
    const { canChange: _, ...result } = judge(path, id, reports);
    return { ...path, ...result };
  });
  const offsets = new Map([...reports].flatMap(([node, { offset }]) => (offset ? [[node, offset] as const] : [])));
  // An unreachable node is already reported by a separate finding.
  const reachedResults = results.filter(({ from, to }) => hosts.has(from.name) && hosts.has(to.name));
  const findings = [
    ...portFindings(cluster, reachedResults, pending),
    ...clockFindings(offsets),
    ...[...reports].flatMap(([node, { resolves }]) => nameFindings(lookups.get(node) ?? [], resolves)),
  ];
  const downgradeIfSkipped = (finding: Finding): Finding =>
    finding.severity === 'error' && cluster.skip.includes(finding.id) ? { ...finding, severity: 'warning' } : finding;
  return { findings: findings.map(downgradeIfSkipped), paths: results, timed: [...offsets.keys()] };
}

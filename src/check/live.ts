import { DISTROS } from '../distros/distros.ts';
import type { Host } from '../host/host.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { Step } from '../model/step.ts';
import { classifyPath, findTestAddress, runsCluster } from './classify-path.ts';
import { checkClocks } from './clock-findings.ts';
import { checkNameLookups, listNameLookups } from './name-findings.ts';
import { listRequiredPaths } from './paths.ts';
import { buildPortFindings, type TestedPath } from './port-findings.ts';
import { type NodeReport, type PortTestTask, runPortTest } from './port-test.ts';

export interface LiveOptions {
  signal?: AbortSignal;
  /** The steps that have not run yet. A blocked port is not an error if one of them will open it. */
  pending?: readonly Step[];
}

export interface LiveResult {
  findings: Finding[];
  paths: TestedPath[];
  /** The nodes whose clocks were read. */
  clocksRead: string[];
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
  if (distro.provider !== 'machines') return { findings: [], paths: [], clocksRead: [] };
  const paths = listRequiredPaths(cluster, distro);
  const testable = paths
    .map((path, id) => ({ ...path, id, address: findTestAddress(path.to) ?? '' }))
    .filter(({ from, to, address }) => hosts.has(from.name) && hosts.has(to.name) && address !== '');
  const lookups = new Map(cluster.nodes.map((node) => [node.name, listNameLookups(cluster, distro, node)]));
  const tasks = new Map<string, PortTestTask>();
  for (const node of cluster.nodes) {
    const host = hosts.get(node.name);
    if (host === undefined) continue;
    const inbound = runsCluster(node) ? [] : testable.filter(({ to }) => to === node);
    tasks.set(node.name, {
      host,
      names: lookups.get(node.name)?.map(({ name }) => name) ?? [],
      listenPorts: [...new Set(inbound.map(({ port }) => port))],
      targets: testable.filter(({ from }) => from === node),
    });
  }

  const isSettled = (reports: ReadonlyMap<string, NodeReport>): boolean =>
    testable.every((path) => !classifyPath(path, path.id, reports).canChange) &&
    [...reports].every(
      ([node, { hasEnded, resolves }]) => hasEnded || tasks.get(node)?.names.every((name) => resolves.has(name)),
    );
  const reports = await runPortTest(tasks, isSettled, signal);

  const results = paths.map((path, id): TestedPath => {
    const { canChange: _, ...result } = classifyPath(path, id, reports);
    return { ...path, ...result };
  });
  const offsets = new Map([...reports].flatMap(([node, { offset }]) => (offset ? [[node, offset] as const] : [])));
  // An unreachable node is already reported by a separate finding.
  const reachedResults = results.filter(({ from, to }) => hosts.has(from.name) && hosts.has(to.name));
  const findings = [
    ...buildPortFindings(cluster, reachedResults, pending),
    ...checkClocks(offsets),
    ...[...reports].flatMap(([node, { resolves }]) => checkNameLookups(lookups.get(node) ?? [], resolves)),
  ];
  const downgradeIfSkipped = (finding: Finding): Finding =>
    finding.severity === 'error' && cluster.skip.includes(finding.id) ? { ...finding, severity: 'warning' } : finding;
  return { findings: findings.map(downgradeIfSkipped), paths: results, clocksRead: [...offsets.keys()] };
}

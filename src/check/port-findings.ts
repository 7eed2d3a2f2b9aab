import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { Step } from '../model/step.ts';
import { portBlocked } from '../pitfalls/network/port-blocked.ts';
import { groupBy } from '../util/group-by.ts';
import { formatNodeNames } from '../util/node-names.ts';
import { joinWords } from '../util/text.ts';
import { findTestAddress, type PathResult } from './classify-path.ts';
import type { NetworkPath } from './paths.ts';

export const NOT_TESTED = 'port-not-tested';

export type TestedPath = NetworkPath & PathResult;
type UnconfirmedPath = Extract<TestedPath, { reason: string }>;

function listGroups<T>(items: readonly T[], getKey: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, getKey).values()];
}

function formatPorts(paths: readonly NetworkPath[]): string {
  const ports = [...new Set(paths.map(({ port }) => port))];
  return joinWords(ports.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)));
}

/** Groups the ports of a node that fail for the same reason and the same senders. */
function groupFailures(
  paths: readonly UnconfirmedPath[],
): { to: Node; reason: string; senders: Node[]; ports: string[] }[] {
  const byPort = listGroups(paths, ({ to, port, reason }) => `${to.name} ${port} ${reason}`);
  const bySenders = listGroups(
    byPort,
    (group) => `${group[0].to.name} ${group[0].reason} ${group.map(({ from }) => from.name)}`,
  );
  return bySenders.map((ports) => ({
    to: ports[0][0].to,
    reason: ports[0][0].reason,
    senders: ports[0].map(({ from }) => from),
    ports: ports.map(([{ port }]) => port),
  }));
}

function reportBlockedPorts(
  { installed }: Cluster,
  paths: readonly UnconfirmedPath[],
  steps: readonly Step[],
): Finding[] {
  const { id } = portBlocked;
  const hasFirewallStep = ({ name }: Node): boolean =>
    steps.some((step) => step.id === 'firewall' && step.node === name);
  const [fixable, unfixable] = [
    paths.filter(({ to }) => hasFirewallStep(to)),
    paths.filter(({ to }) => !hasFirewallStep(to)),
  ];
  // The text does not name the node, so that the findings of several nodes are printed as one.
  const fixedByApply = listGroups(fixable, ({ to }) => to.name).map((group): Finding => {
    const { to } = group[0];
    return {
      id,
      // On an installed cluster, the step may have run already without unblocking the port.
      severity: installed ? 'warning' : 'info',
      message: installed
        ? `The other nodes cannot reach ${formatPorts(group)} yet.`
        : `Added a step that opens ${formatPorts(group)}, which the other nodes cannot reach yet.`,
      fix: `apply allows this traffic in ${to.facts?.firewall} and then tests it again, because a cloud firewall may also block it.`,
      host: to.name,
    };
  });
  const failures = groupFailures(unfixable).map(
    ({ to, reason, senders, ports }): Finding => ({
      id,
      severity: 'error',
      message: `${joinWords(ports)} from ${formatNodeNames(senders)} to ${to.name} (${findTestAddress(to)}) ${ports.length > 1 ? 'are' : 'is'} blocked: ${reason}.`,
      fix: "Allow this traffic in the hosts' firewalls and in any firewall between them, such as a cloud security group. If the nodes share another network, set each node's address to its IP on that network.",
      host: to.name,
    }),
  );
  return [...failures, ...fixedByApply];
}

export function buildPortFindings(cluster: Cluster, paths: readonly TestedPath[], steps: readonly Step[]): Finding[] {
  const filterByState = (state: UnconfirmedPath['state']): UnconfirmedPath[] =>
    paths.filter((path): path is UnconfirmedPath => path.state === state);
  const untested = listGroups(filterByState('not-tested'), ({ to, reason }) => `${to.name} ${reason}`).map(
    (group): Finding => ({
      id: NOT_TESTED,
      severity: 'warning',
      message: `Could not test ${formatPorts(group)}, because ${group[0].reason}.`,
      fix: 'Verify manually that the other nodes can connect. To test every port, check needs perl or python3 on the hosts, and a root login for ports below 1024.',
      host: group[0].to.name,
    }),
  );
  return [...reportBlockedPorts(cluster, filterByState('blocked'), steps), ...untested];
}

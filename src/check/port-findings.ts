import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import type { Step } from '../model/step.ts';
import { portBlocked } from '../pitfalls/network/port-blocked.ts';
import { formatNodeNames } from '../util/node-names.ts';
import { joinWords } from '../util/text.ts';
import type { Path } from './paths.ts';
import { testedAddress, type Verdict } from './verdict.ts';

export const NOT_TESTED = 'port-not-tested';

export type Tried = Path & Verdict;
type Unproven = Extract<Tried, { reason: string }>;

function groups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const byKey = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const group = byKey.get(keyOf(item));
    if (group === undefined) byKey.set(keyOf(item), [item]);
    else group.push(item);
  }
  return [...byKey.values()];
}

function portsIn(paths: readonly Path[]): string {
  const ports = [...new Set(paths.map(({ port }) => port))];
  return joinWords(ports.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)));
}

/** One entry for the ports of a node that fail alike for the same senders. */
function gathered(paths: readonly Unproven[]): { to: Node; reason: string; senders: Node[]; ports: string[] }[] {
  const byPort = groups(paths, ({ to, port, reason }) => `${to.name} ${port} ${reason}`);
  const alike = groups(byPort, (same) => `${same[0].to.name} ${same[0].reason} ${same.map(({ from }) => from.name)}`);
  return alike.map((ports) => ({
    to: ports[0][0].to,
    reason: ports[0][0].reason,
    senders: ports[0].map(({ from }) => from),
    ports: ports.map(([{ port }]) => port),
  }));
}

function blockedFindings({ installed }: Cluster, paths: readonly Unproven[], steps: readonly Step[]): Finding[] {
  const { id } = portBlocked;
  const opens = ({ name }: Node): boolean => steps.some((step) => step.id === 'firewall' && step.node === name);
  const [later, lasting] = [paths.filter(({ to }) => opens(to)), paths.filter(({ to }) => !opens(to))];
  // Said alike for each node, so that it is printed once.
  const mended = groups(later, ({ to }) => to.name).map((own): Finding => {
    const { to } = own[0];
    return {
      id,
      // On a cluster that stands, the step may have run and not been enough.
      severity: installed ? 'warning' : 'info',
      message: `The other nodes do not yet reach ${portsIn(own)}.`,
      fix: `apply opens that in ${to.facts?.firewall}, and then tries again, since a cloud's rules may block it too.`,
      host: to.name,
    };
  });
  const failures = gathered(lasting).map(
    ({ to, reason, senders, ports }): Finding => ({
      id,
      severity: 'error',
      message: `${joinWords(ports)} from ${formatNodeNames(senders)} to ${to.name} (${testedAddress(to)}) ${ports.length > 1 ? 'are' : 'is'} blocked: ${reason}.`,
      fix: "Allow it in the hosts' own rules and in whatever lies between them, such as a cloud's security group. If the nodes share another network, set their address to that.",
      host: to.name,
    }),
  );
  return [...failures, ...mended];
}

export function portFindings(cluster: Cluster, paths: readonly Tried[], steps: readonly Step[]): Finding[] {
  const those = (state: Unproven['state']): Unproven[] =>
    paths.filter((path): path is Unproven => path.state === state);
  const untested = groups(those('not-tested'), ({ to, reason }) => `${to.name} ${reason}`).map(
    (own): Finding => ({
      id: NOT_TESTED,
      severity: 'warning',
      message: `Not tested: ${portsIn(own)}, since ${own[0].reason}.`,
      fix: 'Make sure yourself that the other nodes reach it. To try every port, check needs perl or python3 on the hosts, and below 1024 a login as root.',
      host: own[0].to.name,
    }),
  );
  return [...blockedFindings(cluster, those('blocked'), steps), ...untested];
}

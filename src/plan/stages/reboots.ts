import type { Cluster, Node } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { addressNodes, isOnlyNode, makeDrainStep, makeKubectlStep, makeUncordonStep } from './drain.ts';
import type { Restart } from './quorum.ts';
import { inPhase } from './stages.ts';
import type { Member } from './upgrade-stages.ts';

/** The steps around the reboot of a node of the running cluster. */
export interface RebootGuard {
  /** The cluster's only node is not drained. */
  drains: boolean;
  leave: Step[];
  comeBack: Step[];
}

const BY_HAND = 'If the cluster is down anyway, reboot the node yourself with sudo reboot.';

export function makeRebootStep(node: string): Step {
  return { id: 'reboot', title: 'Reboot', phase: 'host', node, holds: [], actions: [{ kind: 'reboot' }] };
}

function makeLeavingSteps(cluster: Cluster, members: readonly Node[], node: Node): Step[] {
  const drain = makeDrainStep(cluster, members, node);
  const others = addressNodes(
    cluster,
    members.filter((other) => other !== node),
  );
  const [own] = addressNodes(cluster, [node]).nodes;
  const gate: Step = {
    ...makeKubectlStep(cluster, `health ${node.name}`, `Check that the nodes other than ${node.name} are ready`),
    phase: 'host',
    result: [{ kind: 'ready-since-boot', ...others, unlessDown: own?.name }],
    waits: true,
    advice: `No other node is rebooted until that one is Ready. ${BY_HAND}`,
  };
  const marks = { as: 'rebooting', nodes: [node.name] } as const;
  return [
    ...(others.nodes.length === 0 ? [] : [gate]),
    { ...drain, phase: 'host', marks, advice: `${drain.advice ?? ''} ${BY_HAND}`.trim() },
  ];
}

function makeGuard(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Node[],
  { node, isMoving }: Member,
  { result }: Restart,
): RebootGuard {
  const common = { phase: 'host', waits: true, advice: 'No other node is rebooted until it is.' } as const;
  const services: Step = {
    ...common,
    id: 'services',
    title: 'Wait until its services run',
    node: node.name,
    holds: [],
    actions: [],
    result,
  };
  const ready: Step = {
    ...makeKubectlStep(cluster, `ready ${node.name}`, `Wait until ${node.name} is ready again`),
    ...common,
    result: [{ kind: 'ready-since-boot', ...addressNodes(cluster, [node]) }],
  };
  // A fresh clone has no kubeconfig yet, and a restart may renew its keys.
  const access = (): Step[] => inPhase(steps, 'access').map((step) => ({ ...step, advice: BY_HAND }));
  const marks = { as: 'rebooted', nodes: [node.name] } as const;
  // The only node is not drained, so it can be rebooted while its API server is down.
  const drains = !isOnlyNode(cluster, members);
  const leave = [...(drains ? access() : []), ...makeLeavingSteps(cluster, members, node)];
  const returned = [...(result.length === 0 ? [] : [services]), ...access(), ready];
  // A node in mid-upgrade has been drained, and stays so until the upgrade has seen it back.
  if (isMoving) return { drains, leave: leave.slice(0, -1), comeBack: returned };
  return {
    drains,
    leave,
    comeBack: [...returned, { ...makeUncordonStep(cluster, members, node), phase: 'host', marks }],
  };
}

/** For each node of the running cluster, by its name. */
export function planReboots(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Member[],
  restarts: ReadonlyMap<string, Restart>,
): Map<string, RebootGuard> {
  const nodes = members.map(({ node }) => node);
  return new Map(
    members.map((member) => {
      const { name } = member.node;
      return [name, makeGuard(cluster, steps, nodes, member, restarts.get(name) ?? { result: [] })];
    }),
  );
}

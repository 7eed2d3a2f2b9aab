import type { Cluster, Node } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { isOnlyNode, makeDrainStep, makeKubectlStep, makeUncordonStep, toClusterNodes } from './drain.ts';
import type { RestartGuard } from './quorum.ts';
import { filterByPhase } from './stages.ts';
import type { Member } from './upgrade-stages.ts';

/** The steps around the reboot of a node of the running cluster. */
export interface RebootGuard {
  /** False for a single-node cluster, which is not drained. */
  drains: boolean;
  beforeReboot: Step[];
  afterReboot: Step[];
}

const MANUAL_REBOOT_ADVICE = 'If the cluster is down anyway, reboot the node yourself with sudo reboot.';

export function makeRebootStep(node: string): Step {
  return { id: 'reboot', title: 'Reboot', phase: 'host', node, conditions: [], actions: [{ kind: 'reboot' }] };
}

function makeStepsBeforeReboot(cluster: Cluster, members: readonly Node[], node: Node): Step[] {
  const drain = makeDrainStep(cluster, members, node);
  const others = toClusterNodes(
    cluster,
    members.filter((other) => other !== node),
  );
  const [rebooting] = toClusterNodes(cluster, [node]).nodes;
  const healthCheck: Step = {
    ...makeKubectlStep(cluster, `health ${node.name}`, `Check that the nodes other than ${node.name} are ready`),
    phase: 'host',
    result: [{ kind: 'ready-since-boot', ...others, unlessDown: rebooting?.name }],
    waitsForResult: true,
    advice: `No other node is rebooted while a node is not Ready. ${MANUAL_REBOOT_ADVICE}`,
  };
  const marksNodes = { as: 'rebooting', nodes: [node.name] } as const;
  return [
    ...(others.nodes.length === 0 ? [] : [healthCheck]),
    { ...drain, phase: 'host', marksNodes, advice: `${drain.advice ?? ''} ${MANUAL_REBOOT_ADVICE}`.trim() },
  ];
}

function makeGuard(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Node[],
  { node, isUpgrading }: Member,
  { result }: RestartGuard,
): RebootGuard {
  const common = {
    phase: 'host',
    waitsForResult: true,
    advice: 'No other node is rebooted until this node is ready.',
  } as const;
  const services: Step = {
    ...common,
    id: 'services',
    title: "Wait until the node's services are running",
    node: node.name,
    conditions: [],
    actions: [],
    result,
  };
  const ready: Step = {
    ...makeKubectlStep(cluster, `ready ${node.name}`, `Wait until ${node.name} is ready again`),
    ...common,
    result: [{ kind: 'ready-since-boot', ...toClusterNodes(cluster, [node]) }],
  };
  // A fresh clone has no kubeconfig yet, and a restart may renew its keys.
  const copyAccessSteps = (): Step[] =>
    filterByPhase(steps, 'access').map((step) => ({ ...step, advice: MANUAL_REBOOT_ADVICE }));
  const marksNodes = { as: 'rebooted', nodes: [node.name] } as const;
  // The only node is not drained, so it can be rebooted while its API server is down.
  const drains = !isOnlyNode(cluster, members);
  const beforeReboot = [...(drains ? copyAccessSteps() : []), ...makeStepsBeforeReboot(cluster, members, node)];
  const recovery = [...(result.length === 0 ? [] : [services]), ...copyAccessSteps(), ready];
  // A node in the middle of an upgrade is already drained, and stays drained until the upgrade finds it Ready.
  if (isUpgrading) return { drains, beforeReboot: beforeReboot.slice(0, -1), afterReboot: recovery };
  return {
    drains,
    beforeReboot,
    afterReboot: [...recovery, { ...makeUncordonStep(cluster, members, node), phase: 'host', marksNodes }],
  };
}

/** Returns a guard for each node of the running cluster, keyed by node name. */
export function planReboots(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Member[],
  restarts: ReadonlyMap<string, RestartGuard>,
): Map<string, RebootGuard> {
  const nodes = members.map(({ node }) => node);
  return new Map(
    members.map((member) => {
      const { name } = member.node;
      return [name, makeGuard(cluster, steps, nodes, member, restarts.get(name) ?? { result: [] })];
    }),
  );
}

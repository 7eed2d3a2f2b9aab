import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, type Condition, type Step, succeeds } from '../../model/step.ts';

/** The conditions that keep a running cluster available while one of its nodes restarts. */
export interface RestartGuard {
  /** Met when the node may go down. */
  waitsFor?: Condition;
  /** Met when the node is back. */
  result: Condition[];
}

export function findStartStep(steps: readonly Step[], node: string): Step | undefined {
  return steps.findLast((step) => step.phase === 'start' && step.node === node);
}

function planRestartGuard(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Node[],
  node: Node,
): RestartGuard {
  const distro = DISTROS[cluster.distro];
  const result = [...(findStartStep(steps, node.name)?.conditions ?? [])];
  if (node.role === 'worker' || distro.nodes.getRootKubectl === undefined) return { result };
  const kubectl = [...distro.nodes.getRootKubectl(cluster, node), '--request-timeout=10s'];
  const getNodeName = (member: Node): string => distro.config.getNodeName?.(cluster, member) ?? member.name;
  const others = members.filter((member) => member !== node && member.role === 'control-plane').map(getNodeName);
  const command = asRoot(...kubectl, 'get', 'nodes', '--output', 'json');
  return {
    ...(others.length > 0 && { waitsFor: { kind: 'dispensable', command, name: getNodeName(node), others } }),
    result: [...result, succeeds([...kubectl, 'get', '--raw', '/readyz'], { root: true })],
  };
}

/** Returns a guard for each node of the running cluster, keyed by node name. */
export function planRestartGuards(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Node[],
): Map<string, RestartGuard> {
  return new Map(members.map((node) => [node.name, planRestartGuard(cluster, steps, members, node)]));
}

/** Makes a control plane wait until the others are healthy before it restarts with a changed config. */
export function protectQuorum(steps: readonly Step[], restarts: ReadonlyMap<string, RestartGuard>): Step[] {
  return steps.map((step) => {
    const waitsFor = step.node === null ? undefined : restarts.get(step.node)?.waitsFor;
    return waitsFor !== undefined && step === findStartStep(steps, step.node ?? '') ? { ...step, waitsFor } : step;
  });
}

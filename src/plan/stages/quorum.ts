import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, type Condition, type Step, succeeds } from '../../model/step.ts';

/** What keeps a running cluster alive while one of its nodes restarts. */
export interface Restart {
  /** It may go. */
  waitsFor?: Condition;
  /** It is back. */
  result: Condition[];
}

export function startStepOf(steps: readonly Step[], node: string): Step | undefined {
  return steps.findLast((step) => step.phase === 'start' && step.node === node);
}

function restartOf(cluster: Cluster, steps: readonly Step[], members: readonly Node[], node: Node): Restart {
  const distro = DISTROS[cluster.distro];
  const result = [...(startStepOf(steps, node.name)?.holds ?? [])];
  if (node.role === 'worker' || distro.nodes.getRootKubectl === undefined) return { result };
  const kubectl = [...distro.nodes.getRootKubectl(cluster, node), '--request-timeout=10s'];
  const nameOf = (one: Node): string => distro.config.getNodeName?.(cluster, one) ?? one.name;
  const others = members.filter((one) => one !== node && one.role === 'control-plane').map(nameOf);
  const command = asRoot(...kubectl, 'get', 'nodes', '--output', 'json');
  return {
    ...(others.length > 0 && { waitsFor: { kind: 'dispensable', command, name: nameOf(node), others } }),
    result: [...result, succeeds([...kubectl, 'get', '--raw', '/readyz'], { root: true })],
  };
}

/** For each node of the running cluster, by its name. */
export function restartsOf(cluster: Cluster, steps: readonly Step[], members: readonly Node[]): Map<string, Restart> {
  return new Map(members.map((node) => [node.name, restartOf(cluster, steps, members, node)]));
}

/** A control plane takes a changed config only while the others are well. */
export function keepingQuorum(steps: readonly Step[], restarts: ReadonlyMap<string, Restart>): Step[] {
  return steps.map((step) => {
    const waitsFor = step.node === null ? undefined : restarts.get(step.node)?.waitsFor;
    return waitsFor !== undefined && step === startStepOf(steps, step.node ?? '') ? { ...step, waitsFor } : step;
  });
}

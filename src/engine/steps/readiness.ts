import {
  type ContainerStatus,
  findCondition,
  isConditionTrue,
  listContainerStatuses,
  type StatusCondition,
} from '../../diagnose/cluster-objects.ts';
import type { UnreadyObject } from '../../diagnose/suspects.ts';
import { isMap } from '../../model/spec.ts';

/** Whether a condition is met, and the status that was observed. */
export interface ConditionResult {
  isMet: boolean;
  status: string;
  /** The workloads or pods that are not ready. */
  unready?: UnreadyObject[];
  /** Set if the condition is about a cluster's nodes, pods or workloads. It reaches that cluster. */
  kubectl?: readonly string[];
}

/** The fields of an API object that show whether it is ready. */
export interface ApiObject {
  kind?: string;
  metadata?: { name?: string; namespace?: string; generation?: number; uid?: string };
  spec?: { replicas?: number; podCIDR?: string; updateStrategy?: { type?: string } };
  status?: {
    phase?: string;
    addresses?: { address?: string }[];
    nodeInfo?: { kubeletVersion?: string };
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
    conditions?: StatusCondition[];
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    updatedReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberReady?: number;
  };
}

/** Parses the output of `kubectl get --output json`, which is a list, one object, or empty. */
export function parseApiObjects(json: string): ApiObject[] {
  try {
    const value: unknown = JSON.parse(json);
    if (!isMap(value)) return [];
    return Array.isArray(value.items) ? value.items : [value];
  } catch {
    return [];
  }
}

export function isReady(object: ApiObject): boolean {
  return isConditionTrue(object, 'Ready');
}

export function checkNodesReady(nodes: readonly ApiObject[], count: number): ConditionResult {
  const ready = nodes.filter(isReady).length;
  const waiting = nodes.find((node) => !isReady(node));
  const why = waiting && findCondition(waiting, 'Ready')?.message;
  // More nodes may have joined than this run set up, and the run does not wait for those.
  return { isMet: ready >= count, status: `nodes ${ready}/${Math.max(count, nodes.length)}${why ? `: ${why}` : ''}` };
}

export function checkNamedNodesReady(
  nodes: readonly ApiObject[],
  { names, version }: { names: readonly string[]; version?: string },
): ConditionResult {
  const problems = names.flatMap((name) => {
    const node = nodes.find(({ metadata }) => metadata?.name === name);
    if (node === undefined) return `${name} is not in the cluster`;
    if (!isReady(node))
      return [`${name} is not Ready`, findCondition(node, 'Ready')?.message].filter(Boolean).join(': ');
    const running = node.status?.nodeInfo?.kubeletVersion ?? '';
    return version === undefined || `${running.replace(/[+-].*/, '')}.`.startsWith(`${version}.`)
      ? []
      : `${name} still runs ${running}`;
  });
  return { isMet: problems.length === 0, status: problems.join('; ') };
}

/** Says what a pod is waiting for: its first container that is not ready, or else a node to be scheduled on. */
function describeWaitingPod(pod: ApiObject): string {
  const container = listContainerStatuses(pod).find(({ ready }) => !ready);
  const why =
    container === undefined
      ? [findCondition(pod, 'PodScheduled')?.message ?? 'not started']
      : [container.name, container.state?.waiting?.reason];
  return [pod.metadata?.name, ...why].filter(Boolean).join(': ');
}

export function checkPodsReady(pods: readonly ApiObject[], count: number): ConditionResult {
  const waiting = pods.filter((pod) => !isReady(pod));
  const status = [
    `pods ${pods.length - waiting.length}/${Math.max(count, pods.length)}`,
    ...waiting.map(describeWaitingPod),
  ].join(', ');
  return {
    isMet: waiting.length === 0 && pods.length >= count,
    status,
    unready: waiting.map(({ metadata: { name = '', namespace } = {} }) => ({ name, namespace })),
  };
}

interface ReplicaCount extends UnreadyObject {
  ready: number;
  wanted: number;
  /** Every pod was created from the newest template. */
  isCurrent: boolean;
  isDaemonSet?: boolean;
  problem?: string;
}

function countReplicas(object: ApiObject): ReplicaCount | undefined {
  const { kind, metadata, spec, status = {} } = object;
  const { name = '', namespace } = metadata ?? {};
  if (kind === 'Pod')
    return {
      name,
      namespace,
      ready: Number(isReady(object) || status.phase === 'Succeeded'),
      wanted: 1,
      isCurrent: true,
    };
  if (kind !== 'Deployment' && kind !== 'DaemonSet' && kind !== 'StatefulSet') return undefined;
  const [ready = 0, updated = 0, wanted = 0] =
    kind === 'DaemonSet'
      ? [status.numberReady, status.updatedNumberScheduled, status.desiredNumberScheduled]
      : [status.readyReplicas, status.updatedReplicas, spec?.replicas ?? 1];
  const isObserved = (status.observedGeneration ?? 0) >= (metadata?.generation ?? 1);
  // A Deployment's old pods count as ready until the last of them is gone.
  const isRolledOut =
    spec?.updateStrategy?.type === 'OnDelete' || (updated >= wanted && (status.replicas ?? 0) <= updated);
  const failure = findCondition(object, 'ReplicaFailure');
  return {
    name,
    namespace,
    ready,
    wanted,
    isCurrent: isObserved && isRolledOut,
    isDaemonSet: kind === 'DaemonSet',
    problem: failure?.status === 'True' ? failure.message : undefined,
  };
}

/**
 * Each of `expected` must be among `system` and have a pod, because a DaemonSet that matches no node is ready at 0/0.
 */
export function checkWorkloads(
  system: readonly ApiObject[],
  expected: readonly string[],
  userWorkloads: readonly ApiObject[] = [],
): ConditionResult {
  const countAll = (objects: readonly ApiObject[]): ReplicaCount[] => {
    const distinct = new Map(
      objects.map((object) => [`${object.kind} ${object.metadata?.namespace} ${object.metadata?.name}`, object]),
    );
    return [...distinct.values()].flatMap((object) => countReplicas(object) ?? []);
  };
  const [addons, counts] = [countAll(system), countAll([...system, ...userWorkloads])];
  const waiting = counts.filter(({ ready, wanted, isCurrent }) => ready < wanted || !isCurrent);
  const missing = expected.flatMap((part) => {
    const named = addons.filter(({ name }) => name.includes(part));
    if (named.length === 0) return { part, why: 'not created yet' };
    // An add-on's operator or default backend may have a pod while its DaemonSet has none.
    const daemonSets = named.filter(({ isDaemonSet }) => isDaemonSet);
    const hasPod = (daemonSets.length > 0 ? daemonSets : named).some(({ wanted }) => wanted > 0);
    return hasPod ? [] : { part, why: 'has no pod on any node' };
  });
  const isMet = missing.length === 0 && waiting.length === 0;
  const shown = (isMet ? counts : waiting).map(({ name, ready, wanted }) => `${name} ${ready}/${wanted}`);
  const problem = waiting.find((count) => count.problem !== undefined)?.problem;
  const status =
    [...shown, ...missing.map(({ part, why }) => `${part} ${why}`)].join(', ') + (problem ? `: ${problem}` : '');
  return { isMet, status, unready: [...waiting, ...missing.map(({ part }) => ({ name: part }))] };
}

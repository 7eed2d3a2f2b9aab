import {
  type ContainerStatus,
  isConditionTrue as conditionHolds,
  findCondition,
  listContainerStatuses,
  type StatusCondition,
} from '../../diagnose/cluster-objects.ts';
import { isMap } from '../../model/spec.ts';

/** Whether a state holds, and what was seen. */
export interface Verdict {
  holds: boolean;
  status: string;
  /** The names of the workloads that are not ready. */
  suspects?: string[];
}

/** The parts of an API object that tell whether it is ready. */
export interface ApiObject {
  kind?: string;
  metadata?: { name?: string; namespace?: string; generation?: number; uid?: string };
  spec?: { replicas?: number; podCIDR?: string; updateStrategy?: { type?: string } };
  status?: {
    phase?: string;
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

/** What `kubectl get --output json` printed: a list, one object, or nothing. */
export function objectsOf(json: string): ApiObject[] {
  try {
    const value: unknown = JSON.parse(json);
    if (!isMap(value)) return [];
    return Array.isArray(value.items) ? value.items : [value];
  } catch {
    return [];
  }
}

export function isReady(object: ApiObject): boolean {
  return conditionHolds(object, 'Ready');
}

export function nodesVerdict(nodes: readonly ApiObject[], count: number): Verdict {
  const ready = nodes.filter(isReady).length;
  const waiting = nodes.find((node) => !isReady(node));
  const why = waiting && findCondition(waiting, 'Ready')?.message;
  // More may have joined than this run set up; they are not its business.
  return { holds: ready >= count, status: `nodes ${ready}/${Math.max(count, nodes.length)}${why ? `: ${why}` : ''}` };
}

export function namedNodesVerdict(
  nodes: readonly ApiObject[],
  { names, version }: { names: readonly string[]; version?: string },
): Verdict {
  const troubles = names.flatMap((name) => {
    const node = nodes.find(({ metadata }) => metadata?.name === name);
    if (node === undefined) return `${name} is not in the cluster`;
    if (!isReady(node))
      return [`${name} is not Ready`, findCondition(node, 'Ready')?.message].filter(Boolean).join(': ');
    const running = node.status?.nodeInfo?.kubeletVersion ?? '';
    return version === undefined || `${running.replace(/[+-].*/, '')}.`.startsWith(`${version}.`)
      ? []
      : `${name} still runs ${running}`;
  });
  return { holds: troubles.length === 0, status: troubles.join('; ') };
}

/** What a pod is waiting for: its first container that is not done or ready, or a node. */
function holdUpOf(pod: ApiObject): string {
  const container = listContainerStatuses(pod).find(({ ready }) => !ready);
  const why =
    container === undefined
      ? [findCondition(pod, 'PodScheduled')?.message ?? 'not started']
      : [container.name, container.state?.waiting?.reason];
  return [pod.metadata?.name, ...why].filter(Boolean).join(': ');
}

export function podsVerdict(pods: readonly ApiObject[], count: number): Verdict {
  const waiting = pods.filter((pod) => !isReady(pod));
  const status = [
    `pods ${pods.length - waiting.length}/${Math.max(count, pods.length)}`,
    ...waiting.map(holdUpOf),
  ].join(', ');
  return {
    holds: waiting.length === 0 && pods.length >= count,
    status,
    suspects: waiting.map(({ metadata }) => metadata?.name ?? ''),
  };
}

interface Count {
  name: string;
  ready: number;
  wanted: number;
  /** Every pod is of the newest template. */
  isCurrent: boolean;
  isDaemonSet?: boolean;
  trouble?: string;
}

function countOf(object: ApiObject): Count | undefined {
  const { kind, metadata, spec, status = {} } = object;
  const name = metadata?.name ?? '';
  if (kind === 'Pod')
    return { name, ready: Number(isReady(object) || status.phase === 'Succeeded'), wanted: 1, isCurrent: true };
  if (kind !== 'Deployment' && kind !== 'DaemonSet' && kind !== 'StatefulSet') return undefined;
  const [ready = 0, updated = 0, wanted = 0] =
    kind === 'DaemonSet'
      ? [status.numberReady, status.updatedNumberScheduled, status.desiredNumberScheduled]
      : [status.readyReplicas, status.updatedReplicas, spec?.replicas ?? 1];
  const isSeen = (status.observedGeneration ?? 0) >= (metadata?.generation ?? 1);
  // A Deployment's old pods count as ready until the last of them is gone.
  const isRolledOut =
    spec?.updateStrategy?.type === 'OnDelete' || (updated >= wanted && (status.replicas ?? 0) <= updated);
  const failure = findCondition(object, 'ReplicaFailure');
  return {
    name,
    ready,
    wanted,
    isCurrent: isSeen && isRolledOut,
    isDaemonSet: kind === 'DaemonSet',
    trouble: failure?.status === 'True' ? failure.message : undefined,
  };
}

/** `expected` must be among `system`, and each needs a pod: a DaemonSet with no node to run on has all of its none. */
export function workloadsVerdict(
  system: readonly ApiObject[],
  expected: readonly string[],
  own: readonly ApiObject[] = [],
): Verdict {
  const countAll = (objects: readonly ApiObject[]): Count[] => {
    const distinct = new Map(
      objects.map((one) => [`${one.kind} ${one.metadata?.namespace} ${one.metadata?.name}`, one]),
    );
    return [...distinct.values()].flatMap((object) => countOf(object) ?? []);
  };
  const [addons, counts] = [countAll(system), countAll([...system, ...own])];
  const waiting = counts.filter(({ ready, wanted, isCurrent }) => ready < wanted || !isCurrent);
  const lacking = expected.flatMap((part) => {
    const named = addons.filter(({ name }) => name.includes(part));
    if (named.length === 0) return { part, why: 'not created yet' };
    // An add-on's operator or default backend may have a pod while its DaemonSet has none.
    const daemonSets = named.filter(({ isDaemonSet }) => isDaemonSet);
    const hasPod = (daemonSets.length > 0 ? daemonSets : named).some(({ wanted }) => wanted > 0);
    return hasPod ? [] : { part, why: 'has no pod on any node' };
  });
  const holds = lacking.length === 0 && waiting.length === 0;
  const shown = (holds ? counts : waiting).map(({ name, ready, wanted }) => `${name} ${ready}/${wanted}`);
  const trouble = waiting.find((count) => count.trouble !== undefined)?.trouble;
  const status =
    [...shown, ...lacking.map(({ part, why }) => `${part} ${why}`)].join(', ') + (trouble ? `: ${trouble}` : '');
  return { holds, status, suspects: [...waiting.map(({ name }) => name), ...lacking.map(({ part }) => part)] };
}

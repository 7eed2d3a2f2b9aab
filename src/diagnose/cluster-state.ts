import type { BundleSection } from './bundle.ts';
import {
  type ClusterEvent,
  type ClusterObject,
  findCondition,
  formatSubject,
  isConditionTrue,
  listContainerStatuses,
  type StatusCondition,
} from './cluster-objects.ts';

/** The state of a cluster's objects, written as log lines so that the pitfalls' patterns can match it. */
export interface ClusterState {
  sections: BundleSection[];
  unhealthyPods: ClusterObject[];
  /** The nodes that are Ready, and whose pods all are. */
  healthyNodes: Set<string>;
}

/** How far back logs and events are read for something that is healthy now. */
export const RECENT_MINUTES = 10;
const STUCK_TERMINATING_MS = 30_000;
const KNOWN_KINDS = ['Node', 'Pod', 'Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet', 'Job'];

const formatName = ({ kind, metadata }: ClusterObject): string => formatSubject(kind, metadata);
const joinParts = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(': ');

function listNodeProblems(node: ClusterObject): string[] {
  const isBad = ({ type = '', status }: StatusCondition): boolean =>
    type === 'Ready' ? status !== 'True' : status === 'True' && /Pressure$|^NetworkUnavailable$/.test(type);
  const missingReady: StatusCondition[] = findCondition(node, 'Ready') ? [] : [{ type: 'Ready', status: 'Unknown' }];
  return [...(node.status?.conditions ?? []), ...missingReady]
    .filter(isBad)
    .map(({ type, status, reason, message }) => `${formatName(node)} ${type}=${status} ${joinParts(reason, message)}`);
}

function listPodProblems(pod: ClusterObject, owner: ClusterObject | undefined, now: number): string[] {
  const { metadata, spec, status } = pod;
  const onNode = spec?.nodeName === undefined ? '' : ` on ${spec.nodeName}`;
  const deadline = metadata?.deletionTimestamp;
  if (deadline !== undefined)
    return now - Date.parse(deadline) > STUCK_TERMINATING_MS
      ? [`${formatName(pod)} is stuck terminating${onNode}: due at ${deadline}`]
      : [];
  // A controller does not delete its failed pods when it replaces them.
  const isReplaced =
    status?.phase === 'Failed' &&
    metadata?.ownerReferences !== undefined &&
    (owner?.kind !== 'Job' || isConditionTrue(owner, 'Complete'));
  if (isConditionTrue(pod, 'Ready') || status?.phase === 'Succeeded' || isReplaced) return [];
  const containers = listContainerStatuses(pod).filter(({ ready }) => !ready);
  const scheduling = findCondition(pod, 'PodScheduled');
  const state = containers.map(({ state }) => state?.waiting?.reason ?? state?.terminated?.reason).find(Boolean);
  const details = containers.flatMap(({ name, state, lastState }) => {
    const [waiting, terminated] = [state?.waiting, state?.terminated ?? lastState?.terminated];
    return [
      ...(waiting ? [`waiting ${joinParts(waiting.reason, waiting.message)}`] : []),
      ...(terminated
        ? [`terminated ${joinParts(`${terminated.reason} (exit ${terminated.exitCode})`, terminated.message)}`]
        : []),
    ].map((text) => `${formatName(pod)} container ${name} ${text}`);
  });
  const cause = joinParts(status?.reason ?? state ?? status?.phase, status?.message, scheduling?.message);
  return [`${formatName(pod)} is not ready${onNode}: ${cause}`, ...details];
}

function countPods(workload: ClusterObject): [actual: number, desired: number] {
  const { kind, metadata, spec, status = {} } = workload;
  if (kind === 'Job') {
    const isIdle =
      spec?.suspend ||
      spec?.parallelism === 0 ||
      isConditionTrue(workload, 'Complete') ||
      isConditionTrue(workload, 'Failed');
    return [(status.active ?? 0) + (status.succeeded ?? 0) + (status.failed ?? 0), isIdle ? 0 : 1];
  }
  if (kind !== 'DaemonSet') return [status.replicas ?? 0, spec?.replicas ?? 1];
  // An older DaemonSet controller writes no status at all while its pods are being rejected.
  const isUnobserved = (status.observedGeneration ?? 0) < (metadata?.generation ?? 1);
  return [status.currentNumberScheduled ?? 0, status.desiredNumberScheduled || Number(isUnobserved)];
}

function listWorkloadProblems(workload: ClusterObject, hasFailedCreate: boolean): string[] {
  const [actual, desired] = countPods(workload);
  const failure = isConditionTrue(workload, 'ReplicaFailure') ? findCondition(workload, 'ReplicaFailure') : undefined;
  // A StatefulSet waits for one pod before it creates the next.
  const lacksPods = actual < desired && (actual === 0 || hasFailedCreate);
  if (workload.metadata?.deletionTimestamp !== undefined || !(lacksPods || failure)) return [];
  return [`${formatName(workload)} lacks pods: ${joinParts(`${actual} of ${desired}`, failure?.message)}`];
}

/** Whether the pod has since passed the stage of its start-up that the event is about. */
function isOutdated({ reason }: ClusterEvent, pod: ClusterObject): boolean {
  if (reason === 'FailedScheduling') return pod.spec?.nodeName !== undefined;
  const isRunning = listContainerStatuses(pod).some(({ state }) => state?.running !== undefined);
  return isRunning && /^(FailedCreatePodSandBox|NetworkNotReady|FailedAttachVolume)$/.test(reason ?? '');
}

function formatEvent({ involvedObject: involved, reason, message, count, series }: ClusterEvent): string {
  return `Warning ${reason} (x${series?.count ?? count ?? 1}) ${formatSubject(involved?.kind, involved)}: ${message}`;
}

/** `events` are the Warning events. Events about an object that has recovered or was deleted are left out. */
export function describeClusterState(
  objects: readonly ClusterObject[],
  events: readonly ClusterEvent[],
  now: number,
): ClusterState {
  const byUid = new Map(objects.map((object) => [object.metadata?.uid, object]));
  const failedCreateUids = new Set(
    events.flatMap((event) => (event.reason === 'FailedCreate' ? [event.involvedObject?.uid] : [])),
  );
  const listProblems = (object: ClusterObject): string[] => {
    if (object.kind === 'Node') return listNodeProblems(object);
    if (object.kind !== 'Pod') return listWorkloadProblems(object, failedCreateUids.has(object.metadata?.uid));
    return listPodProblems(object, byUid.get(object.metadata?.ownerReferences?.[0]?.uid ?? ''), now);
  };
  const unhealthy = objects
    .map((object) => ({ object, lines: listProblems(object) }))
    .filter(({ lines }) => lines.length > 0);
  const bySubject = new Map(unhealthy.map((item) => [formatName(item.object), item]));
  const otherEvents: string[] = [];
  for (const event of events) {
    const involved = event.involvedObject;
    const { object, lines } = bySubject.get(formatSubject(involved?.kind, involved)) ?? {};
    // UIDs are compared because a StatefulSet's new pod has the name of the old one. In events about a node, the
    // kubelet puts the node's name in place of the UID.
    const isSameObject =
      involved?.kind === 'Node' || !involved?.uid?.includes('-') || involved.uid === object?.metadata?.uid;
    if (object !== undefined && isSameObject && !isOutdated(event, object)) lines?.push(formatEvent(event));
    const age = now - Date.parse(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? '');
    if (!KNOWN_KINDS.includes(involved?.kind ?? '') && age < RECENT_MINUTES * 60_000)
      otherEvents.push(formatEvent(event));
  }

  const nodes = objects.filter(({ kind }) => kind === 'Node');
  const unhealthyPods = unhealthy.map(({ object }) => object).filter(({ kind }) => kind === 'Pod');
  const isHealthy = (node: ClusterObject): boolean =>
    !bySubject.has(formatName(node)) && !unhealthyPods.some(({ spec }) => spec?.nodeName === node.metadata?.name);
  const versions = nodes.map(
    (node) =>
      `${formatName(node)} runs ${node.status?.nodeInfo?.kubeletVersion}, OS Image: ${node.status?.nodeInfo?.osImage}`,
  );
  return {
    sections: [
      { source: 'nodes', lines: versions },
      ...unhealthy.map(({ object, lines }) => ({ source: 'state and events', subject: formatName(object), lines })),
      { source: 'other recent events', isWell: true, lines: otherEvents },
    ],
    unhealthyPods,
    healthyNodes: new Set(nodes.filter(isHealthy).map(({ metadata }) => metadata?.name ?? '')),
  };
}

/** An item of `status.conditions`. */
export interface StatusCondition {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
}

interface ContainerState {
  waiting?: { reason?: string; message?: string };
  running?: object;
  terminated?: { reason?: string; message?: string; exitCode?: number };
}

export interface ContainerStatus {
  name?: string;
  ready?: boolean;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

/** The fields of a node, pod or workload that show whether it is healthy. */
export interface ClusterObject {
  kind?: string;
  metadata?: {
    name?: string;
    namespace?: string;
    uid?: string;
    generation?: number;
    deletionTimestamp?: string;
    ownerReferences?: { kind?: string; uid?: string }[];
  };
  spec?: { replicas?: number; nodeName?: string; suspend?: boolean; parallelism?: number };
  status?: {
    phase?: string;
    reason?: string;
    message?: string;
    conditions?: StatusCondition[];
    nodeInfo?: { kubeletVersion?: string; osImage?: string };
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    desiredNumberScheduled?: number;
    currentNumberScheduled?: number;
    active?: number;
    succeeded?: number;
    failed?: number;
  };
}

export interface ClusterEvent {
  involvedObject?: { kind?: string; name?: string; namespace?: string; uid?: string };
  reason?: string;
  message?: string;
  count?: number;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { count?: number; lastObservedTime?: string };
}

export function findCondition({ status }: ClusterObject, type: string): StatusCondition | undefined {
  return status?.conditions?.find((condition) => condition.type === type);
}

export function isConditionTrue(object: ClusterObject, type: string): boolean {
  return findCondition(object, type)?.status === 'True';
}

/** Formats an object as `Kind/name` or `Kind/namespace/name`. */
export function formatSubject(
  kind: string | undefined,
  { name, namespace }: { name?: string; namespace?: string } = {},
): string {
  return [kind, kind !== 'Node' && namespace, name].filter(Boolean).join('/');
}

export function isSystemPod({ kind, metadata }: ClusterObject): boolean {
  return kind === 'Pod' && /kube-|calico|tigera|cilium/.test(metadata?.namespace ?? '');
}

export function listContainerStatuses({ status }: ClusterObject): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

import type { Minor } from './types.ts';

export interface Successor {
  apiVersion: string;
  since: Minor;
}

export interface ApiRemoval {
  /** The first minor that no longer serves the kind in this API version. */
  removedIn: Minor;
  /** Newest first; empty if the kind itself is gone. */
  successors: readonly Successor[];
}

const RBAC = 'Role ClusterRole RoleBinding ClusterRoleBinding';
const FLOW = 'flowcontrol.apiserver.k8s.io';
const FLOW_KINDS = 'FlowSchema PriorityLevelConfiguration';
const ADMISSION_POLICIES = 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding';
const DEVICES = 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice';

/**
 * The old API versions, their kinds, the minor that removes them, and each successor with its first minor. A successor
 * without a group stays in the old group.
 */
export type RemovalRow = readonly [old: string, kinds: string, removedIn: Minor, successors: Record<string, Minor>];

/** From kubernetes.io's deprecation guide, and the tags and lifecycle files of kubernetes/api. */
export const API_REMOVALS: readonly RemovalRow[] = [
  ['admissionregistration.k8s.io/v1alpha1', 'InitializerConfiguration', 14, {}],
  ['extensions/v1beta1 apps/v1beta1 apps/v1beta2', 'Deployment DaemonSet StatefulSet ReplicaSet', 16, { 'apps/v1': 9 }],
  ['apps/v1beta1 apps/v1beta2', 'ControllerRevision', 16, { 'apps/v1': 9 }],
  ['extensions/v1beta1', 'NetworkPolicy', 16, { 'networking.k8s.io/v1': 8 }],
  ['extensions/v1beta1', 'PodSecurityPolicy', 16, { 'policy/v1beta1': 10 }],
  ['auditregistration.k8s.io/v1alpha1', 'AuditSink', 19, {}],
  ['settings.k8s.io/v1alpha1', 'PodPreset', 20, {}],
  ['batch/v2alpha1', 'CronJob', 21, { v1: 21, v1beta1: 8 }],
  ['extensions/v1beta1 networking.k8s.io/v1beta1', 'Ingress IngressClass', 22, { 'networking.k8s.io/v1': 19 }],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 22, { v1: 16 }],
  [
    'admissionregistration.k8s.io/v1beta1',
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    22,
    { v1: 16 },
  ],
  ['rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1', RBAC, 22, { v1: 8 }],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 22, { v1: 10 }],
  ['authentication.k8s.io/v1beta1', 'TokenReview', 22, { v1: 6 }],
  [
    'authorization.k8s.io/v1beta1',
    'SubjectAccessReview LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview',
    22,
    { v1: 6 },
  ],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 22, { v1: 19 }],
  ['coordination.k8s.io/v1beta1', 'Lease', 22, { v1: 14 }],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 22, { v1: 14 }],
  ['storage.k8s.io/v1beta1', 'StorageClass', 22, { v1: 6 }],
  ['storage.k8s.io/v1beta1', 'VolumeAttachment', 22, { v1: 13 }],
  ['storage.k8s.io/v1beta1', 'CSINode', 22, { v1: 17 }],
  ['storage.k8s.io/v1beta1', 'CSIDriver', 22, { v1: 19 }],
  ['scheduling.k8s.io/v1alpha1', 'PriorityClass', 23, { v1: 14 }],
  ['storage.k8s.io/v1alpha1', 'VolumeAttachment', 24, { v1: 13 }],
  ['storage.k8s.io/v1alpha1', 'CSIStorageCapacity', 24, { v1: 24 }],
  ['batch/v1beta1', 'CronJob', 25, { v1: 21 }],
  ['policy/v1beta1', 'PodDisruptionBudget', 25, { v1: 21 }],
  ['policy/v1beta1', 'PodSecurityPolicy', 25, {}],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', 25, { v1: 21 }],
  ['events.k8s.io/v1beta1', 'Event', 25, { v1: 19 }],
  ['node.k8s.io/v1beta1', 'RuntimeClass', 25, { v1: 20 }],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 25, { v2: 23, v2beta2: 12 }],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 26, { v2: 23 }],
  [`${FLOW}/v1beta1`, FLOW_KINDS, 26, { v1: 29, v1beta3: 26, v1beta2: 23 }],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 27, { v1: 24 }],
  [`${FLOW}/v1beta2`, FLOW_KINDS, 29, { v1: 29, v1beta3: 26 }],
  ['networking.k8s.io/v1alpha1', 'ClusterCIDR', 29, {}],
  [`${FLOW}/v1beta3`, FLOW_KINDS, 32, { v1: 29 }],
  ['admissionregistration.k8s.io/v1alpha1', ADMISSION_POLICIES, 32, { v1: 30 }],
  ['authentication.k8s.io/v1alpha1', 'SelfSubjectReview', 32, { v1: 28 }],
  ['authentication.k8s.io/v1beta1', 'SelfSubjectReview', 33, { v1: 28 }],
  ['admissionregistration.k8s.io/v1beta1', ADMISSION_POLICIES, 34, { v1: 30 }],
  ['networking.k8s.io/v1alpha1', 'IPAddress ServiceCIDR', 34, { v1: 33 }],
  ['storage.k8s.io/v1alpha1', 'VolumeAttributesClass', 35, { v1: 34 }],
  ['networking.k8s.io/v1beta1', 'IPAddress ServiceCIDR', 37, { v1: 33 }],
  ['storage.k8s.io/v1beta1', 'VolumeAttributesClass', 37, { v1: 34 }],
  ['resource.k8s.io/v1beta1', DEVICES, 38, { v1: 34 }],
  ['resource.k8s.io/v1beta2', DEVICES, 39, { v1: 34 }],
];

const KUBEADM = 'kubeadm.k8s.io';
const KUBEADM_KINDS =
  'ClusterConfiguration InitConfiguration JoinConfiguration ClusterStatus MasterConfiguration NodeConfiguration';
const SCHEDULER = 'kubescheduler.config.k8s.io';
const SCHEDULER_KIND = 'KubeSchedulerConfiguration';

/**
 * The removals for which a new `apiVersion` and the converters of objects are not enough: those of config files, and of
 * alpha APIs that were redesigned. From kubeadm's API reference, and the tags of kubernetes/api, kube-scheduler and
 * client-go.
 */
export const OTHER_API_REMOVALS: readonly RemovalRow[] = [
  [`${KUBEADM}/v1alpha1`, KUBEADM_KINDS, 12, { v1beta4: 31, v1beta3: 22, v1beta2: 15 }],
  [`${KUBEADM}/v1alpha2`, KUBEADM_KINDS, 13, { v1beta4: 31, v1beta3: 22, v1beta2: 15 }],
  [`${KUBEADM}/v1alpha3`, KUBEADM_KINDS, 14, { v1beta4: 31, v1beta3: 22, v1beta2: 15 }],
  [`${SCHEDULER}/v1alpha1 ${SCHEDULER}/v1alpha2`, SCHEDULER_KIND, 19, { v1: 25, v1beta2: 22, v1beta1: 19 }],
  ['discovery.k8s.io/v1alpha1', 'EndpointSlice', 21, { v1: 21 }],
  [`${FLOW}/v1alpha1`, FLOW_KINDS, 21, { v1: 29, v1beta3: 26, v1beta2: 23, v1beta1: 20 }],
  [`${KUBEADM}/v1beta1`, KUBEADM_KINDS, 22, { v1beta4: 31, v1beta3: 22, v1beta2: 15 }],
  [`${SCHEDULER}/v1beta1`, SCHEDULER_KIND, 23, { v1: 25, v1beta2: 22 }],
  ['audit.k8s.io/v1alpha1 audit.k8s.io/v1beta1', 'Policy', 24, { v1: 12 }],
  ['client.authentication.k8s.io/v1alpha1', 'ExecCredential', 24, { v1beta1: 11 }],
  ['node.k8s.io/v1alpha1', 'RuntimeClass', 24, { v1: 20 }],
  [`${KUBEADM}/v1beta2`, KUBEADM_KINDS, 27, { v1beta4: 31, v1beta3: 22 }],
  ['resource.k8s.io/v1alpha1', 'ResourceClass ResourceClaim ResourceClaimTemplate', 27, { v1: 34 }],
  [`${SCHEDULER}/v1beta2`, SCHEDULER_KIND, 28, { v1: 25 }],
  [`${SCHEDULER}/v1beta3`, SCHEDULER_KIND, 29, { v1: 25 }],
  ['resource.k8s.io/v1alpha2', 'ResourceClass ResourceClaim ResourceClaimTemplate ResourceSlice', 31, { v1: 34 }],
  ['resource.k8s.io/v1alpha3', DEVICES, 34, { v1: 34 }],
];

/** Indexes the rows by API version, and then by kind. */
export function indexRemovals(rows: readonly RemovalRow[]): Map<string, Map<string, ApiRemoval>> {
  const index = new Map<string, Map<string, ApiRemoval>>();
  for (const [versions, kinds, removedIn, next] of rows) {
    for (const old of versions.split(' ')) {
      const successors = Object.entries(next).map(([name, since]) => ({
        apiVersion: name.includes('/') ? name : old.replace(/[^/]+$/, name),
        since,
      }));
      const byKind = index.get(old) ?? new Map<string, ApiRemoval>();
      for (const kind of kinds.split(' ')) byKind.set(kind, { removedIn, successors });
      index.set(old, byKind);
    }
  }
  return index;
}

const REMOVALS = indexRemovals(API_REMOVALS);

/** `API_REMOVALS`, with one entry for each kind in each API version. */
export const OLD_TYPES: readonly { apiVersion: string; kind: string; removedIn: Minor }[] = API_REMOVALS.flatMap(
  ([versions, kinds, removedIn]) =>
    versions.split(' ').flatMap((apiVersion) => kinds.split(' ').map((kind) => ({ apiVersion, kind, removedIn }))),
);

/** Every API version from which some kind has been or will be removed. */
export const OLD_API_VERSIONS: readonly string[] = [...REMOVALS.keys()];

/**
 * Returns the removal if this minor no longer serves the kind in that API version. Without a kind, or for an unlisted
 * kind of `extensions` or `apps`, it returns one only if the whole API version is gone.
 */
export function findApiRemoval(apiVersion: string, kind: string | undefined, minor: Minor): ApiRemoval | undefined {
  const kinds = REMOVALS.get(apiVersion);
  if (kinds === undefined) return undefined;
  const kindRemoval = kinds.get(kind?.replace(/List$/, '') ?? '');
  // Other beta versions gain new kinds; these three never will.
  const hasFixedKinds = /^(extensions|apps)\//.test(apiVersion) || kind === undefined;
  const versionRemoval = hasFixedKinds
    ? { removedIn: Math.max(...[...kinds.values()].map(({ removedIn }) => removedIn)), successors: [] }
    : undefined;
  const removal = kindRemoval ?? versionRemoval;
  return removal !== undefined && removal.removedIn <= minor ? removal : undefined;
}

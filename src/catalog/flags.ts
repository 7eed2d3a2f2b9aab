import type { Minor } from './types.ts';

export const COMPONENTS = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubelet',
  'kube-proxy',
] as const;
export type Component = (typeof COMPONENTS)[number];

export interface RemovedFlag {
  removedIn: Minor;
  successor: { name: string; since: Minor } | undefined;
  /** With this value, the flag has the same effect as leaving it out. */
  noOpValue: string | undefined;
}

/**
 * Each minor is followed by the flags that it removed. From what the binaries of 1.17, 1.18, 1.20 to 1.25 and
 * 1.29 to 1.34 list and reject under `--help`. The minors between follow the component pages of kubernetes/website and
 * siderolabs/go-kubernetes `upgrade/checks.go`, which also gives 1.35 to 1.37, with skyhook-io/radar. 1.38's are not known.
 */
const FLAGS: Record<Component, string> = {
  'kube-apiserver': `
    17: azure-container-registry-config
    18: enable-inflight-quota-handler
    19: audit-dynamic-configuration basic-auth-file
    22: kubelet-https ssh-keyfile ssh-user
    24: address deserialization-cache-size enable-swagger-ui experimental-encryption-provider-config
      experimental-logging-sanitization insecure-bind-address insecure-port port target-ram-mb
    25: service-account-api-audiences
    26: add-dir-header alsologtostderr identity-lease-duration-seconds identity-lease-renew-interval-seconds
      log-backtrace-at log-dir log-file log-file-max-size logtostderr master-service-namespace one-output skip-headers
      skip-log-headers stderrthreshold
    31: cloud-provider-gce-l7lb-src-cidrs cloud-provider-gce-lb-src-cidrs
    33: cloud-config cloud-provider
  `,
  'kube-controller-manager': `
    17: azure-container-registry-config
    21: concurrent_rc_syncs
    22: horizontal-pod-autoscaler-use-rest-clients
    24: address deployment-controller-sync-period experimental-logging-sanitization port
    25: deleting-pods-burst deleting-pods-qps experimental-cluster-signing-duration register-retry-count
    26: add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    27: enable-taint-manager pod-eviction-timeout
    31: horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay
      volume-host-allow-local-loopback volume-host-cidr-denylist
    37: concurrent-service-syncs
  `,
  'kube-scheduler': `
    17: azure-container-registry-config
    22: algorithm-provider hard-pod-affinity-symmetric-weight scheduler-name
    23: policy-config-file policy-configmap policy-configmap-namespace use-legacy-policy-config
    24: address experimental-logging-sanitization port
    26: add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    28: lock-object-name lock-object-namespace
  `,
  kubelet: `
    15: allow-privileged cloud-provider-gce-lb-src-cidrs containerized docker-disable-shared-pid
      experimental-allowed-unsafe-sysctls experimental-qos-reserved google-json-key host-ipc-sources
      host-network-sources host-pid-sources init-config-dir
    19: bootstrap-checkpoint-path experimental-dockershim
    21: enable-cadvisor-json-endpoints
    22: chaos-chance redirect-container-streaming
    23: experimental-bootstrap-kubeconfig seccomp-profile-root
    24: cni-bin-dir cni-cache-dir cni-conf-dir docker docker-endpoint docker-env-metadata-whitelist docker-only
      docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key dynamic-config-dir
      experimental-check-node-capabilities-before-mount experimental-dockershim-root-directory
      experimental-logging-sanitization image-pull-progress-deadline network-plugin network-plugin-mtu
      non-masquerade-cidr really-crash-for-testing
    25: experimental-kernel-memcg-notification
    26: add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    27: container-runtime master-service-namespace
    30: azure-container-registry-config
    31: iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes
    34: cloud-config register-schedulable
    35: pod-infra-container-image
    37: application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace
      enable-load-reader event-storage-age-limit event-storage-event-limit global-housekeeping-interval
      log-cadvisor-usage machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host
      storage-driver-password storage-driver-secure storage-driver-table storage-driver-user
  `,
  'kube-proxy': `
    17: azure-container-registry-config
    21: cleanup-ipvs
    26: add-dir-header log-backtrace-at log-dir log-file log-file-max-size one-output skip-headers skip-log-headers
      udp-timeout
    31: proxy-port-range
  `,
};

/** `since` is the oldest minor that was seen to list the new name. */
const SUCCESSORS: Record<string, RemovedFlag['successor']> = {
  concurrent_rc_syncs: { name: 'concurrent-rc-syncs', since: 21 },
  'experimental-bootstrap-kubeconfig': { name: 'bootstrap-kubeconfig', since: 14 },
  'experimental-cluster-signing-duration': { name: 'cluster-signing-duration', since: 19 },
  'experimental-encryption-provider-config': { name: 'encryption-provider-config', since: 14 },
  'experimental-kernel-memcg-notification': { name: 'kernel-memcg-notification', since: 19 },
  'service-account-api-audiences': { name: 'api-audiences', since: 14 },
};

const NO_OP_VALUES: Record<string, string> = {
  'allow-privileged': 'true',
  'cloud-provider': 'external',
  'container-runtime': 'remote',
  'enable-taint-manager': 'true',
  'insecure-port': '0',
  'kubelet-https': 'true',
  logtostderr: 'true',
  'network-plugin': 'cni',
  port: '0',
};

/** From the list in kube-apiserver's `--help`, minor by minor; 1.37's as above. */
const ADMISSION_PLUGINS = `
  20: PodPreset
  21: DenyEscalatingExec DenyExecOnPrivileged
  25: PodSecurityPolicy
  30: SecurityContextDeny
  31: PersistentVolumeLabel
  37: PodGroupWorkloadExists
`;

/**
 * Group versions with no kind left, for `--runtime-config`: from the deprecation guide of kubernetes/website, and the
 * alpha ones from the API packages in kube-apiserver. A version that came back for other kinds is left out.
 */
const API_VERSIONS = `
  16: apps/v1beta1 apps/v1beta2
  19: auditregistration.k8s.io/v1alpha1
  20: settings.k8s.io/v1alpha1
  21: batch/v2alpha1 discovery.k8s.io/v1alpha1
  22: apiextensions.k8s.io/v1beta1 apiregistration.k8s.io/v1beta1 authorization.k8s.io/v1beta1 extensions/v1beta1
    rbac.authorization.k8s.io/v1alpha1 rbac.authorization.k8s.io/v1beta1
  25: autoscaling/v2beta1 batch/v1beta1 discovery.k8s.io/v1beta1 events.k8s.io/v1beta1 node.k8s.io/v1beta1
    policy/v1beta1
  26: autoscaling/v2beta2 flowcontrol.apiserver.k8s.io/v1beta1
  29: flowcontrol.apiserver.k8s.io/v1beta2
  31: resource.k8s.io/v1alpha2
  32: flowcontrol.apiserver.k8s.io/v1beta3
  38: resource.k8s.io/v1beta1
`;

const parsedTables = new Map<string, Map<string, Minor>>();

/**
 * Maps each word of a table to the minor that it is listed under, or to infinity under `kept`. The result is cached.
 */
export function parseMinorTable(table: string): ReadonlyMap<string, Minor> {
  const cached = parsedTables.get(table);
  if (cached !== undefined) return cached;
  const words = new Map<string, Minor>();
  let minor = 0;
  for (const word of table.trim().split(/\s+/)) {
    if (!word.endsWith(':')) words.set(word, minor);
    else minor = word === 'kept:' ? Number.POSITIVE_INFINITY : Number.parseInt(word, 10);
  }
  parsedTables.set(table, words);
  return words;
}

export function listRemovedFlags(component: Component): ReadonlyMap<string, Minor> {
  return parseMinorTable(FLAGS[component]);
}

export function findRemovedFlag(component: Component, name: string): RemovedFlag | undefined {
  const removedIn = listRemovedFlags(component).get(name);
  return removedIn === undefined
    ? undefined
    : { removedIn, successor: SUCCESSORS[name], noOpValue: NO_OP_VALUES[name] };
}

export function findAdmissionPluginRemoval(name: string): Minor | undefined {
  return parseMinorTable(ADMISSION_PLUGINS).get(name);
}

export function findApiVersionRemoval(groupVersion: string): Minor | undefined {
  return parseMinorTable(API_VERSIONS).get(groupVersion);
}

import type { Minor, RkeRelease } from './types.ts';

/**
 * Newest minor first. The first release of a minor is its default: a free one, and if possible one that the Terraform
 * provider supports. From rancher/rke `data/data.json` and release notes, and rancher/terraform-provider-rke `go.mod`.
 */
export const RKE_RELEASES: readonly RkeRelease[] = [
  { tag: 'v1.32.5-rancher1-1', rke: 'v1.8.4', provider: null },
  { tag: 'v1.32.13-rancher1-3', rke: 'v1.8.14', provider: null, paid: true },
  { tag: 'v1.31.5-rancher1-1', rke: 'v1.7.3', provider: '1.7.5' },
  { tag: 'v1.31.9-rancher1-1', rke: 'v1.8.4', provider: null },
  { tag: 'v1.31.14-rancher1-1', rke: 'v1.8.14', provider: null, paid: true },
  { tag: 'v1.30.9-rancher1-1', rke: 'v1.7.3', provider: '1.7.5' },
  { tag: 'v1.30.14-rancher1-1', rke: 'v1.8.14', provider: null },
  { tag: 'v1.30.13-rancher1-1', rke: 'v1.8.4', provider: null },
  { tag: 'v1.30.11-rancher1-1', rke: 'v1.6.9', provider: null },
  { tag: 'v1.29.13-rancher1-1', rke: 'v1.7.3', provider: '1.7.5' },
  { tag: 'v1.29.15-rancher1-1', rke: 'v1.6.9', provider: null },
  { tag: 'v1.28.15-rancher1-1', rke: 'v1.7.3', provider: '1.7.5' },
  { tag: 'v1.28.8-rancher1-1', rke: 'v1.5.8', provider: '1.5.1' },
  { tag: 'v1.27.16-rancher1-1', rke: 'v1.6.9', provider: '1.6.0' },
  { tag: 'v1.27.12-rancher1-1', rke: 'v1.5.8', provider: '1.5.1' },
  { tag: 'v1.26.15-rancher1-1', rke: 'v1.5.8', provider: '1.5.1' },
  { tag: 'v1.26.9-rancher1-1', rke: 'v1.4.11', provider: '1.4.3' },
  { tag: 'v1.25.16-rancher2-3', rke: 'v1.5.8', provider: '1.5.1' },
  { tag: 'v1.25.14-rancher1-1', rke: 'v1.4.11', provider: '1.4.3' },
  { tag: 'v1.24.17-rancher1-1', rke: 'v1.4.11', provider: '1.4.3' },
  { tag: 'v1.23.16-rancher2-3', rke: 'v1.4.11', provider: '1.4.3' },
  { tag: 'v1.22.4-rancher1-1', rke: 'v1.3.3', provider: '1.3.0' },
  { tag: 'v1.22.17-rancher1-2', rke: 'v1.3.24', provider: '1.4.3' },
  { tag: 'v1.21.7-rancher1-1', rke: 'v1.3.3', provider: '1.3.0' },
  { tag: 'v1.21.14-rancher1-1', rke: 'v1.3.24', provider: '1.4.3' },
  { tag: 'v1.21.4-rancher1-1', rke: 'v1.3.0', provider: '1.3.0' },
  { tag: 'v1.20.13-rancher1-1', rke: 'v1.3.3', provider: '1.3.0' },
  { tag: 'v1.20.8-rancher1-1', rke: 'v1.2.9', provider: '1.2.3' },
  { tag: 'v1.20.15-rancher2-2', rke: 'v1.3.24', provider: '1.4.3' },
  { tag: 'v1.20.15-rancher2-1', rke: 'v1.2.23', provider: '1.4.3' },
  { tag: 'v1.20.10-rancher1-2', rke: 'v1.3.0', provider: '1.3.0' },
  { tag: 'v1.20.9-rancher1-1', rke: 'v1.2.11', provider: '1.3.0' },
  { tag: 'v1.20.6-rancher1-1', rke: 'v1.2.8', provider: '1.2.3' },
  { tag: 'v1.19.16-rancher1-2', rke: 'v1.3.3', provider: '1.3.0' },
  { tag: 'v1.19.12-rancher1-1', rke: 'v1.2.9', provider: '1.2.3' },
  { tag: 'v1.19.16-rancher2-1', rke: 'v1.3.24', provider: '1.4.3' },
  { tag: 'v1.19.14-rancher1-2', rke: 'v1.3.0', provider: '1.3.0' },
  { tag: 'v1.19.13-rancher1-1', rke: 'v1.2.11', provider: '1.3.0' },
  { tag: 'v1.19.10-rancher1-1', rke: 'v1.2.8', provider: '1.2.3' },
  { tag: 'v1.18.20-rancher1-3', rke: 'v1.3.3', provider: '1.3.0' },
  { tag: 'v1.18.20-rancher1-2', rke: 'v1.2.9', provider: '1.2.3' },
  { tag: 'v1.18.18-rancher1-2', rke: 'v1.2.8', provider: '1.2.3' },
  { tag: 'v1.17.17-rancher2-3', rke: 'v1.2.9', provider: '1.2.3' },
  { tag: 'v1.17.17-rancher2-4', rke: 'v1.2.23', provider: '1.3.0' },
  { tag: 'v1.16.15-rancher1-4', rke: 'v1.1.19', provider: '1.2.3' },
  { tag: 'v1.15.12-rancher2-8', rke: 'v1.1.19', provider: '1.2.3' },
];

const DOCKER_TO_20 = ['1.13', '17.03', '17.06', '17.09', '18.06', '18.09', '19.03', '20.10'];

/**
 * The Docker versions (major.minor) that RKE accepts up to each minor, ascending. The list is built into the `rke`
 * binary, so a row applies only from the release that `since` names. Later releases may accept more.
 * From `data/data.json` of each `rke` in `RKE_RELEASES` up to v1.5.8, and kontainer-driver-metadata as of rke v1.6.3.
 */
export const RKE_DOCKER: readonly { to: Minor; since: string; versions: readonly string[] }[] = [
  { to: 22, since: 'v1.1.19', versions: DOCKER_TO_20 },
  { to: 26, since: 'v1.4.11', versions: [...DOCKER_TO_20, '23.0', '24.0'] },
  {
    to: 30,
    since: 'v1.6.3',
    versions: [...DOCKER_TO_20, '23.0', '24.0', '25.0', '26.0', '26.1', '27.0', '27.1', '27.2'],
  },
];

const SERVICES = ['etcd', 'kube-api', 'kube-controller', 'scheduler', 'kubelet', 'kubeproxy'];

/**
 * The keys of cluster.yml that only some `rke` binaries in `RKE_RELEASES` support, listed under the first that does.
 * From `RancherKubernetesEngineConfig` at each tag, without the keys for Cisco ACI and Windows.
 */
export const RKE_KEYS_SINCE: Readonly<Record<string, readonly string[]>> = {
  'v1.2.8': [
    'dns.nodelocal.node_local_dns_priority_class_name',
    'dns.options',
    'ingress.default_backend',
    'ingress.default_http_backend_priority_class_name',
    'ingress.nginx_ingress_controller_priority_class_name',
    'monitoring.metrics_server_priority_class_name',
    'rotate_encryption_key',
    'system_images.canal_controllers',
  ],
  'v1.2.23': ['system_images.ingress_webhook'],
  'v1.3.0': ['bastion_host.ignore_proxy_env_vars', 'enable_cri_dockerd', 'private_registries.ecr_credential_plugin'],
  'v1.3.3': ['cloud_provider.harvesterCloudProvider', 'ingress.default_ingress_class'],
  'v1.3.24': [
    'cloud_provider.azureCloudProvider.tags',
    'cloud_provider.useInstanceMetadataHostname',
    ...SERVICES.map((service) => `services.${service}.extra_args_array`),
  ],
  'v1.4.11': [
    'cloud_provider.azureCloudProvider.securityGroupResourceGroup',
    'services.kube-api.pod_security_configuration',
  ],
  'v1.6.9': ['cri_dockerd_stream_server_address', 'cri_dockerd_stream_server_port'],
};

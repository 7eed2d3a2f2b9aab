import { findTerraformProviderVersion } from '../../distros/rke/terraform.ts';
import type { Cluster } from '../../model/cluster.ts';
import { getListAt, getValueAt, isMap, type NativeConfig } from '../../model/spec.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const MAX_DRAIN_SECONDS = 10_800;

/** These keys have Kubernetes types that the provider cannot serialise again, and it has no argument for them. */
const EMPTIED_KEYS = ['extra_envs', 'extra_volumes', 'extra_volume_mounts'].map((key) => `ingress.${key}`);
const UNREADABLE_KEYS = ['network', 'ingress', 'monitoring', 'dns', 'dns.nodelocal'].map(
  (addon) => `${addon}.update_strategy.rollingUpdate`,
);

function hasItems(config: NativeConfig, key: string): boolean {
  const value = getValueAt(config, ...key.split('.'));
  return (isMap(value) || Array.isArray(value)) && Object.keys(value).length > 0;
}

/** rke adds the plugin for `pod_security_configuration` only to an admission config that it writes itself. */
function losesPodSecurityLevel(api: unknown): boolean {
  return (
    getValueAt(api, 'pod_security_configuration') === 'restricted' &&
    getValueAt(api, 'admission_configuration') !== undefined &&
    !getListAt(api, 'admission_configuration', 'plugins').some((plugin) => getValueAt(plugin, 'name') === 'PodSecurity')
  );
}

function describeDifferences(config: NativeConfig): string[] {
  const isSet = (key: string): boolean => hasItems(config, key);
  const timeout = Number(getValueAt(config, 'upgrade_strategy', 'node_drain_input', 'timeout') ?? 1);
  return [
    ...EMPTIED_KEYS.filter(isSet).map((key) => `empties each item of ${key}`),
    ...UNREADABLE_KEYS.filter(isSet).map((key) => `fails on ${key}`),
    ...(timeout < 1 || timeout > MAX_DRAIN_SECONDS
      ? [`takes only 1 to ${MAX_DRAIN_SECONDS} seconds as upgrade_strategy.node_drain_input.timeout`]
      : []),
    ...(getValueAt(config, 'restore', 'restore') === true
      ? ["restores etcd's snapshot at every update while restore.restore is true"]
      : []),
    ...(losesPodSecurityLevel(getValueAt(config, 'services', 'kube-api'))
      ? ['does not apply pod_security_configuration together with admission_configuration']
      : []),
  ];
}

function predictDifferences({ config, release }: Cluster): Prediction[] {
  const predictions = describeDifferences(config).map(
    (difference): Prediction => ({
      kind: 'risk',
      message: `main.tf does not build the cluster in cluster.yml, because RKE's Terraform provider ${difference}.`,
      fix: 'Use kubeusher apply or rke up. To use Terraform, remove that key.',
    }),
  );
  if (findTerraformProviderVersion(release) === undefined) {
    predictions.push({
      kind: 'risk',
      message: `No release of RKE's Terraform provider is known to have ${release.tag}, so main.tf may be refused.`,
      fix: 'kubeusher apply and rke up are not affected. To use Terraform, set kubernetes to a minor up to "1.31".',
    });
  }
  // This also reports the key in an edited cluster.yml, which main.tf was not generated for.
  if (getValueAt(config, 'services', 'kube-api', 'admission_configuration') !== undefined) {
    predictions.push({
      kind: 'prevented',
      message: "RKE's Terraform provider fails on admission_configuration.",
      resolution:
        "Made main.tf copy admission_configuration to each control plane as a file, because RKE's Terraform provider fails on that key.",
      fix: 'kubeusher apply and rke up are not affected.',
    });
  }
  return predictions;
}

export const rkeTerraformDiffers: Pitfall = {
  id: 'rke-terraform-differs',
  title: "RKE's Terraform provider does not support everything in cluster.yml",
  sources: [
    'https://github.com/rancher/terraform-provider-rke/blob/v1.7.5/rke/structure_rke_cluster.go',
    'https://github.com/rancher/terraform-provider-rke/blob/v1.7.5/rke/resource_rke_cluster.go',
  ],
  distros: ['rke'],
  predict: predictDifferences,
};

import { isIP } from 'node:net';
import keys from '../../catalog/keys/rke.json';
import { getConfigPath } from '../../distros/rancher/config.ts';
import type { NativeConfig } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, toNativeConfig } from '../common/job.ts';
import { filterKnownKeys, reportSecret } from '../common/known-keys.ts';
import { buildDropInFix } from '../rancher/config.ts';
import { type RkeNode, takeRkeSettings } from '../rke/spec-settings.ts';
import { appendToConfigList, RKE2_COMPONENT_NAMES, takeServices } from './services.ts';
import { S3_KEYS } from './snapshots.ts';

const NO_WORKLOADS = 'CriticalAddonsOnly=true:NoExecute';

/** What to do instead, for settings that RKE2's config.yaml has no key for. The first match is used. */
const ALTERNATIVES: readonly [RegExp, string][] = [
  [/ssh_|^bastion_host/, 'kubeusher uses your own ssh client, so set keys and jump hosts in ~/.ssh/config.'],
  [
    /^private_registries/,
    `Put registries and their credentials in ${getConfigPath('rke2', 'registries.yaml')} on every node.`,
  ],
  [/^cloud_provider/, "Put the provider's settings in a file on every node, and name it in cloud-provider-config."],
  [/^(network|ingress|dns|monitoring)/, "Set it in a HelmChartConfig for RKE2's chart, and list that under manifests."],
  [/pod_security/, 'Set podSecurity in the spec.'],
  [
    /extra_binds/,
    "RKE2's kubelet needs no mounts, and mounts for its other components accept only the options ro and rw.",
  ],
  [/^restore/, 'RKE2 cannot restore a snapshot of RKE. Back up the workloads, and restore them into the new cluster.'],
  [/^services\.etcd/, "If you need it, add etcd's flag to etcd-arg, or set datastore-endpoint for an external etcd."],
  [/^services/, "If you need it, add the component's flag under config, for example in kube-apiserver-arg."],
];

function findAlternative({ name }: ConfigEntry): string {
  return ALTERNATIVES.find(([pattern]) => pattern.test(name))?.[1] ?? 'Check that you do not need this setting.';
}

function buildSecretFix(secret: ConfigEntry): string {
  const [section, service, list] = secret.path.map(String);
  const component = section === 'services' ? RKE2_COMPONENT_NAMES.get(service ?? '') : undefined;
  const s3Key = secret.path.includes('s3backupconfig') ? S3_KEYS.get(secret.key) : undefined;
  if (s3Key !== undefined) return buildDropInFix('rke2', s3Key);
  if (component !== undefined && list?.startsWith('extra_args')) return buildDropInFix('rke2', `${component}-arg+`);
  if (component === undefined || list !== 'extra_env') return findAlternative(secret);
  return component === 'kubelet'
    ? 'On the node, set it in /etc/default/rke2-server or rke2-agent, readable only by root.'
    : buildDropInFix('rke2', `${component}-extra-env+`);
}

function takeTaint(taint: ConfigEntry): string[] {
  const key = taint.at('key').takeText();
  if (key === undefined) return [];
  const value = taint.at('value').takeText();
  return [`${key}${value === undefined ? '' : `=${value}`}:${taint.at('effect').takeText() ?? 'NoSchedule'}`];
}

function buildNodeConfig({ node, entry, roles, externalAddress }: RkeNode, hasWorkers: boolean): NativeConfig {
  const config: NativeConfig = {};
  if (externalAddress !== undefined)
    appendToConfigList(config, isIP(externalAddress) ? 'node-external-ip' : 'node-external-dns', [externalAddress]);
  const labels = entry.at('labels').remaining.map((label) => `${label.key}=${label.takeText() ?? ''}`);
  appendToConfigList(config, 'node-label', labels);
  appendToConfigList(config, 'node-taint', entry.at('taints').remaining.flatMap(takeTaint));
  if (node.role === 'worker') return config;
  // RKE2's servers run workloads unless they are tainted.
  if (hasWorkers && !roles.includes('worker')) appendToConfigList(config, 'node-taint', [NO_WORKLOADS]);
  const disabled = [
    ...(roles.includes('controlplane') ? [] : ['apiserver', 'controller-manager', 'scheduler']),
    ...(roles.includes('etcd') ? [] : ['etcd']),
  ];
  return { ...config, ...Object.fromEntries(disabled.map((component) => [`disable-${component}`, true])) };
}

function takeNodes(job: ImportJob, nodes: readonly RkeNode[]): void {
  const hasWorkers = nodes.some(({ roles }) => roles.includes('worker'));
  for (const item of nodes) {
    item.node.config = toNativeConfig(buildNodeConfig(item, hasWorkers));
    const hasReservedLabel = [item.node.config?.['node-label'] ?? []]
      .flat()
      .join()
      .includes('node-role.kubernetes.io/');
    const fix = 'Remove it from node-label, and set it with kubectl label.';
    if (hasReservedLabel)
      job.reportDifference(
        item.entry,
        `The kubelet of ${item.node.name} would refuse to start with a node-role label.`,
        fix,
      );
  }
  // The first server starts etcd, and kubectl runs on it.
  const rank = ({ roles }: RkeNode): number =>
    2 * Number(roles.includes('etcd')) + Number(roles.includes('controlplane'));
  const sorted = nodes.toSorted((a, b) => rank(b) - rank(a));
  const [first] = sorted;
  if (first === undefined) return;
  job.spec.nodes = sorted.map(({ node }) => node);
  if (!first.roles.includes('etcd') || !first.roles.includes('controlplane')) {
    const message = `No node has both the etcd and controlplane roles, but apply expects both on the first node, ${first.node.name}.`;
    job.reportDifference(first.roleEntry, message, 'Remove the disable-* keys from the config of that node.');
  }
}

function takeBundledComponents(job: ImportJob, config: NativeConfig): void {
  const { root } = job;
  const charts = [
    [root.at('dns', 'provider'), 'coredns'],
    [root.at('monitoring', 'provider'), 'metrics-server'],
  ] as const;
  for (const [provider, chart] of charts) {
    if (provider.text === 'none') appendToConfigList(config, 'disable', [`rke2-${chart}`]);
    if (provider.text === 'none' || provider.text === chart) provider.take();
  }
  if (root.at('authorization', 'mode').text === 'rbac') root.at('authorization', 'mode').take();
  if (root.at('network', 'plugin').take() === 'none') appendToConfigList(config, 'disable', ['rke2-canal']);
  config['cloud-provider-name'] = root.at('cloud_provider', 'name').take();
  const registry = root.at('private_registries').remaining.find((item) => item.at('is_default').scalar === true);
  config['system-default-registry'] = registry?.at('url').take();
  registry?.at('is_default').take();
}

/** Reports each remaining key. A map of scalars gets one finding for all its keys. */
function reportRemainingKeys(job: ImportJob, entry: ConfigEntry): void {
  if (entry.value === undefined) return;
  const isFlat = entry.path.length > 0 && entry.remaining.every(({ shape }) => shape === 'scalar');
  if (!isFlat) {
    for (const child of entry.remaining) reportRemainingKeys(job, child);
    return;
  }
  const names = entry.shape === 'map' ? entry.remaining.map(({ name }) => name.slice(entry.name.length + 1)) : [];
  const [only] = names.length === 1 ? entry.remaining : [];
  const subject = only?.name ?? (names.length === 0 ? entry.name : `${entry.name} (${names.join(', ')})`);
  const message = `${subject} has no equivalent in RKE2's config.yaml.`;
  job.report('warning', 'import-no-equivalent', only ?? entry, message, findAlternative(only ?? entry));
}

/** Builds the spec of a new RKE2 cluster from the settings of an RKE cluster. */
export function importRkeAsRke2(job: ImportJob): void {
  for (const secret of filterKnownKeys(job, keys, 'RKE')) reportSecret(job, secret, buildSecretFix(secret));
  const config: NativeConfig = {};
  takeNodes(job, takeRkeSettings(job));
  takeServices(job, config);
  takeBundledComponents(job, config);
  job.spec.config = toNativeConfig(config);
  reportRemainingKeys(job, job.root);
  const message = 'Converted the settings to a spec for a new RKE2 cluster. A running RKE cluster is not migrated.';
  job.reportNote(job.root, message, 'Use other machines, or back up the workloads and run rke remove first.');
}

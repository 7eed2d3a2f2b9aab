// Stands in for how rancher/terraform-provider-rke reads its arguments, because the provider cannot be downloaded here.
// It follows, at each tag, the provider's rke/schema_rke_cluster.go, schema_rke_cluster_node.go, structure_rke_cluster.go
// (expandRKECluster, patchRKEClusterYaml), structure_rke_cluster_node.go and resource_rke_cluster.go (getRKEClusterConfig),
// and in the rancher/rke of its go.mod, cluster/cluster.go (ParseConfig), cluster/defaults.go and data/data.json.
import { parse } from 'yaml';
import { isAtLeast, parseMinor } from '../../src/catalog/versions.ts';

/**
 * Without `default`, the last of `newest` is the default. The data of 1.7.5 was not available, so it has that of rke
 * v1.7.3.
 */
const PROVIDERS = {
  '1.2.3': {
    rke: 'v1.2.9',
    newest:
      '1.15.12-rancher2-8 1.16.15-rancher1-4 1.17.17-rancher2-3 1.18.20-rancher1-2 1.19.12-rancher1-1 1.20.8-rancher1-1',
  },
  '1.3.0': {
    rke: 'v1.3.3',
    default: 'v1.21.7-rancher1-1',
    newest:
      '1.17.17-rancher2-4 1.18.20-rancher1-3 1.19.16-rancher1-2 1.20.13-rancher1-1 1.21.7-rancher1-1 1.22.4-rancher1-1',
  },
  '1.4.3': {
    rke: 'v1.4.11',
    newest:
      '1.19.16-rancher2-1 1.20.15-rancher2-2 1.21.14-rancher1-1 1.22.17-rancher1-2 1.23.16-rancher2-3 1.24.17-rancher1-1 1.25.14-rancher1-1 1.26.9-rancher1-1',
  },
  '1.5.1': { rke: 'v1.5.14', newest: '1.25.16-rancher2-3 1.26.15-rancher1-1 1.27.16-rancher1-1 1.28.14-rancher1-1' },
  '1.6.0': { rke: 'v1.6.3', newest: '1.29.9-rancher1-1 1.30.5-rancher1-1' },
  '1.7.5': { rke: 'v1.7.5', newest: '1.28.15-rancher1-1 1.29.13-rancher1-1 1.30.9-rancher1-1 1.31.5-rancher1-1' },
};

/** rke's data keeps every earlier release. */
function knowsRelease(provider: string, tag: string) {
  return Object.entries(PROVIDERS)
    .filter(([version]) => isAtLeast(provider, version))
    .flatMap(([, { newest }]) => newest.split(' '))
    .some((known) => parseMinor(known) === parseMinor(tag) && isAtLeast(known, tag));
}

const DRAIN_DEFAULTS = {
  force: false,
  ignore_daemonsets: true,
  delete_local_data: false,
  grace_period: -1,
  timeout: 120,
};

/** The config with which this release of rke builds a cluster from this text, with the defaults that matter here. */
export function readAsRke(rke: string, text: string) {
  const config = parse(text, { version: '1.1' });
  const given = config.upgrade_strategy?.node_drain_input ?? {};
  const drainInput = { ...DRAIN_DEFAULTS, ...given };
  // If one of these is missing, parseNodeDrainInput reads the rest again by their JSON names.
  if (!['ignore_daemonsets', 'timeout', 'grace_period'].every((key) => key in given)) {
    drainInput.ignore_daemonsets = true;
    if (!isAtLeast(rke, 'v1.5.8')) drainInput.delete_local_data = false;
  }
  config.upgrade_strategy = {
    max_unavailable_worker: String(config.upgrade_strategy?.max_unavailable_worker || '10%'),
    max_unavailable_controlplane: String(config.upgrade_strategy?.max_unavailable_controlplane || '1'),
    drain: config.upgrade_strategy?.drain ?? false,
    node_drain_input: drainInput,
  };
  if (isAtLeast(rke, 'v1.6.0')) delete config.services['kube-api'].pod_security_policy;
  config.ignore_docker_version ??= false;
  config.ssh_agent_auth ??= false;
  config.enable_cri_dockerd ??= parseMinor(config.kubernetes_version) >= 24;
  return config;
}

function refuseUnknown(block: object, known: string[]) {
  const unknown = Object.keys(block).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`An argument named "${unknown}" is not expected here.`);
}

/** An argument that is left out has Go's zero value, which is written into the config like any other. */
function expandUpgradeStrategy([strategy] = []) {
  if (strategy === undefined) return {};
  refuseUnknown(strategy, ['drain', 'drain_input', 'max_unavailable_controlplane', 'max_unavailable_worker']);
  const { drain_input: [input = {}] = [], ...rest } = strategy;
  refuseUnknown(input, ['delete_local_data', 'force', 'grace_period', 'ignore_daemon_sets', 'timeout']);
  if (input.timeout != null && (input.timeout < 1 || input.timeout > 10800))
    throw new Error('expected timeout to be in the range (1 - 10800)');
  return {
    ...rest,
    node_drain_input: {
      force: input.force ?? false,
      ignore_daemonsets: input.ignore_daemon_sets ?? false,
      delete_local_data: input.delete_local_data ?? false,
      grace_period: input.grace_period ?? 0,
      timeout: input.timeout ?? 0,
    },
  };
}

/** yaml.v2 writes Kubernetes' own types out by their Go names, which rke then cannot read. */
function serialiseConfig(config) {
  if (config.services['kube-api'].admission_configuration)
    throw new Error("error parsing admission config: error decoding data: Object 'Kind' is missing");
  for (const addon of [config.network, config.ingress, config.monitoring, config.dns, config.dns?.nodelocal]) {
    if (Object.keys(addon?.update_strategy?.rollingUpdate ?? {}).length > 0)
      throw new Error('error parsing addon config: json: cannot unmarshal object into Go value of type int32');
  }
  for (const key of ['extra_envs', 'extra_volumes', 'extra_volume_mounts'])
    if (config.ingress?.[key]) config.ingress[key] = config.ingress[key].map(() => ({ name: '' }));
  return JSON.stringify(config);
}

/**
 * Returns the config with which the provider builds the cluster. `earlier` is the config of the last apply, from which
 * a computed argument keeps its value. Only the arguments that have an effect even when left out are supported.
 */
export function applyWithProvider(provider: string, args, earlier?) {
  const { rke, newest, default: fallback = `v${newest.split(' ').at(-1)}` } = PROVIDERS[provider];
  const hasCriArgument = isAtLeast(provider, '1.4.3');
  refuseUnknown(args, [
    ...['cluster_yaml', 'kubernetes_version', 'ignore_docker_version', 'ssh_agent_auth', 'upgrade_strategy'],
    ...(hasCriArgument ? ['enable_cri_dockerd'] : []),
  ]);
  const config = parse(args.cluster_yaml, { version: '1.1' });
  config.kubernetes_version = args.kubernetes_version ?? fallback;
  if (!knowsRelease(provider, config.kubernetes_version)) throw new Error('expected kubernetes_version to be one of');
  for (const key of ['ignore_docker_version', ...(hasCriArgument ? ['enable_cri_dockerd'] : [])]) {
    if (!isAtLeast(provider, '1.5.1') || config[key] == null) config[key] = args[key] ?? false;
  }
  if (args.ssh_agent_auth ?? earlier?.ssh_agent_auth) config.ssh_agent_auth = true;
  config.upgrade_strategy = expandUpgradeStrategy(args.upgrade_strategy);
  if (parseMinor(config.kubernetes_version) >= 24 && config.enable_cri_dockerd === false)
    throw new Error('requires enable_cri_dockerd to be set to true');
  return readAsRke(rke, serialiseConfig(config));
}

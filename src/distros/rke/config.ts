import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { atLeast } from '../../catalog/versions.ts';
import { type Change, set, type Target, textFile, yamlFile } from '../../manifests/draft/change.ts';
import { type Cluster, controlPlanes, type Node, type Release } from '../../model/cluster.ts';
import { type Destination, parseDestination } from '../../model/destination.ts';
import { type KeyPath, LOCAL, type NativeConfig, type NodeSpec, valueAt } from '../../model/spec.ts';
import { dnsAddress } from '../../util/cidr.ts';
import { addressOf, givenIp, ownFacts } from '../common/address.ts';
import type { Brief } from '../distro.ts';
import { DEFAULT_KEY } from './login.ts';
import { FIRST_WITH_CRI_DOCKERD, terraformText } from './terraform.ts';

export const CLUSTER_FILE = 'cluster.yml';

/** RKE's bundled CNIs that the spec's `cni` cannot name. */
export const OTHER_PLUGINS: readonly unknown[] = ['weave', 'aci'];

/** If the user's `config` chooses such a plugin, kubeusher neither sets up the pod network nor waits for it. */
export function switchesOff(config: NativeConfig): { cni: boolean } {
  return { cni: ['none', ...OTHER_PLUGINS].includes(valueAt(config, 'network', 'plugin')) };
}

export function clusterKey(...path: KeyPath): Target {
  return { file: CLUSTER_FILE, path };
}

function getSshDestination({ host }: Node): Partial<Destination> {
  return host === undefined || host === LOCAL ? {} : parseDestination(host);
}

/** rke does not read ssh's config, so it needs the user's name. */
export function knownUser(node: Node): string | undefined {
  const hasCoreUser = node.facts?.os.variant === 'coreos' || node.facts?.os.family === 'flatcar';
  const user = node.config?.user;
  return typeof user === 'string'
    ? user
    : (getSshDestination(node).user ?? ownFacts(node)?.user.name ?? (hasCoreUser ? 'core' : undefined));
}

/**
 * Lists the roles to which a node's `config` adds. If that names `controlplane` or `etcd` for a control plane, the node
 * has only the roles that it names.
 */
export function defaultRoles({ role, config }: NodeSpec, hasWorkers: boolean): string[] {
  if (role === 'worker') return ['worker'];
  const isListed = [config?.role].flat().some((listed) => listed === 'controlplane' || listed === 'etcd');
  return isListed ? [] : ['controlplane', 'etcd', ...(hasWorkers ? [] : ['worker'])];
}

/** rke logs in at `address`. The nodes communicate at `internal_address`, or at `address` if there is none. */
export function planAddresses(node: Node): { address: string; internal_address?: string } {
  const { hostname = '' } = getSshDestination(node);
  const isReachedElsewhere = isIP(hostname) !== 0 && givenIp(node) !== undefined && hostname !== node.address;
  return isReachedElsewhere ? { address: hostname, internal_address: node.address } : { address: addressOf(node) };
}

function buildNodeEntry(cluster: Cluster, node: Node): object {
  return {
    ...planAddresses(node),
    hostname_override: node.name,
    user: knownUser(node) ?? 'rke',
    port: getSshDestination(node).port,
    role: defaultRoles(node, controlPlanes(cluster).length < cluster.nodes.length),
  };
}

/**
 * rke can pull its images, all on docker.io, from one other registry. A mirror with credentials is not used, because
 * its password would be in cluster.yml.
 */
export function rkeRegistry({ mirrors }: Cluster): string | undefined {
  const mirror = mirrors?.['docker.io'];
  if (mirror === undefined || mirror.credentials !== undefined) return undefined;
  // Docker puts /v2 before an image's name by itself.
  const [, host, prefix = ''] = /^https:\/\/([^/]+)(?:\/v2(\/.+)?)?$/.exec(mirror.url) ?? [];
  return host && host + prefix;
}

/** Upgrades one worker at a time. metrics-server has an emptyDir volume, so a drain needs `delete_local_data`. */
function planUpgradeStrategy({ rke }: Release): object {
  // Older rke releases drop `delete_local_data` when they fill in a default, so their defaults are written out.
  const defaults = atLeast(rke?.program ?? '', 'v1.5.8') ? {} : { grace_period: -1, timeout: 120 };
  return {
    max_unavailable_worker: '1',
    drain: true,
    node_drain_input: { ignore_daemonsets: true, delete_local_data: true, ...defaults },
  };
}

export function configChanges(cluster: Cluster, { psp, admission, manifests }: Brief): Change[] {
  const { name, release, network, cni, ingress, api } = cluster;
  const sans = [api.endpoint ?? [], api.sans].flat();
  const registry = rkeRegistry(cluster);
  // An empty map asks for rke's own defaults.
  const keepsOwnStrategy = isDeepStrictEqual(cluster.config.upgrade_strategy, {});
  const config = {
    cluster_name: name,
    kubernetes_version: release.tag,
    ...(release.minor >= FIRST_WITH_CRI_DOCKERD && { enable_cri_dockerd: true }),
    ssh_key_path: DEFAULT_KEY,
    nodes: cluster.nodes.map((node) => buildNodeEntry(cluster, node)),
    ...(sans.length > 0 && { authentication: { strategy: 'x509', sans } }),
    ...(registry !== undefined && { private_registries: [{ url: registry, is_default: true }] }),
    network: { plugin: cni?.bundled ? cni.name : 'none' },
    ingress: { provider: ingress === null ? 'none' : 'nginx' },
    services: {
      'kube-api': { service_cluster_ip_range: network.serviceCidr },
      'kube-controller': { cluster_cidr: network.podCidr, service_cluster_ip_range: network.serviceCidr },
      kubelet: { cluster_dns_server: dnsAddress(network.serviceCidr) },
    },
    ...(cluster.nodes.length > 1 && !keepsOwnStrategy && { upgrade_strategy: planUpgradeStrategy(release) }),
    // With the manifests listed here, every later `rke up` applies them too, and so does Terraform.
    ...(manifests.length > 0 && { addons_include: manifests.map((file) => `./${file}`) }),
  };
  const header = `For rke ${release.rke?.program}. Run rke in this folder, because the paths are relative to it.`;
  return [
    yamlFile(CLUSTER_FILE, header, [config]),
    textFile('main.tf', terraformText(cluster, admission !== null)),
    // The plugin is set again in a separate change, so that another plugin in the user's `config` is a conflict.
    ...(cni === null ? [] : [set(clusterKey('network', 'plugin'), config.network.plugin)]),
    ...(psp ? [set(clusterKey('services', 'kube-api', 'pod_security_policy'), true)] : []),
    ...(admission === null ? [] : [set(clusterKey('services', 'kube-api', 'admission_configuration'), admission)]),
  ];
}

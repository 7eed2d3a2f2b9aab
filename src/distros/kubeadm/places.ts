import type { Cluster, Node } from '../../model/cluster.ts';
import { valueAt } from '../../model/spec.ts';

export const SOCKET = 'unix:///run/containerd/containerd.sock';
export const ADMIN_KUBECONFIG = '/etc/kubernetes/admin.conf';
export const ETCD_FOLDER = '/var/lib/etcd';
const PKI = '/etc/kubernetes/pki';
export const ETCD_CERTIFICATES = {
  ca: `${PKI}/etcd/ca.crt`,
  cert: `${PKI}/etcd/server.crt`,
  key: `${PKI}/etcd/server.key`,
};
/** It stays on the first node, where it holds no secret; a joining node has it only while it joins. */
export const CONFIG_PATH = '/etc/kubeusher/kubeadm.yaml';

/** What the user's `config` says at a path that begins with a kind. */
export function configured({ config }: Pick<Node, 'config'>, ...path: string[]): unknown {
  return valueAt(config, ...path);
}

/** The same for a ClusterConfiguration's path or image name, which scripts take without quoting. */
export function configuredWord(cluster: Cluster, ...path: string[]): string | undefined {
  const value = configured(cluster, 'ClusterConfiguration', ...path);
  return typeof value === 'string' && /^[\w./:-]+$/.test(value) ? value : undefined;
}

/** The kind of the document that holds a node's own settings. */
export function findNodeKind(cluster: Cluster, node: Node): string {
  return node.name === cluster.nodes[0].name ? 'InitConfiguration' : 'JoinConfiguration';
}

/** The name of its Node object, which the node's `config` may change. */
export function nodeName(cluster: Cluster, node: Node): string {
  const given = [node, cluster].map((owner) =>
    configured(owner, findNodeKind(cluster, node), 'nodeRegistration', 'name'),
  );
  return given.find((name): name is string => typeof name === 'string' && /^[\w.-]+$/.test(name)) ?? node.name;
}

export function apiPort(cluster: Cluster, node: Node): number {
  const parent = node.name === cluster.nodes[0].name ? ['InitConfiguration'] : ['JoinConfiguration', 'controlPlane'];
  const given = [node, cluster].map((owner) => configured(owner, ...parent, 'localAPIEndpoint', 'bindPort'));
  return given.find((port) => typeof port === 'number') ?? 6443;
}

export function etcdData(cluster: Cluster): string {
  return configuredWord(cluster, 'etcd', 'local', 'dataDir') ?? ETCD_FOLDER;
}

export function certificates(cluster: Cluster): string {
  return configuredWord(cluster, 'certificatesDir') ?? PKI;
}

/** The packages' own place where it can be written: sudo searches it, and SELinux policies know the programs there. */
export function binFolder({ facts }: Node): string {
  if (!facts?.os.immutable) return '/usr/bin';
  return facts.os.family === 'flatcar' ? '/opt/bin' : '/usr/local/bin';
}

export function programOn(node: Node, name: string): string {
  return node.facts?.os.immutable ? `${binFolder(node)}/${name}` : name;
}

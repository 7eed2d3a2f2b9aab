import type { Cluster, Node } from '../../model/cluster.ts';
import { getValueAt } from '../../model/spec.ts';

export const CONTAINERD_SOCKET = 'unix:///run/containerd/containerd.sock';
export const ADMIN_KUBECONFIG = '/etc/kubernetes/admin.conf';
export const STATIC_POD_FOLDERS = { lasting: '/etc/kubernetes/manifests', first: '/etc/kubeusher/init-pods' };
export const ETCD_FOLDER = '/var/lib/etcd';
const PKI = '/etc/kubernetes/pki';
export const ETCD_CERTIFICATES = {
  ca: `${PKI}/etcd/ca.crt`,
  cert: `${PKI}/etcd/server.crt`,
  key: `${PKI}/etcd/server.key`,
};
/** The config stays on the first node, where it has no secret. Other nodes have theirs only while they join. */
export const KUBEADM_CONFIG_PATH = '/etc/kubeusher/kubeadm.yaml';

/** Reads the user's `config` at a path that begins with a document's kind. */
export function getKubeadmSetting({ config }: Pick<Node, 'config'>, ...path: string[]): unknown {
  return getValueAt(config, ...path);
}

/** Reads a path or image name from the ClusterConfiguration, if it is safe for scripts to use without quoting. */
export function getShellSafeSetting(cluster: Cluster, ...path: string[]): string | undefined {
  const value = getKubeadmSetting(cluster, 'ClusterConfiguration', ...path);
  return typeof value === 'string' && /^[\w./:-]+$/.test(value) ? value : undefined;
}

/** Returns the kind of the document that has a node's own settings. */
export function findNodeKind(cluster: Cluster, node: Node): string {
  return node.name === cluster.nodes[0].name ? 'InitConfiguration' : 'JoinConfiguration';
}

/** Returns the name of the Node object, which the user's `config` may change. */
export function getKubeadmNodeName(cluster: Cluster, node: Node): string {
  const values = [node, cluster].map((owner) =>
    getKubeadmSetting(owner, findNodeKind(cluster, node), 'nodeRegistration', 'name'),
  );
  return values.find((name): name is string => typeof name === 'string' && /^[\w.-]+$/.test(name)) ?? node.name;
}

export function getKubeadmApiPort(cluster: Cluster, node: Node): number {
  const parent = node.name === cluster.nodes[0].name ? ['InitConfiguration'] : ['JoinConfiguration', 'controlPlane'];
  const values = [node, cluster].map((owner) => getKubeadmSetting(owner, ...parent, 'localAPIEndpoint', 'bindPort'));
  return values.find((port) => typeof port === 'number') ?? 6443;
}

export function getEtcdDataFolder(cluster: Cluster): string {
  return getShellSafeSetting(cluster, 'etcd', 'local', 'dataDir') ?? ETCD_FOLDER;
}

export function getCertificatesFolder(cluster: Cluster): string {
  return getShellSafeSetting(cluster, 'certificatesDir') ?? PKI;
}

/** Prefers /usr/bin, as the packages do: sudo searches it, and SELinux policies know the binaries there. */
export function getBinFolder({ facts }: Node): string {
  if (!facts?.os.immutable) return '/usr/bin';
  return facts.os.family === 'flatcar' ? '/opt/bin' : '/usr/local/bin';
}

export function getBinaryPath(node: Node, name: string): string {
  return node.facts?.os.immutable ? `${getBinFolder(node)}/${name}` : name;
}

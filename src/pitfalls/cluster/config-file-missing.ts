import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import type { Distro } from '../../distros/distro.ts';
import { findNodeKind } from '../../distros/kubeadm/paths.ts';
import { ADMISSION_PATH } from '../../distros/kubeadm/settings.ts';
import { getConfigPath, getDataFolder, toRancherRole } from '../../distros/rancher/config.ts';
import { type Cluster, listUserFiles, type Node } from '../../model/cluster.ts';
import { isMap, type NativeConfig } from '../../model/spec.ts';
import { isKeyOfRole } from '../../spec/native-config.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

/** The endings of the keys and flags that name a file to read. */
const NAMES_INPUT = /(file|config|conf|private-registry)$/i;
const NAMES_OUTPUT = /^(log[-_]file|write-kubeconfig)$/;
/** RKE2's agents accept these keys, and do nothing with them. */
const FOR_CONTROL_PLANE =
  /^(audit-policy|pod-security-admission|kube-(apiserver|scheduler|controller|cloud-controller)|etcd)-/;
/** The OS or the cluster itself has these. */
const PRESENT =
  /^\/(run|dev|usr|etc\/(ssl|pki|resolv\.conf)|etc\/kubernetes\/(pki|[\w-]+\.conf)|var\/lib\/kubelet)(\/|$)/;

interface NamedFile {
  key: string;
  path: string;
}

/** Finds the paths in keys, in `flag=path` items, and in kubeadm's pairs of `name` and `value`. */
function listNamedFiles(value: unknown, key: string): NamedFile[] {
  if (Array.isArray(value)) return value.flatMap((item) => listNamedFiles(item, key));
  if (isMap(value))
    return Object.entries(value).flatMap(([child, item]) =>
      listNamedFiles(item, child === 'value' ? String(value.name) : child),
    );
  const [, name = key, path] = /^(?:-{0,2}([\w-]+)=)?(\/.+)$/.exec(String(value)) ?? [];
  return path !== undefined && NAMES_INPUT.test(name) && !NAMES_OUTPUT.test(name) ? [{ key: name, path }] : [];
}

function isReadBy(cluster: Cluster, node: Node, key: string): boolean {
  if (node.role === 'worker' && FOR_CONTROL_PLANE.test(key)) return false;
  if (cluster.distro !== 'kubeadm') return isKeyOfRole(cluster.distro, key, toRancherRole(node));
  return key === 'ClusterConfiguration'
    ? node.role === 'control-plane'
    : key === 'KubeletConfiguration' || key === findNodeKind(cluster, node);
}

/** A pod of kubeadm's control plane may see a folder of the host at another path. */
function toHostPath(config: NativeConfig, path: string): string {
  const components = isMap(config.ClusterConfiguration) ? Object.values(config.ClusterConfiguration) : [];
  const volume = components
    .flatMap((component) => (isMap(component) ? component.extraVolumes : []))
    .filter(isMap)
    .find(({ mountPath }) => `${path}/`.startsWith(`${mountPath}`.replace(/\/*$/, '/')));
  if (volume === undefined) return path;
  const [inside, outside] = [volume.mountPath, volume.hostPath].map((folder) => `${folder}`.replace(/\/+$/, ''));
  return outside + path.slice(inside?.length);
}

function isProvided(cluster: Cluster, { id }: Distro, node: Node, { key, path }: NamedFile): boolean {
  if (PRESENT.test(path) || listUserFiles(cluster, node).some(({ to }) => to === path)) return true;
  const hasAdmission = cluster.podSecurity !== 'privileged';
  if (id !== 'k3s' && id !== 'rke2') return hasAdmission && path === ADMISSION_PATH;
  return (
    // apply fetches the tokens from the first server.
    (/^(agent-)?token-file$/.test(key) && node !== cluster.nodes[0]) ||
    (hasAdmission && path === getConfigPath(id, ADMISSION_FILE)) ||
    (cluster.mirrors !== undefined && path === getConfigPath(id, 'registries.yaml')) ||
    ['server/tls', 'server/cred', 'agent'].some((name) =>
      path.startsWith(`${getDataFolder(id, cluster, node)}/${name}/`),
    )
  );
}

export const configFileMissing: Pitfall = {
  id: 'config-file-missing',
  title: 'A key under `config` names a file that nothing puts on the node',
  distros: ['k3s', 'rke2', 'kubeadm'],
  predict: (cluster, distro) =>
    // Only the user knows what the machines' image has, so `skip` ends the warning.
    (cluster.skip.includes(configFileMissing.id) ? [] : cluster.nodes).flatMap((node) => {
      const named = [cluster.config, node.config ?? {}]
        .flatMap((config) => Object.entries(config))
        .filter(([key]) => isReadBy(cluster, node, key))
        .flatMap(([key, value]) => listNamedFiles(value, key))
        .map(({ key, path }) => ({ key, path: toHostPath(cluster.config, path) }));
      const missing = new Map(
        named.filter((file) => !isProvided(cluster, distro, node, file)).map(({ key, path }) => [path, key]),
      );
      return [...missing].map(
        ([path, key]): Prediction => ({
          kind: 'risk',
          node,
          message: `config sets ${key} to ${path}, but nothing puts that file on the node.`,
          fix: `List it under files in kubeusher.yaml. If the node already has it, add ${configFileMissing.id} to skip.`,
        }),
      );
    }),
};

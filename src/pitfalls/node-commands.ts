import { type KindCluster, kindOn } from '../distros/kind/names.ts';
import { formatCommand } from '../model/command.ts';
import type { OsFamily } from '../model/facts.ts';
import { advice } from './advice.ts';
import type { FixContext } from './pitfall.ts';

/** k3s and RKE2 share their code, so they take the same keys and keep the same files. */
export function rancherDistro({ distro }: FixContext): 'k3s' | 'rke2' | undefined {
  return distro === 'k3s' || distro === 'rke2' ? distro : undefined;
}

/** Where the cluster is not known, a command gets words to replace: kind's default names may be another cluster's. */
export function kindClusterOf({ kindCluster }: FixContext): KindCluster {
  return kindCluster ?? { name: 'CLUSTER', engine: 'docker', container: 'NODE' };
}

/** kind's command, for the scene's cluster. */
export function kindLine(scene: FixContext, ...args: string[]): string {
  const { name, engine } = kindClusterOf(scene);
  return `$ ${formatCommand(kindOn(engine, ...args, '--name', name))}`;
}

/** `kind load docker-image` calls docker, whatever the engine. */
export function loadingIntoKind(scene: FixContext): string {
  if (kindClusterOf(scene).engine === 'docker') return kindLine(scene, 'load', 'docker-image', 'IMAGE');
  return advice('$ podman save --output image.tar IMAGE', kindLine(scene, 'load', 'image-archive', 'image.tar'));
}

/** The words that run a command in a kind node. */
export function inKindNode(scene: FixContext, ...flags: string[]): string {
  const { engine, container } = kindClusterOf(scene);
  return [engine, 'exec', ...flags, container].join(' ');
}

/** Restarts a part of a node, which on k3s and RKE2 has no service of its own. */
function restart(scene: FixContext, unit: 'kubelet' | 'containerd'): string {
  const { distro, family } = scene;
  switch (distro) {
    case 'k3s':
      return `$ sudo ${family === 'alpine' ? 'rc-service k3s restart' : 'systemctl restart k3s'}  # on a worker: k3s-agent`;
    case 'rke2':
      return '$ sudo systemctl restart rke2-server  # on a worker: rke2-agent';
    case 'rke':
      return unit === 'kubelet' ? '$ docker restart kubelet' : '$ sudo systemctl restart docker';
    case 'kind':
      return `$ ${inKindNode(scene)} systemctl restart ${unit}`;
    case 'kubeadm':
      return `$ sudo systemctl restart ${unit}`;
    default:
      return `$ sudo systemctl restart ${unit}  # or k3s, k3s-agent, rke2-server, rke2-agent`;
  }
}

export const restartKubelet = (scene: FixContext): string => restart(scene, 'kubelet');
export const restartRuntime = (scene: FixContext): string => restart(scene, 'containerd');

const INSTALLERS: Partial<Record<OsFamily, string>> = {
  debian: 'apt-get install',
  redhat: 'dnf install',
  suse: 'zypper install',
  arch: 'pacman -S',
  alpine: 'apk add',
};

/** Nothing, where the system is not known or has no packages. */
export function installing({ family }: FixContext, name: string): string | undefined {
  const installer = family === null ? undefined : INSTALLERS[family];
  return installer && `$ sudo ${installer} ${name}`;
}

/** etcdctl as it is called on a control plane. Only RKE brings the program along. */
export function etcdctlFor(scene: FixContext): string {
  if (scene.distro === 'rke') return 'docker exec etcd etcdctl';
  const rancher = rancherDistro(scene);
  const [folder, authority, client] = rancher
    ? [`/var/lib/rancher/${rancher}/server/tls/etcd`, 'server-ca', 'client']
    : ['/etc/kubernetes/pki/etcd', 'ca', 'server'];
  return `sudo etcdctl --cacert ${folder}/${authority}.crt --cert ${folder}/${client}.crt --key ${folder}/${client}.key`;
}

export function etcdDataOf(scene: FixContext): string {
  const rancher = rancherDistro(scene);
  if (rancher) return `/var/lib/rancher/${rancher}/server/db`;
  return scene.distro === 'kubeadm' || scene.distro === 'rke' ? '/var/lib/etcd' : "etcd's data folder";
}

/** Under a name of its own, so that no other cluster's entry is lost. */
export function gettingKubeconfig(scene: FixContext): string {
  if (scene.distro === 'kind') return kindLine(scene, 'export', 'kubeconfig');
  if (scene.distro === 'rke') return '$ export KUBECONFIG="$PWD/kube_config_cluster.yml"';
  const rancher = rancherDistro(scene);
  const original = rancher ? `/etc/rancher/${rancher}/${rancher}.yaml` : '/etc/kubernetes/admin.conf';
  const copy = `~/.kube/${rancher ?? 'admin'}.yaml`;
  const isSure = rancher !== undefined || scene.distro === 'kubeadm';
  return advice(
    isSure ? 'On a control plane:' : 'On a control plane (k3s and RKE2 keep it in /etc/rancher/k3s or rke2):',
    `$ mkdir -p ~/.kube && sudo install -m 600 -o "$(id -u)" ${original} ${copy}`,
    `$ export KUBECONFIG=${copy}`,
  );
}

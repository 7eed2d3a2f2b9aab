import { posix } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { buildKindCommand, type KindCluster } from '../../distros/kind/names.ts';
import { ADMIN_KUBECONFIG, ETCD_CERTIFICATES } from '../../distros/kubeadm/paths.ts';
import { formatCommand } from '../../model/command.ts';
import type { OsFamily } from '../../model/facts.ts';
import type { FixContext } from '../pitfall.ts';
import { findDistro, findService, joinAdvice } from './advice.ts';

/** If the cluster is not known, this returns placeholders, because kind's default names may belong to another cluster. */
export function getKindClusterNames({ kindCluster }: FixContext): KindCluster {
  return kindCluster ?? { name: 'CLUSTER', engine: 'docker', container: 'NODE' };
}

/** Formats a kind command for the cluster that the log comes from. */
export function formatKindCommand(context: FixContext, ...args: string[]): string {
  const { name, engine } = getKindClusterNames(context);
  return `$ ${formatCommand(buildKindCommand(engine, ...args, '--name', name))}`;
}

/** `kind load docker-image` calls docker, whatever the engine. */
export function formatKindImageLoad(context: FixContext): string {
  if (getKindClusterNames(context).engine === 'docker')
    return formatKindCommand(context, 'load', 'docker-image', 'IMAGE');
  return joinAdvice(
    '$ podman save --output image.tar IMAGE',
    formatKindCommand(context, 'load', 'image-archive', 'image.tar'),
  );
}

/** Formats the prefix that runs a command inside a kind node. */
export function formatKindExec(context: FixContext, ...flags: string[]): string {
  const { engine, container } = getKindClusterNames(context);
  return [engine, 'exec', ...flags, container].join(' ');
}

/** Formats the command that restarts the kubelet or containerd. On k3s and RKE2, these have no service of their own. */
function formatRestart(context: FixContext, unit: 'kubelet' | 'containerd'): string {
  const distro = findDistro(context);
  if (distro === undefined || distro.provider === 'existing') {
    const others = Object.values(DISTROS).flatMap(({ paths }) => Object.values(paths.service?.units ?? {}));
    return `$ sudo systemctl restart ${unit}  # or ${others.join(', ')}`;
  }
  const { provider, paths, requirements } = distro;
  if (paths.service) {
    const { 'control-plane': server, worker } = paths.service.units;
    const hasOpenrc = context.family === 'alpine' && requirements.initSystems?.includes('openrc');
    return `$ sudo ${hasOpenrc ? `rc-service ${server} restart` : `systemctl restart ${server}`}  # on a worker: ${worker}`;
  }
  if (provider === 'containers') return `$ ${formatKindExec(context)} systemctl restart ${unit}`;
  if (requirements.engine === 'docker')
    return unit === 'kubelet' ? '$ docker restart kubelet' : '$ sudo systemctl restart docker';
  return `$ sudo systemctl restart ${unit}`;
}

export const formatKubeletRestart = (context: FixContext): string => formatRestart(context, 'kubelet');
export const formatRuntimeRestart = (context: FixContext): string => formatRestart(context, 'containerd');

export function formatImagePrune(context: FixContext): string {
  if (findDistro(context)?.requirements.engine !== undefined) return '$ docker image prune';
  return `$ sudo ${findService(context)?.crictl ?? 'crictl'} rmi --prune`;
}

const INSTALLERS: Partial<Record<OsFamily, string>> = {
  debian: 'apt-get install',
  redhat: 'dnf install',
  suse: 'zypper install',
  arch: 'pacman -S',
  alpine: 'apk add',
};

/** Returns `undefined` if the OS is not known or has no package manager. */
export function formatPackageInstall({ family }: FixContext, name: string): string | undefined {
  const installer = family === null ? undefined : INSTALLERS[family];
  return installer && `$ sudo ${installer} ${name}`;
}

/** Formats the etcdctl command for a control plane, with kubeadm's paths if no others are known. */
export function formatEtcdctl(context: FixContext): string {
  const datastore = findDistro(context)?.datastore;
  if (datastore && datastore.certificates === undefined) return 'docker exec etcd etcdctl';
  const { ca, cert, key } = datastore?.certificates ?? ETCD_CERTIFICATES;
  return `sudo etcdctl --cacert ${ca} --cert ${cert} --key ${key}`;
}

export function describeEtcdFolder(context: FixContext): string {
  return findDistro(context)?.datastore?.folder ?? "etcd's data directory";
}

/** The copy gets a name of its own, so that no other cluster's entry is lost. */
export function formatKubeconfigCopy(context: FixContext): string {
  if (context.distro === 'kind') return formatKindCommand(context, 'export', 'kubeconfig');
  if (context.distro === 'rke') return '$ export KUBECONFIG="$PWD/kube_config_cluster.yml"';
  const known = findDistro(context)?.paths.kubeconfig;
  const original = known ?? ADMIN_KUBECONFIG;
  const copy = `~/.kube/${posix.parse(original).name}.yaml`;
  return joinAdvice(
    known ? 'On a control plane:' : 'On a control plane (k3s and RKE2 keep it in /etc/rancher/k3s or rke2):',
    `$ mkdir -p ~/.kube && sudo install -m 600 -o "$(id -u)" ${original} ${copy}`,
    `$ export KUBECONFIG=${copy}`,
  );
}

import type { AddonContext } from '../../addons/addon.ts';
import { RKE_CNI_PLUGINS_IMAGE } from '../../catalog/cni-plugins.ts';
import { RKE_RELEASES } from '../../catalog/rke.ts';
import { minorOf } from '../../catalog/versions.ts';
import { addStep, type Change, set } from '../../manifests/draft/change.ts';
import { type Cluster, isRemote } from '../../model/cluster.ts';
import { asRoot, type Condition, run, succeeds } from '../../model/step.ts';
import { kubeconfigInFolder, kubeconfigStep, ownAccess } from '../common/node-steps.ts';
import { offerAddon } from '../common/offers.ts';
import type { Brief, Distro } from '../distro.ts';
import { CLUSTER_FILE, clusterKey, configChanges, switchesOff } from './config.ts';
import { withLogins } from './login.ts';
import { checkContainerNames } from './other-containers.ts';
import { removal } from './removal.ts';

const STATE_FILE = 'cluster.rkestate';
const KUBECONFIG = `kube_config_${CLUSTER_FILE}`;

function getAddonContext(): AddonContext {
  return { access: ownAccess(null, 'kubectl'), exposure: { by: 'host-ports' } };
}

/** A remote cluster is checked on its first node, because rke's kubeconfig cannot reach an API behind a jump host. */
function isUp({ nodes: [first] }: Cluster): Condition {
  if (!isRemote(first)) return succeeds(['kubectl', '--kubeconfig', KUBECONFIG, 'get', 'namespace', 'kube-system']);
  const command = asRoot('docker', 'inspect', '--format', '{{.State.Running}}', 'kube-apiserver');
  return { kind: 'succeeds', command, prints: 'true', node: first.name };
}

function draftCluster(cluster: Cluster, options: Brief): Change[] {
  return [
    ...configChanges(cluster, options),
    ...cluster.nodes.map((node) => addStep(checkContainerNames(cluster, node))),
    addStep({
      id: 'create',
      title: 'Build the cluster with rke',
      phase: 'start',
      node: null,
      holds: [isUp(cluster)],
      inputs: [CLUSTER_FILE],
      actions: [run('rke', 'up', '--config', CLUSTER_FILE)],
      marks: { as: 'started' },
      advice: `rke logs in to every node, this machine too, with the user and ssh_key_path in ${CLUSTER_FILE}.`,
    }),
    ...kubeconfigStep(getAddonContext().access, kubeconfigInFolder(cluster, KUBECONFIG), cluster.name),
  ];
}

function moveFlexVolumes({ cni }: Cluster, folder: string): Change[] {
  const hasDriver = cni?.bundled === true && (cni.name === 'canal' || cni.name === 'calico');
  const driver = clusterKey('network', 'options', `${cni?.name}_flex_volume_plugin_dir`);
  return [
    set(clusterKey('services', 'kube-controller', 'extra_args', 'flex-volume-plugin-dir'), folder),
    ...(hasDriver ? [set(driver, `${folder}nodeagent~uds`)] : []),
  ];
}

export const rke: Distro = {
  id: 'rke',
  label: 'RKE',
  summary: 'Only if you must stay on it',
  endOfLife: '2025-07-31',
  provider: 'machines',
  // Releases that need a subscription are sorted last within their minor, so that they are not its default.
  releases: RKE_RELEASES.map(({ tag, rke: program, ...rest }) => ({
    minor: minorOf(tag),
    tag,
    rke: { program, ...rest },
  })).toSorted((a, b) => b.minor - a.minor || Number(a.rke.paid ?? false) - Number(b.rke.paid ?? false)),
  config: {
    defaultNetwork: { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' },
    draft: draftCluster,
    findTargets: ({ nodes }, key, node) => [
      node === undefined ? clusterKey(key) : clusterKey('nodes', nodes.indexOf(node), key),
    ],
    moveFlexVolumes,
  },
  addons: {
    // RKE's flannel has no SELinux type up to 1.20. From 1.21 its type needs a package that not every host can install.
    chooseCni: (setting, _, mayHaveSelinux) =>
      offerAddon(setting, mayHaveSelinux ? ['canal', 'calico'] : ['canal', 'calico', 'flannel']),
    chooseIngress: (setting) => offerAddon(setting, ['nginx']),
    findDisabled: switchesOff,
    getContext: getAddonContext,
    listNamespaces: ({ ingress }) => (ingress?.bundled ? ['ingress-nginx'] : []),
    ingressOnWorkers: true,
    cniPlugins: [],
    cniPluginsImage: RKE_CNI_PLUGINS_IMAGE,
    disableBundledIngress: () => ({
      label: 'ingress-nginx',
      changes: [set(clusterKey('ingress', 'provider'), 'none')],
    }),
  },
  requirements: {
    getNodeNeeds: (_, { role }) =>
      role === 'worker'
        ? { memoryMiB: 1024, cpus: 1, listens: [10250], open: ['10250/tcp'] }
        : {
            memoryMiB: 2048,
            cpus: 1,
            listens: [6443, 2379, 2380, 10250],
            open: ['6443/tcp', '2379-2380/tcp', '10250/tcp'],
          },
    tools: ['rke', 'kubectl'],
    needsKernelSettings: true,
    engine: 'docker',
  },
  security: {
    confinesPods: true,
    getSelinuxPolicy: ({ minor }) =>
      minor < 22
        ? undefined
        : {
            package: 'rancher-selinux',
            module: '/usr/share/selinux/packages/rancher.pp',
            repository: 'https://rpm.rancher.io/rancher/production',
            ostree: null,
          },
  },
  nodes: {
    hasOwnSsh: true,
    withLogins,
  },
  lifecycle: {
    upgrade: {},
    planRemoval: removal,
    stateFiles: [STATE_FILE, KUBECONFIG],
  },
  paths: {},
  datastore: {
    folder: '/var/lib/etcd',
    planSnapshot: (_, name) => ({
      node: null,
      actions: [run('rke', 'etcd', 'snapshot-save', '--config', CLUSTER_FILE, '--name', name)],
    }),
  },
};

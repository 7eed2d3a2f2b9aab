import type { AddonContext } from '../../addons/addon.ts';
import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { addStep, type Change, set } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { firstNodeAccess, kubeconfigAt, kubeconfigStep } from '../common/node-steps.ts';
import { offerAddon } from '../common/offers.ts';
import { releasesOf, resolvedUpstream } from '../common/releases.ts';
import type { Brief, Distro } from '../distro.ts';
import { configChanges, configFile, kindsOf, kubeletChanges } from './config.ts';
import { containerdChanges } from './containerd.ts';
import { datastore } from './datastore.ts';
import { imageSteps, installChanges } from './install.ts';
import { fixed, lifecycleFiles, makeConfigUpdateStep, removal, upgrading } from './lifecycle.ts';
import { ADMIN_KUBECONFIG, apiPort, nodeName, programOn } from './places.ts';
import { configStep, startChanges } from './start.ts';
import { swapChanges } from './swap.ts';

const releases = releasesOf(KUBERNETES.map(({ tag }) => tag));

function getAddonContext(cluster: Cluster): AddonContext {
  return { access: firstNodeAccess(cluster, programOn(cluster.nodes[0], 'kubectl')), exposure: { by: 'host-ports' } };
}

function draftNode(cluster: Cluster, node: Node, options: Brief): Change[] {
  return [
    ...swapChanges(cluster, node),
    ...configStep(cluster, node, options),
    ...installChanges(cluster, node),
    ...containerdChanges(cluster, node),
    ...imageSteps(cluster, node).map(addStep),
    ...startChanges(cluster, node),
    ...lifecycleFiles(cluster, node),
  ];
}

export const kubeadm: Distro = {
  id: 'kubeadm',
  label: 'kubeadm',
  summary: 'Plain upstream Kubernetes, with nothing added',
  provider: 'machines',
  releases,
  findUnlistedRelease: resolvedUpstream(releases, /^v[\d.]+$/),
  config: {
    defaultNetwork: { podCidr: '10.244.0.0/16', serviceCidr: '10.96.0.0/12' },
    draft: (cluster, options) => [
      ...configChanges(cluster, options),
      ...cluster.nodes.flatMap((node) => draftNode(cluster, node, options)),
      ...kubeconfigStep(getAddonContext(cluster).access, kubeconfigAt(cluster, ADMIN_KUBECONFIG), cluster.name),
    ],
    findTargets: (cluster, document, only) =>
      (only === undefined ? cluster.nodes : [only])
        .filter((node) => kindsOf(cluster, node).includes(document))
        .map((node) => ({ file: configFile(node), document, path: [] })),
    getNodeName: nodeName,
    getImmutableSettings: fixed,
    moveFlexVolumes: ({ nodes }, folder) => {
      const file = configFile(nodes[0]);
      const path = ['controllerManager', 'extraArgs', 'flex-volume-plugin-dir'];
      return [set({ file, document: 'ClusterConfiguration', path }, folder)];
    },
    setKubeletOption: kubeletChanges,
  },
  addons: {
    chooseCni: (setting) => offerAddon(setting === 'default' ? 'flannel' : setting, []),
    chooseIngress: (setting) => offerAddon(setting, []),
    getContext: getAddonContext,
    listNamespaces: () => [],
    // The package kubernetes-cni installs them.
    cniPlugins: 'all',
  },
  requirements: {
    getNodeNeeds: (_, { role }) =>
      role === 'worker'
        ? { memoryMiB: 2048, cpus: 1, listens: [10250], open: ['10250/tcp'] }
        : {
            memoryMiB: 2048,
            cpus: 2,
            listens: [6443, 2379, 2380, 10250, 10257, 10259],
            open: ['6443/tcp', '2379-2380/tcp', '10250/tcp'],
          },
    tools: [],
    minKernel: '5.4',
    initSystems: ['systemd'],
    needsKernelSettings: true,
    refusesSwap: true,
  },
  security: {
    confinesPods: true,
  },
  nodes: {
    // admin.conf names the shared endpoint, which responds even while this node's API server is down.
    getRootKubectl: (cluster, node) => [
      programOn(node, 'kubectl'),
      '--kubeconfig',
      ADMIN_KUBECONFIG,
      `--server=https://127.0.0.1:${apiPort(cluster, node)}`,
      '--tls-server-name=kubernetes',
    ],
    getVersionCommand: (node) => ({
      argv: ['sh', '-c', `${programOn(node, 'kubeadm')} version -o short; ${programOn(node, 'kubelet')} --version`],
    }),
  },
  lifecycle: {
    upgrade: upgrading,
    prepareJoin: makeConfigUpdateStep,
    planRemoval: removal,
  },
  paths: { kubeconfig: ADMIN_KUBECONFIG },
  datastore,
};

import type { AddonContext } from '../../addons/addon.ts';
import { KUBERNETES } from '../../catalog/kubernetes.ts';
import { addStep, type Change, set } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { CONTROL_PLANE_TAINT } from '../../model/taint.ts';
import { exposeOnHostPorts, PLAIN_MACHINES } from '../common/addon-context.ts';
import { buildKubeconfigChanges, chooseClusterAccess, describeKubeconfigOnNode } from '../common/node-steps.ts';
import { createUnlistedReleaseFinder, toReleases } from '../common/releases.ts';
import { resolveAddonName } from '../common/resolve-addon.ts';
import type { ConfigOptions, Distro } from '../distro.ts';
import { buildKubeadmConfigChanges, buildKubeletChanges, getKubeadmConfigFile, listDocumentKinds } from './config.ts';
import { buildContainerdChanges } from './containerd.ts';
import { kubeadmDatastore } from './datastore.ts';
import { buildImageImportSteps, buildKubeadmInstallChanges } from './install.ts';
import {
  buildLifecycleScripts,
  getKubeadmImmutableSettings,
  kubeadmUpgrade,
  makeConfigUpdateStep,
  planKubeadmRemoval,
} from './lifecycle.ts';
import { ADMIN_KUBECONFIG, getBinaryPath, getKubeadmApiPort, getKubeadmNodeName, STATIC_POD_FOLDERS } from './paths.ts';
import { buildConfigInstallChanges, buildStartChanges } from './start.ts';
import { buildSwapChanges } from './swap.ts';

const releases = toReleases(KUBERNETES.map(({ tag }) => tag));

/** admin.conf names the shared endpoint, which responds even while this node's API server is down. */
function getRootKubectl(cluster: Cluster, node: Node): string[] {
  const server = `--server=https://127.0.0.1:${getKubeadmApiPort(cluster, node)}`;
  return [getBinaryPath(node, 'kubectl'), '--kubeconfig', ADMIN_KUBECONFIG, server, '--tls-server-name=kubernetes'];
}

function getAddonContext(cluster: Cluster): AddonContext {
  const hasWorkers = cluster.nodes.at(-1)?.role === 'worker';
  return {
    access: chooseClusterAccess(cluster, getBinaryPath(cluster.nodes[0], 'kubectl')),
    exposure: exposeOnHostPorts(cluster),
    nodes: {
      ...PLAIN_MACHINES,
      getName: (node) => getKubeadmNodeName(cluster, node),
      listTaints: ({ role }) => (role === 'control-plane' && hasWorkers ? [CONTROL_PLANE_TAINT] : []),
    },
    controlPlanes: {
      getKubectl: (node) => getRootKubectl(cluster, node),
      getApiPort: (node) => getKubeadmApiPort(cluster, node),
      staticPodFolders: STATIC_POD_FOLDERS,
    },
  };
}

function draftNode(cluster: Cluster, node: Node, options: ConfigOptions): Change[] {
  return [
    ...buildSwapChanges(cluster, node),
    ...buildConfigInstallChanges(cluster, node, options),
    ...buildKubeadmInstallChanges(cluster, node),
    ...buildContainerdChanges(cluster, node),
    ...buildImageImportSteps(cluster, node).map(addStep),
    ...buildStartChanges(cluster, node),
    ...buildLifecycleScripts(cluster, node),
  ];
}

export const kubeadm: Distro = {
  id: 'kubeadm',
  label: 'kubeadm',
  summary: 'Plain upstream Kubernetes, with nothing added',
  provider: 'machines',
  releases,
  findUnlistedRelease: createUnlistedReleaseFinder(releases, /^v[\d.]+$/),
  config: {
    defaultNetwork: { podCidr: '10.244.0.0/16', serviceCidr: '10.96.0.0/12' },
    draft: (cluster, options) => [
      ...buildKubeadmConfigChanges(cluster, options),
      ...cluster.nodes.flatMap((node) => draftNode(cluster, node, options)),
      ...buildKubeconfigChanges(
        getAddonContext(cluster).access,
        describeKubeconfigOnNode(cluster, ADMIN_KUBECONFIG),
        cluster.name,
      ),
    ],
    findTargets: (cluster, document, only) =>
      (only === undefined ? cluster.nodes : [only])
        .filter((node) => listDocumentKinds(cluster, node).includes(document))
        .map((node) => ({ file: getKubeadmConfigFile(node), document, path: [] })),
    getNodeName: getKubeadmNodeName,
    getImmutableSettings: getKubeadmImmutableSettings,
    moveFlexVolumes: ({ nodes }, folder) => {
      const file = getKubeadmConfigFile(nodes[0]);
      const path = ['controllerManager', 'extraArgs', 'flex-volume-plugin-dir'];
      return [set({ file, document: 'ClusterConfiguration', path }, folder)];
    },
    setKubeletOption: buildKubeletChanges,
  },
  addons: {
    chooseCni: (setting) => resolveAddonName(setting === 'default' ? 'flannel' : setting, []),
    chooseIngress: (setting) => resolveAddonName(setting, []),
    getContext: getAddonContext,
    listNamespaces: () => [],
    // The package kubernetes-cni installs them.
    cniPlugins: 'all',
  },
  requirements: {
    getNodeRequirements: (_, { role }) =>
      role === 'worker'
        ? { memoryMiB: 2048, cpus: 1, listeningPorts: [10250], openPorts: ['10250/tcp'] }
        : {
            memoryMiB: 2048,
            cpus: 2,
            listeningPorts: [6443, 2379, 2380, 10250, 10257, 10259],
            openPorts: ['6443/tcp', '2379-2380/tcp', '10250/tcp'],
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
    getRootKubectl,
    getVersionCommand: (node) => ({
      argv: [
        'sh',
        '-c',
        `${getBinaryPath(node, 'kubeadm')} version -o short; ${getBinaryPath(node, 'kubelet')} --version`,
      ],
    }),
  },
  lifecycle: {
    upgrade: kubeadmUpgrade,
    prepareJoin: makeConfigUpdateStep,
    planRemoval: planKubeadmRemoval,
  },
  paths: { kubeconfig: ADMIN_KUBECONFIG },
  datastore: kubeadmDatastore,
};

import resetTemplate from '../../../templates/reset-kubeadm.sh?raw';
import upgradeTemplate from '../../../templates/upgrade-kubeadm.sh?raw';
import type { Change } from '../../manifests/draft/change.ts';
import { type Cluster, formatReleaseName, type Node } from '../../model/cluster.ts';
import { asRoot, type Condition, GUARDS_DIR, NODE_DIR, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { buildHostScript, buildShellCondition, type HostScript } from '../common/host-script.ts';
import type { DistroUpgrade, UninstallPlan } from '../distro.ts';
import { findControlPlaneEndpoint, getKubeadmConfigFile } from './config.ts';
import { CONTAINERD_CONFIG, makeContainerdRestart } from './containerd.ts';
import { buildImageImportSteps, makeInstallCheck, planBinaryUpgrade } from './install.ts';
import {
  ADMIN_KUBECONFIG,
  CONTAINERD_SOCKET,
  findNodeKind,
  getBinaryPath,
  getEtcdDataFolder,
  getKubeadmSetting,
} from './paths.ts';
import { ignoresSystemVerification, needsCgroupV1, SYSTEM_VERIFICATION } from './preflight.ts';

const CLUSTER_FILES = [
  ...['admin', 'super-admin', 'controller-manager', 'scheduler', 'kubelet', 'bootstrap-kubelet'].map(
    (name) => `${name}.conf`,
  ),
  ...['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((name) => `manifests/${name}.yaml`),
  ...['manifests/.kubelet-keep', 'pki/*', 'tmp/*'],
]
  .map((name) => `/etc/kubernetes/${name}`)
  .concat(`${CONTAINERD_CONFIG}*`);

function buildUpgradeScript(cluster: Cluster, node: Node): HostScript {
  return buildHostScript(cluster, node, 'upgrade-kubeadm', upgradeTemplate);
}

function buildResetScript(cluster: Cluster, node: Node): HostScript {
  return buildHostScript(cluster, node, 'reset-kubeadm', resetTemplate, { socket: CONTAINERD_SOCKET });
}

/** Adds the scripts that an upgrade and `destroy` run. */
export function buildLifecycleScripts(cluster: Cluster, node: Node): Change[] {
  return [buildUpgradeScript(cluster, node).change, buildResetScript(cluster, node).change];
}

/** Lists the settings that `init` and `join` read from the node's config, but an upgrade accepts only as flags. */
function listUpgradeFlags(cluster: Cluster, node: Node): string[] {
  const patches = [node, cluster]
    .map((owner) => getKubeadmSetting(owner, findNodeKind(cluster, node), 'patches', 'directory'))
    .find((folder) => typeof folder === 'string');
  return [
    ...(ignoresSystemVerification(cluster, node) ? [`--ignore-preflight-errors=${SYSTEM_VERIFICATION}`] : []),
    ...(patches === undefined ? [] : [`--patches=${patches}`]),
  ];
}

/** The step runs before these nodes are upgraded if `upgradeTo` is set, and otherwise before they join. */
export function makeConfigUpdateStep(cluster: Cluster, nodes: readonly Node[], upgradeTo?: number): Step {
  const [first] = cluster.nodes;
  const file = getKubeadmConfigFile(first);
  const kubectl = [getBinaryPath(first, 'kubectl'), '--kubeconfig', ADMIN_KUBECONFIG];
  const kubeletNeeds = { ...(nodes.some((node) => needsCgroupV1(cluster, node)) && { failCgroupV1: false }) };
  return {
    id: 'update-config',
    title: `Update the cluster's settings for ${upgradeTo === undefined ? 'the nodes that join' : formatReleaseName(cluster.release)}`,
    phase: upgradeTo === undefined ? 'install' : 'upgrade',
    node: first.name,
    conditions: [],
    // With inputs, the step is recorded, so a resumed upgrade does not query an API server that may be down.
    ...(upgradeTo !== undefined && { inputs: [file] }),
    actions: [{ kind: 'update-kubeadm-config', kubectl, file, upgradeTo, kubeletNeeds }],
  };
}

function prepare(cluster: Cluster, nodes: readonly Node[]): Step[] {
  const checks = nodes.map((node) => makeInstallCheck(cluster, node));
  return [...checks, makeConfigUpdateStep(cluster, cluster.nodes, cluster.release.minor)];
}

function planNodeSteps(cluster: Cluster, node: Node): Step[] {
  const release = formatReleaseName(cluster.release);
  const common = { phase: 'upgrade', node: node.name } as const;
  const [upgraded, restarted] = [`${NODE_DIR}/upgraded-to-${release}`, `${NODE_DIR}/kubelet-runs-${release}`];
  const exists = (path: string): Condition => succeeds(['test', '-e', path], { root: true });
  const args = [node === cluster.nodes[0] ? 'apply' : 'node', upgraded, ...listUpgradeFlags(cluster, node)];
  const kubelet = planBinaryUpgrade(cluster, node, 'kubelet', 'kubectl');
  return [
    {
      ...common,
      id: 'upgrade-kubeadm',
      title: `Install kubeadm ${release}`,
      ...planBinaryUpgrade(cluster, node, 'kubeadm'),
    },
    makeContainerdRestart(cluster, node),
    ...buildImageImportSteps(cluster, node).map((step) => ({ ...step, ...common, id: 'upgrade-images' })),
    {
      ...common,
      id: 'upgrade-node',
      title: `Upgrade the ${node.role === 'worker' ? "kubelet's settings" : 'control plane'} to ${release}`,
      conditions: [exists(upgraded)],
      actions: [{ kind: 'script', file: buildUpgradeScript(cluster, node).file, args }],
    },
    {
      ...common,
      id: 'upgrade-kubelet',
      title: `Install and restart the kubelet ${release}`,
      writes: kubelet.writes,
      conditions: [...kubelet.conditions, exists(restarted)],
      actions: [...kubelet.actions, runAsRoot('systemctl', 'restart', 'kubelet'), runAsRoot('touch', restarted)],
      evidence: [asRoot('journalctl', '--unit', 'kubelet', '--lines', '100', '--no-pager')],
    },
  ];
}

export const kubeadmUpgrade: DistroUpgrade = { prepare, planNodeSteps };

/** The packages are removed afterwards, when the step that installed them is undone. */
export function planKubeadmRemoval(cluster: Cluster): UninstallPlan {
  const clusterFiles = ['kubelet.conf', 'bootstrap-kubelet.conf', 'manifests/kube-apiserver.yaml'].map(
    (name) => `/etc/kubernetes/${name}`,
  );
  const isClean = buildShellCondition(
    'for path; do [ ! -e "$path" ] || exit 1; done',
    ...clusterFiles,
    `${NODE_DIR}/start-kubeadm.unfinished`,
  );
  return {
    dataLost: [
      `etcd's data in ${getEtcdDataFolder(cluster)}, and its snapshots in ${NODE_DIR}/snapshots`,
      "The cluster's certificates and the pods' emptyDir volumes; hostPath and local volumes stay",
    ],
    deletedConfig: { folders: ['/etc/kubernetes', '/etc/containerd'], clusterFiles: CLUSTER_FILES },
    scriptFiles: [CONTAINERD_CONFIG],
    // The first node is reset last, because the other control planes need it in order to leave etcd.
    steps: cluster.nodes.toReversed().map((node) => {
      const script = buildResetScript(cluster, node);
      return {
        id: 'uninstall',
        title: 'Reset the node',
        phase: 'install',
        node: node.name,
        conditions: [isClean, script.isFinished],
        // The script in a folder from release 0.1.0 deletes devices and rules by their names.
        actions: [{ kind: 'script', file: script.file, firstOnPath: GUARDS_DIR }],
      };
    }),
  };
}

/**
 * kubeadm writes these settings only once, into the certificates and the API server's pod. A second control plane can
 * join only if an endpoint was set from the start.
 */
export function getKubeadmImmutableSettings(cluster: Cluster): Record<string, string> {
  const getSetting = (...path: string[]): unknown => getKubeadmSetting(cluster, 'ClusterConfiguration', ...path);
  return {
    'api.endpoint': String(
      getSetting('controlPlaneEndpoint') ??
        findControlPlaneEndpoint(cluster) ??
        'unset, which allows one control plane',
    ),
    podSecurity: cluster.podSecurity,
    'config.ClusterConfiguration.networking.dnsDomain': String(
      getSetting('networking', 'dnsDomain') ?? 'cluster.local',
    ),
  };
}

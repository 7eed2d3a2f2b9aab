import template from '../../../templates/start-kubeadm.sh?raw';
import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, type Node } from '../../model/cluster.ts';
import { type Action, asRoot, type Placement, planFileInstall, type Secret, succeeds } from '../../model/step.ts';
import { buildHostScript, buildHostScriptChanges } from '../common/host-script.ts';
import type { ConfigOptions } from '../distro.ts';
import { getKubeadmConfigFile, JOIN_PLACEHOLDERS } from './config.ts';
import {
  ADMIN_KUBECONFIG,
  CONTAINERD_SOCKET,
  getBinaryPath,
  getEtcdDataFolder,
  getKubeadmNodeName,
  KUBEADM_CONFIG_PATH,
  STATIC_POD_FOLDERS,
} from './paths.ts';
import { ADMISSION_PATH } from './settings.ts';

export const JOIN_CONFIG_PATH = '/etc/kubeusher/kubeadm-join.yaml';

/** The longer placeholders come first, since the key's zeros are also part of the hash's. */
function buildJoinSecrets(
  { nodes: [first] }: Cluster,
  node: Node,
  tokenFlags: readonly string[],
): Record<string, Secret> {
  const readFromKubeadm = (pattern: string, ...args: string[]): Secret => ({
    from: 'node',
    node: first.name,
    command: asRoot(getBinaryPath(first, 'kubeadm'), ...args),
    pattern,
  });
  const token = [
    'token',
    'create',
    '--ttl',
    '30m',
    '--description',
    `joins ${node.name}`,
    '--print-join-command',
    ...tokenFlags,
  ];
  const upload = ['init', 'phase', 'upload-certs', '--upload-certs', '--config', KUBEADM_CONFIG_PATH];
  return {
    [JOIN_PLACEHOLDERS.caHash]: readFromKubeadm('(sha256:[0-9a-f]{64})', ...token),
    ...(node.role === 'control-plane' && {
      [JOIN_PLACEHOLDERS.certificateKey]: readFromKubeadm('certificate key:\\s+([0-9a-f]{64})', ...upload),
    }),
    [JOIN_PLACEHOLDERS.token]: readFromKubeadm('--token ([a-z0-9]{6}\\.[a-z0-9]{16})', ...token),
  };
}

/** The first node's copy of its config is kept current, because `upload-certs` reads it for each new control plane. */
export function buildConfigInstallChanges(cluster: Cluster, node: Node, { admission }: ConfigOptions): Change[] {
  const placements: Placement[] = [
    ...(node === cluster.nodes[0] ? [{ file: getKubeadmConfigFile(node), to: KUBEADM_CONFIG_PATH, mode: 0o600 }] : []),
    ...(admission !== null && node.role === 'control-plane'
      ? [{ file: getNodeFilePath(node, ADMISSION_FILE), to: ADMISSION_PATH }]
      : []),
  ];
  if (placements.length === 0) return [];
  const title = "Write the control plane's config";
  return [addStep({ id: 'config', title, phase: 'host', node: node.name, ...planFileInstall(...placements) })];
}

export function buildStartChanges(cluster: Cluster, node: Node): Change[] {
  const isFirst = node === cluster.nodes[0];
  const values = {
    node: getKubeadmNodeName(cluster, node),
    socket: CONTAINERD_SOCKET,
    etcdData: getEtcdDataFolder(cluster),
    firstPods: STATIC_POD_FOLDERS.first,
  };
  const script = buildHostScript(cluster, node, 'start-kubeadm', template, values);
  const file = getKubeadmConfigFile(node);
  const buildJoinActions = (...tokenFlags: string[]): Action[] => [
    { kind: 'install', file, to: JOIN_CONFIG_PATH, mode: 0o600, secrets: buildJoinSecrets(cluster, node, tokenFlags) },
    { kind: 'script', file: script.file, args: ['join', JOIN_CONFIG_PATH] },
  ];
  // Of the kubeadm commands that kubeusher runs, `token` alone prefers $KUBECONFIG and ~/.kube/config to admin.conf.
  const actions: Action[] = isFirst
    ? [{ kind: 'script', file: script.file, args: ['init', KUBEADM_CONFIG_PATH] }]
    : buildJoinActions('--kubeconfig', ADMIN_KUBECONFIG);
  return buildHostScriptChanges(node, script, {
    id: 'start',
    title: isFirst ? 'Create the control plane' : 'Join the cluster',
    phase: 'start',
    conditions: [succeeds(['test', '-s', '/etc/kubernetes/kubelet.conf'], { root: true })],
    marksNodes: { as: 'started', nodes: [node.name] },
    inputs: [file],
    ifInputsChanged: {
      severity: 'warning',
      fix: `kubeadm reads this file only when a node ${isFirst ? 'is created' : 'joins'}. ${isFirst ? 'An upgrade adds new settings of the control plane and the kubelet. Make any other' : 'Make the same'} change in the running cluster: https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-reconfigure/`,
    },
    actions,
    ...(!isFirst && { earlierActions: buildJoinActions(), cleanUp: [asRoot('rm', '-f', JOIN_CONFIG_PATH)] }),
    evidence: ['kubelet', 'containerd'].map((unit) =>
      asRoot('journalctl', '--unit', unit, '--lines', '100', '--no-pager'),
    ),
  });
}

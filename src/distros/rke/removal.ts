import { posix } from 'node:path';
import removePods from '../../../templates/remove-rke-pods.sh?raw';
import type { Cluster, Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { type Action, NODE_DIR, run, type Step } from '../../model/step.ts';
import type { UninstallPlan } from '../distro.ts';
import { RKE_CLUSTER_FILE } from './config.ts';
import { buildSpareContainersAction, findDockerSocket } from './other-containers.ts';

/** The files that rke itself writes to /etc/kubernetes. */
const CLUSTER_FILES = [
  'ssl/*',
  '.tmp/*',
  'admission.yaml',
  'audit-policy.yaml',
  'cloud-config',
  'kube-api-authn-webhook.yaml',
].map((name) => `*/etc/kubernetes/${name}`);

/** Lists the prefixes of rke's folders, without a trailing slash. rke chooses /opt/rke on CoreOS and Flatcar. */
function listPrefixes({ config }: Cluster): string[] {
  const prefixes = ['/', '/opt/rke', String(config.prefix_path ?? '/')];
  return [...new Set(prefixes.map((prefix) => posix.resolve('/', prefix).replace(/\/$/, '')))];
}

/** `rke remove` stops no pod, and deletes unrelated containers that have the same names as its own. */
function planNodeRemoval(cluster: Cluster, node: Node): { before: Action; after: Step } {
  const args = [findDockerSocket(node), `${NODE_DIR}/kubelet-folders`, ...listPrefixes(cluster)];
  return {
    before: buildSpareContainersAction(node, 'set-aside'),
    after: {
      id: 'remove-pods',
      title: "Remove the pods' containers, and the kubelet's mounts and files",
      phase: 'host',
      node: node.name,
      conditions: [],
      actions: [
        buildSpareContainersAction(node, 'put-back'),
        { kind: 'own-script', name: 'remove-rke-pods', text: removePods, args },
      ],
    },
  };
}

function buildRunningPodsWarning({ name }: Node): Finding {
  return {
    id: 'not-removed',
    severity: 'warning',
    message: 'The node has no host in the spec, so kubeusher cannot clean it up, and rke leaves its pods running.',
    fix: 'Reboot the node. Then remove its containers named k8s_… and /var/lib/kubelet.',
    host: name,
  };
}

export function planRkeRemoval(cluster: Cluster): UninstallPlan {
  const step: Step = {
    id: 'uninstall',
    title: 'Remove the cluster with rke',
    phase: 'start',
    node: null,
    // The state file cannot show whether this step is done: after an interruption, it may have been fetched again.
    conditions: [],
    actions: [run('rke', 'remove', '--force', '--config', RKE_CLUSTER_FILE)],
  };
  return {
    dataLost: [
      "etcd's data in /var/lib/etcd; its snapshots in /opt/rke/etcd-snapshots stay",
      "The cluster's certificates and the pods' emptyDir volumes; hostPath and local volumes stay",
    ],
    steps: [step],
    deletedConfig: {
      folders: listPrefixes(cluster).map((prefix) => quoteShellWord(`${prefix}/etc/kubernetes`)),
      clusterFiles: CLUSTER_FILES,
    },
    planNodeCleanup: (node) => planNodeRemoval(cluster, node),
    warnings: cluster.nodes.filter(({ host }) => host === undefined).map(buildRunningPodsWarning),
  };
}

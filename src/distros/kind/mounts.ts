import type { ClusterAccess } from '../../addons/addon.ts';
import { addManifestStep } from '../../addons/install/kubectl.ts';
import { addStep, append, type Change, yamlFile } from '../../manifests/draft/change.ts';
import type { Cluster, Mount } from '../../model/cluster.ts';
import { findEngine } from '../../model/facts.ts';
import { run, type Step, succeeds } from '../../model/step.ts';
import { toExplicitPath } from '../../util/explicit-path.ts';
import { KIND_FILE } from './config.ts';

const FILE = 'manifests/30-mounts.yaml';
const HAS_LABEL = 'stat -L -c %C "$0" | grep -q :container_file_t:';

const getNodePath = ({ name }: Mount): string => `/mnt/kubeusher/${name}`;

/** Only an engine that uses SELinux keeps its containers from files with other labels. */
export function needsMountLabels({ nodes: [{ facts }] }: Cluster): boolean {
  const engine = findEngine(facts);
  return engine?.selinux === true && engine.separateKernel !== true && facts?.os.family !== 'macos';
}

/** A claim is allowed at every Pod Security level, and a hostPath volume in the pod itself is not. */
function buildVolumeObjects(mount: Mount): object[] {
  const [volumeName, claim] = [`mount-${mount.name}`, { name: mount.name, namespace: 'default' }];
  // Kubernetes requires a size, and does not enforce it for a host path.
  const [shared, size] = [{ accessModes: ['ReadWriteMany'], storageClassName: '' }, { storage: '1Gi' }];
  const volume = {
    ...shared,
    capacity: size,
    persistentVolumeReclaimPolicy: 'Retain',
    claimRef: claim,
    hostPath: { path: getNodePath(mount), type: 'Directory' },
  };
  return [
    { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: volumeName }, spec: volume },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: claim,
      spec: { ...shared, volumeName, resources: { requests: size } },
    },
  ];
}

/** Docker would create a missing folder as root, and Podman would refuse to start the node. */
function buildFolderStep(mount: Mount): Step {
  const path = toExplicitPath(mount.path);
  const undo = { command: { argv: ['sh', '-c', 'rmdir "$0" 2>/dev/null || true', path] } };
  return {
    id: `mount-folder ${mount.name}`,
    title: `Create the folder ${path}`,
    phase: 'host',
    node: null,
    conditions: [succeeds(['test', '-d', path])],
    actions: [{ ...run('mkdir', '-p', path), undo }],
  };
}

/**
 * kind's own `selinuxRelabel` would give the files to one node alone, and leave them so. The shared label serves every
 * node, and `destroy` restores the policy's own.
 */
function buildLabelStep(mount: Mount): Step {
  const path = `${toExplicitPath(mount.path).replace(/\/$/, '')}/`;
  const undo = {
    command: { argv: ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin; [ ! -d "$0" ] || restorecon -RF "$0"', path] },
  };
  return {
    id: `mount-label ${mount.name}`,
    title: `Label ${toExplicitPath(mount.path)} for containers`,
    phase: 'host',
    node: null,
    conditions: [succeeds(['sh', '-c', HAS_LABEL, path])],
    actions: [{ ...run('chcon', '-R', '-t', 'container_file_t', path), undo }],
  };
}

/** Mounts each folder into every node, and offers it to pods as a claim. */
export function buildMountChanges(cluster: Cluster, access: ClusterAccess): Change[] {
  const { mounts, nodes } = cluster;
  if (mounts.length === 0) return [];
  return [
    ...mounts.flatMap((mount) => [
      ...nodes.map((_, index) =>
        append(
          { file: KIND_FILE, path: ['nodes', index, 'extraMounts'] },
          { hostPath: toExplicitPath(mount.path), containerPath: getNodePath(mount) },
        ),
      ),
      addStep(buildFolderStep(mount)),
      ...(needsMountLabels(cluster) ? [addStep(buildLabelStep(mount))] : []),
    ]),
    yamlFile(
      FILE,
      "A claim for each of the spec's mounts. Deleting one leaves the files as they are.",
      mounts.flatMap(buildVolumeObjects),
    ),
    addManifestStep(access, FILE, 'addons'),
  ];
}

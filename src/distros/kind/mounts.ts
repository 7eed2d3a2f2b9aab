import type { ClusterAccess } from '../../addons/addon.ts';
import { addManifestStep } from '../../addons/install/kubectl.ts';
import { addStep, append, type Change, yamlFile } from '../../manifests/draft/change.ts';
import type { Cluster, Mount } from '../../model/cluster.ts';
import { run, type Step, succeeds } from '../../model/step.ts';
import { toExplicitPath } from '../../util/explicit-path.ts';
import { KIND_FILE } from './config.ts';

const FILE = 'manifests/30-mounts.yaml';

const getNodePath = ({ name }: Mount): string => `/mnt/kubeusher/${name}`;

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
 * Mounts each folder into every node, and offers it to pods as a claim. The folder keeps its SELinux label. kind's nodes
 * are privileged, so SELinux confines neither them nor their pods, and a new label would lock other programs out.
 */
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
    ]),
    yamlFile(
      FILE,
      "A claim for each of the spec's mounts. Deleting one leaves the files as they are.",
      mounts.flatMap(buildVolumeObjects),
    ),
    addManifestStep(access, FILE, 'addons'),
  ];
}

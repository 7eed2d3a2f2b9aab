import script from '../../templates/prepare-longhorn.sh?raw';
import stopRpcbind from '../../templates/stop-rpcbind.sh?raw';
import type { AddonRelease } from '../catalog/types.ts';
import type { Cluster } from '../model/cluster.ts';
import { getValueAt } from '../model/spec.ts';
import { run, type Step } from '../model/step.ts';
import type { Addon, AddonContext, AddonInstallation, HostPreparation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { listWorkloadNodes, listWorkloadTolerations } from './install/scheduling.ts';
import { hasDefaultClass } from './install/storage.ts';

const NAME = 'longhorn';
const CHART = { name: NAME, repository: 'https://charts.longhorn.io' };
const NAMESPACE = 'longhorn-system';
const STORAGE = { className: NAME, provisioner: 'driver.longhorn.io', volumeResource: 'volumes.longhorn.io' };
const MAX_REPLICAS = 3;
const REPLICA_KEYS = ['persistence.defaultClassReplicaCount', 'defaultSettings.defaultReplicaCount'];

const USES_ISCSI = 'grep -sv io.longhorn: /sys/class/iscsi_session/*/targetname | grep -q .';
const USES_NFS = "grep -qsE '^[^#].*[[:space:]]nfs4?[[:space:]]' /proc/mounts /etc/fstab";
/**
 * When Longhorn's pods are killed, the node keeps its iSCSI sessions and tries to resume them for ever. Ending one needs
 * a running iscsid, and a disk that multipath has not taken.
 */
const LOG_OUT =
  '! command -v iscsiadm || iscsiadm --mode node 2>/dev/null | grep -o "iqn.2019-10.io.longhorn:.*" | while read -r target; do iscsiadm --mode node --targetname "$target" --logout || true; iscsiadm --mode node --targetname "$target" --op delete || true; done';

const RELEASES: readonly AddonRelease[] = [
  // Longhorn refuses to skip one of its own minors, so no step of Kubernetes may lead past a row.
  { version: '1.12.1', from: 34, to: 36 },
  { version: '1.11.3', from: 33, to: 36 },
  { version: '1.10.2', from: 30, to: 33 },
];

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const isDefault = hasDefaultClass(cluster, NAME);
  const isNodeCountKnown = cluster.distro !== 'existing';
  // Two replicas of a volume are never put on one node, so more of them would leave every volume degraded.
  const replicas = Math.min(listWorkloadNodes(cluster, context).length, MAX_REPLICAS);
  // A pod can use a volume only on a node that runs Longhorn.
  const tolerations = listWorkloadTolerations(cluster, context);
  const values = {
    ...(tolerations.length > 0 && { global: { tolerations } }),
    persistence: { defaultClass: isDefault, ...(isNodeCountKnown && { defaultClassReplicaCount: replicas }) },
    defaultSettings: {
      ...(isNodeCountKnown && { defaultReplicaCount: replicas }),
      ...(tolerations.length > 0 && {
        taintToleration: tolerations.map(({ key, effect }) => `${key}:${effect}`).join('; '),
      }),
      // By default a node with a volume's last replica cannot be drained, and with one node that is every volume.
      nodeDrainPolicy: isNodeCountKnown && replicas === 1 ? 'allow-if-replica-is-stopped' : undefined,
      // The check for new versions also sends figures about the cluster to Longhorn's makers.
      upgradeChecker: false,
    },
  };
  return installChart(cluster, context, {
    ...CHART,
    namespace: NAMESPACE,
    values,
    hasOperator: true,
    ...(isDefault && { defaultClassKey: 'persistence.defaultClass', storageClass: STORAGE.className }),
    ...(!isNodeCountKnown && { replicaCounts: { keys: REPLICA_KEYS, max: MAX_REPLICAS } }),
  });
}

/** The delete hook refuses to run without this setting. It is set only after the removal has found no volume to keep. */
function prepareRemoval(_: Cluster, { access: { node, kubectl } }: AddonContext): Step[] {
  const setting = ['settings.longhorn.io/deleting-confirmation-flag', '--namespace', NAMESPACE];
  return [
    {
      id: 'allow removal of longhorn',
      title: 'Allow Longhorn to uninstall itself',
      phase: 'apps',
      node,
      conditions: [],
      actions: [run(...kubectl, 'patch', ...setting, '--type=merge', '--patch={"value":"true"}')],
      advice: `Longhorn can be removed only once its manager has run. Look at its pods in the namespace ${NAMESPACE}.`,
    },
  ];
}

function prepare(values: unknown): HostPreparation {
  return {
    summary: 'a running iscsid, the kernel module iscsi_tcp, an NFS client, and multipath kept off its disks',
    programs: {
      iscsiadm: {
        apt: 'open-iscsi',
        rpm: 'iscsi-initiator-utils',
        zypper: 'open-iscsi',
        pacman: 'open-iscsi',
        apk: 'open-iscsi',
        usedByOthers: USES_ISCSI,
      },
      // rpcbind comes with the client anyway, and is named so that `destroy` removes it.
      'mount.nfs4': {
        apt: 'rpcbind nfs-common',
        rpm: 'rpcbind nfs-utils',
        zypper: 'rpcbind nfs-client',
        pacman: 'rpcbind nfs-utils',
        apk: 'rpcbind nfs-utils',
        usedByOthers: USES_NFS,
      },
      bash: { apt: 'bash', rpm: 'bash', zypper: 'bash', pacman: 'bash', apk: 'bash' },
      findmnt: { apt: 'util-linux', rpm: 'util-linux', zypper: 'util-linux', pacman: 'util-linux', apk: 'findmnt' },
      lsblk: { apt: 'util-linux', rpm: 'util-linux', zypper: 'util-linux-systemd', pacman: 'util-linux', apk: 'lsblk' },
    },
    afterInstall: stopRpcbind,
    modules: ['iscsi_tcp'],
    // iscsiadm creates folders that it cannot enter without this capability, and Longhorn calls it from a container.
    selinuxRules: ['(allow iscsid_t self (capability (dac_override)))'],
    script,
    services: ['iscsid'],
    usedByOthers: USES_ISCSI,
    cleanUp: LOG_OUT,
    dataFolders: [String(getValueAt(values, 'defaultSettings', 'defaultDataPath') ?? '/var/lib/longhorn')],
  };
}

export const longhorn: Addon = {
  name: NAME,
  label: 'Longhorn',
  summary: 'Volumes that are replicated across the nodes',
  role: 'storage',
  releases: RELEASES,
  onlyOn: { distros: ['k3s', 'rke2', 'rke', 'kubeadm', 'existing'], reason: 'iSCSI does not work inside containers' },
  installer: {
    phase: 'addons',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    install,
    listDownloads: (_, appVersion) => ({ images: [`longhornio/longhorn-manager:${appVersion}`] }),
    storage: STORAGE,
    prepareRemoval,
    needsDeleteHook: true,
    createdObjects: ['Lease/*'],
  },
  // The manager creates this DaemonSet once it works.
  workload: 'longhorn-csi-plugin',
  hosts: { architectures: ['amd64', 'arm64'], prepare },
};

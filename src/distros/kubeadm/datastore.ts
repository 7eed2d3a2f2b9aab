import type { Cluster } from '../../model/cluster.ts';
import { NODE_DIR, runAsRoot, succeeds } from '../../model/step.ts';
import type { DistroDatastore, SnapshotPlan } from '../distro.ts';
import {
  ADMIN_KUBECONFIG,
  ETCD_CERTIFICATES,
  ETCD_FOLDER,
  getBinaryPath,
  getCertificatesFolder,
  getEtcdDataFolder,
  getKubeadmNodeName,
  getKubeadmSetting,
} from './paths.ts';

function planSnapshot(cluster: Cluster, name: string): SnapshotPlan | undefined {
  const [first] = cluster.nodes;
  // The owner of an external etcd must back it up, and kubeadm does not upgrade it.
  if (getKubeadmSetting(cluster, 'ClusterConfiguration', 'etcd', 'external')) return undefined;
  // The pod has etcdctl and no shell, and its data folder is the only one that it shares with the host.
  const [savedPath, finalPath] = [`${getEtcdDataFolder(cluster)}/${name}.db`, `${NODE_DIR}/snapshots/${name}.db`];
  const pki = `${getCertificatesFolder(cluster)}/etcd`;
  const execInEtcd = [
    '--kubeconfig',
    ADMIN_KUBECONFIG,
    '--namespace',
    'kube-system',
    'exec',
    `etcd-${getKubeadmNodeName(cluster, first)}`,
    '--',
  ];
  const tlsFlags = [
    `--cacert=${pki}/ca.crt`,
    `--cert=${pki}/healthcheck-client.crt`,
    `--key=${pki}/healthcheck-client.key`,
  ];
  const save = ['etcdctl', '--endpoints=https://127.0.0.1:2379', ...tlsFlags, 'snapshot', 'save', savedPath];
  return {
    node: first.name,
    actions: [
      runAsRoot(getBinaryPath(first, 'kubectl'), ...execInEtcd, ...save),
      runAsRoot('install', '-d', '-m', '700', `${NODE_DIR}/snapshots`),
      runAsRoot('mv', savedPath, finalPath),
    ],
    result: [succeeds(['test', '-s', finalPath], { root: true })],
  };
}

export const kubeadmDatastore: DistroDatastore = { folder: ETCD_FOLDER, certificates: ETCD_CERTIFICATES, planSnapshot };

import type { Cluster } from '../../model/cluster.ts';
import { NODE_DIR, runAsRoot, succeeds } from '../../model/step.ts';
import type { DistroDatastore, Snapshot } from '../distro.ts';
import {
  ADMIN_KUBECONFIG,
  certificates,
  configured,
  ETCD_CERTIFICATES,
  ETCD_FOLDER,
  etcdData,
  nodeName,
  programOn,
} from './places.ts';

function planSnapshot(cluster: Cluster, name: string): Snapshot | undefined {
  const [first] = cluster.nodes;
  // The owner of an external etcd must back it up, and kubeadm does not upgrade it.
  if (configured(cluster, 'ClusterConfiguration', 'etcd', 'external')) return undefined;
  // The pod has etcdctl and no shell, and its data folder is the only one that it shares with the host.
  const [savedPath, finalPath] = [`${etcdData(cluster)}/${name}.db`, `${NODE_DIR}/snapshots/${name}.db`];
  const pki = `${certificates(cluster)}/etcd`;
  const execInEtcd = [
    '--kubeconfig',
    ADMIN_KUBECONFIG,
    '--namespace',
    'kube-system',
    'exec',
    `etcd-${nodeName(cluster, first)}`,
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
      runAsRoot(programOn(first, 'kubectl'), ...execInEtcd, ...save),
      runAsRoot('install', '-d', '-m', '700', `${NODE_DIR}/snapshots`),
      runAsRoot('mv', savedPath, finalPath),
    ],
    result: [succeeds(['test', '-s', finalPath], { root: true })],
  };
}

export const datastore: DistroDatastore = { folder: ETCD_FOLDER, certificates: ETCD_CERTIFICATES, planSnapshot };

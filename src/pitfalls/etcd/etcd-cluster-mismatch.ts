import { advice } from '../helpers/advice.ts';
import { describeEtcdFolder, formatEtcdctl } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const etcdClusterMismatch: Pitfall = {
  id: 'etcd-cluster-mismatch',
  title: "etcd's members belong to different clusters",
  sources: ['https://github.com/etcd-io/etcd/blob/main/server/etcdserver/api/rafthttp/http.go'],
  signs: {
    patterns: [/cluster ID mismatch/],
    cause: 'Two etcd members that talk to each other belong to different clusters.',
    why: 'One started a cluster of its own, or kept its old data when the others were reset or restored from a snapshot.',
    fix: (scene) =>
      advice(
        `Find the node whose cluster id differs. Stop it, move ${describeEtcdFolder(scene)} away there, and join it again. On each control plane:`,
        `$ ${formatEtcdctl(scene)} endpoint status -w fields | grep ClusterID`,
      ),
  },
};

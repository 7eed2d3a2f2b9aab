import { joinAdvice } from '../helpers/advice.ts';
import { describeEtcdFolder, formatEtcdctl } from '../helpers/node-commands.ts';
import type { Pitfall } from '../pitfall.ts';

export const etcdClusterMismatch: Pitfall = {
  id: 'etcd-cluster-mismatch',
  title: "etcd's members belong to different clusters",
  sources: ['https://github.com/etcd-io/etcd/blob/main/server/etcdserver/api/rafthttp/http.go'],
  logSignature: {
    patterns: [/cluster ID mismatch/],
    cause: 'Two etcd members that talk to each other belong to different clusters.',
    why: 'One member started its own cluster, or kept its old data when the others were reset or restored from a snapshot.',
    fix: (context) =>
      joinAdvice(
        `Find the node whose cluster ID differs. On that node, stop the service, move ${describeEtcdFolder(context)} away, and join again. To compare the IDs, run on each control plane:`,
        `$ ${formatEtcdctl(context)} endpoint status -w fields | grep ClusterID`,
      ),
  },
};

import { getProbedFacts } from '../../distros/common/address.ts';
import { listSharedValues } from '../helpers/shared-values.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const duplicateHostname: Pitfall = {
  id: 'duplicate-hostname',
  title: 'Two hosts have the same host name',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/cmd/phases/join/kubelet.go'],
  // This is only a risk, because every generated config sets the node's name.
  providers: ['machines'],
  predict: (cluster) =>
    listSharedValues(cluster, (node) => getProbedFacts(node)?.hostname?.toLowerCase()).flatMap(({ value, nodes }) =>
      nodes.map(
        (node): Prediction => ({
          kind: 'risk',
          node,
          message: `${nodes.length} hosts are named ${value}. Kubernetes uses the names in the spec, but logs and tools that read the host name will confuse these hosts.`,
          fix: 'On each host, run: sudo hostnamectl set-hostname NAME',
        }),
      ),
    ),
  logSignature: {
    patterns: [/a Node with name "(?<name>[^"]{1,253})" and status "\w{1,20}" already exists in the cluster/],
    cause: 'The cluster already has a node of this name.',
    why: 'A node is named after its host unless it is given another name, and cloned machines have the same host name.',
    fix: ({ captured: { name = 'NAME' } }) =>
      `Give this node another name. If it replaces the existing node, delete that node first:\n$ kubectl delete node ${name}`,
  },
};

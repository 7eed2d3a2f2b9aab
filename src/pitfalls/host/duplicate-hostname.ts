import { ownFacts } from '../../distros/common/address.ts';
import { sharedValues } from '../helpers/shared-values.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const duplicateHostname: Pitfall = {
  id: 'duplicate-hostname',
  title: 'Two hosts have the same host name',
  sources: ['https://github.com/kubernetes/kubernetes/blob/master/cmd/kubeadm/app/cmd/phases/join/kubelet.go'],
  // Only a risk, since every config names its node.
  providers: ['machines'],
  predict: (cluster) =>
    sharedValues(cluster, (node) => ownFacts(node)?.hostname?.toLowerCase()).flatMap(({ value, nodes }) =>
      nodes.map(
        (node): Forecast => ({
          outlook: 'risk',
          node,
          message: `${nodes.length} hosts are named ${value}. Kubernetes uses the spec's names, but logs and whatever asks the host will mix them up.`,
          fix: 'On each, run: sudo hostnamectl set-hostname NAME',
        }),
      ),
    ),
  signs: {
    patterns: [/a Node with name "(?<name>[^"]{1,253})" and status "\w{1,20}" already exists in the cluster/],
    cause: 'The cluster already has a node of this name.',
    why: 'A node takes its host name unless it is given another, and cloned machines share theirs.',
    fix: ({ captured: { name = 'NAME' } }) =>
      `Give this node another name. If it replaces the one that has the name, remove that first:\n$ kubectl delete node ${name}`,
  },
};

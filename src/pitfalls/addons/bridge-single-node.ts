import type { Pitfall, Prediction } from '../pitfall.ts';

export const bridgeSingleNode: Pitfall = {
  id: 'bridge-single-node',
  title: 'The bridge CNI does not route between nodes',
  predict({ cni, nodes }, distro): Prediction[] {
    if (cni?.name !== 'bridge' || (nodes.length === 1 && distro.provider !== 'existing')) return [];
    const message =
      nodes.length > 1
        ? `The bridge CNI works on one node only: pods on these ${nodes.length} nodes could not reach each other.`
        : 'The bridge CNI needs a file on the node, and kubeusher does not change the nodes of an existing cluster.';
    return [{ kind: 'impossible', message, fix: '', alternative: { cni: 'flannel' } }];
  },
};

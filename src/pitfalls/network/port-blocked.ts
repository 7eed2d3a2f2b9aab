import type { Pitfall } from '../pitfall.ts';

/** The facts do not show this, so it has no prediction. src/check tests the ports. */
export const portBlocked: Pitfall = {
  id: 'port-blocked',
  title: 'A port that the cluster needs is blocked between two nodes; `check` tests the ports',
  sources: [
    'https://github.com/rancher/rke/blob/release/v1.6/cluster/network.go',
    'https://github.com/rancher/rke2-docs/blob/main/docs/install/requirements.md',
    'https://github.com/kubernetes/website/blob/main/content/en/docs/setup/production-environment/tools/kubeadm/troubleshooting-kubeadm.md',
  ],
  logSignature: {
    patterns: [
      /dial tcp [\d.]{7,15}:(2379|2380|9345|10250): (i\/o timeout|(connect|getsockopt): no route to host)/,
      /is not able to connect to the following ports/,
    ],
    cause: 'Something between two nodes blocks a port that the cluster needs, or the other node is down.',
    why: "etcd uses 2379 and 2380, RKE2's nodes join at 9345, and logs and metrics come from the kubelet's 10250.",
    fix: "Open the port between the nodes, in the hosts' firewalls and the cloud's security groups. Test every port between every pair of nodes:\n$ kubeusher check",
    follows: ['firewall-blocks-api', 'nm-cloud-setup'],
  },
};

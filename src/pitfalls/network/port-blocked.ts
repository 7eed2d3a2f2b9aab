import type { Pitfall } from '../pitfall.ts';

/** No fact shows it: src/check tries the ports. */
export const portBlocked: Pitfall = {
  id: 'port-blocked',
  title: 'A port that the cluster needs does not pass between two nodes; `check` tries them',
  sources: [
    'https://github.com/rancher/rke/blob/release/v1.6/cluster/network.go',
    'https://github.com/rancher/rke2-docs/blob/main/docs/install/requirements.md',
    'https://github.com/kubernetes/website/blob/main/content/en/docs/setup/production-environment/tools/kubeadm/troubleshooting-kubeadm.md',
  ],
  signs: {
    patterns: [
      /dial tcp [\d.]{7,15}:(2379|2380|9345|10250): (i\/o timeout|(connect|getsockopt): no route to host)/,
      /is not able to connect to the following ports/,
    ],
    cause: 'Something between two nodes blocks a port that the cluster needs, or the other node is down.',
    why: "etcd uses 2379 and 2380, RKE2's nodes join at 9345, and logs and metrics come from the kubelet's 10250.",
    fix: "Open the port between the nodes, in the hosts' firewalls and the cloud's security groups. This tries each port between each two nodes:\n$ kubeusher check",
    follows: ['firewall-blocks-api', 'nm-cloud-setup'],
  },
};

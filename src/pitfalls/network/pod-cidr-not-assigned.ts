import { parseCidr } from '../../util/cidr.ts';
import { joinAdvice, pickByDistro } from '../helpers/advice.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const NODE_PREFIX = 24;

export const podCidrNotAssigned: Pitfall = {
  id: 'pod-cidr-not-assigned',
  title: 'A node is not assigned a subnet of the pod range',
  sources: [
    'https://github.com/flannel-io/flannel/issues/728',
    'https://github.com/projectcalico/calico/issues/2418',
    'https://github.com/canonical/k8s-snap/issues/1762',
  ],
  predict({ network, nodes }): Prediction[] {
    const room = 2 ** (NODE_PREFIX - (parseCidr(network.podCidr)?.prefix ?? 0));
    if (nodes.length <= room) return [];
    const message = `Each node takes a /${NODE_PREFIX} of the pod range, so ${network.podCidr} has room for ${room} node(s), not ${nodes.length}.`;
    const prefix = NODE_PREFIX - Math.ceil(Math.log2(nodes.length));
    return [
      {
        kind: 'impossible',
        hasNoAlternative: true,
        message,
        fix: `Give network.podCidr a prefix of /${prefix} or shorter.`,
      },
    ];
  },
  logSignature: {
    patterns: [
      /pod cidr not assigned/,
      /no podCidr for node|node\.Spec\.PodCIDR not set for node/,
      /CIDRNotAvailable|no remaining CIDRs left to allocate/,
      // A node that has just joined waits a moment for its range.
      {
        pattern: /required IPv[46] (PodCIDR not available|pod CIDR not present)/,
        until: /Received own node information/,
      },
      { pattern: /most likely due to lack of PodCIDR/, until: /Updating Pod CIDR|Setting Pod CIDR/ },
    ],
    cause: 'The node has no pod CIDR, which the pod network needs.',
    why: 'The controller manager gives each node a /24, but only if it knows the pod range, for example from kubeadm init --pod-network-cidr, and only while the range has room.',
    fix: (context) =>
      joinAdvice(
        'See which nodes have a pod CIDR:',
        '$ kubectl get nodes -o custom-columns=NAME:.metadata.name,RANGE:.spec.podCIDR',
        "If only some nodes have one, the range is too small, and a larger range needs a new cluster. If no node has one, give the controller manager the CNI's range.",
        pickByDistro(context, {
          kubeadm:
            'Add --allocate-node-cidrs=true and --cluster-cidr=RANGE to /etc/kubernetes/manifests/kube-controller-manager.yaml on each control plane.',
          rancher: ({ configFile }) =>
            `The range is cluster-cidr in ${configFile}. Remove allocate-node-cidrs=false from any controller's arguments.`,
          kind: 'Set networking.podSubnet, and create the cluster again.',
          rke: ['Set services.kube-controller.cluster_cidr in cluster.yml, then:', '$ rke up'],
        }),
      ),
  },
};

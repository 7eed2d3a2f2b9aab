import { givenIp, ownFacts } from '../../distros/common/address.ts';
import type { Distro } from '../../distros/distro.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { namesOf } from '../../util/names.ts';
import { sharedValues } from '../helpers/shared-values.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

function predictNodeAddresses(cluster: Cluster, distro: Distro): Forecast[] {
  // A kubelet is given only an IP address. With a DNS name, it takes that of the default route.
  const registered = (node: Node): string | undefined => (distro.nodes.hasOwnSsh ? node.address : givenIp(node));
  return (
    sharedValues(cluster, (node) => registered(node) ?? ownFacts(node)?.network.address)
      // Where the spec alone says so, node-layout refuses it.
      .filter(({ nodes }) => nodes.some((node) => registered(node) === undefined))
      .flatMap(({ value, nodes }) =>
        nodes.map((node) => ({
          outlook: 'mendable',
          node,
          message: `${namesOf(nodes)} would each be known as ${value}, so they could not reach each other.`,
          fix: 'In kubeusher.yaml, give each node its own machine, and as its address the IP address on the network that they share.',
        })),
      )
  );
}

/** `address` reaches only the pod networks that kubeusher sets up. */
function predictTunnelAddresses(cluster: Cluster): Forecast[] {
  if (cluster.cni !== null) return [];
  return sharedValues(cluster, (node) => ownFacts(node)?.network.address)
    .filter(({ nodes }) => nodes.every((node) => givenIp(node) !== undefined))
    .map(({ value, nodes }) => ({
      outlook: 'risk',
      message: `The default routes of ${namesOf(nodes)} all leave from ${value}, which your own pod network may take for each of them.`,
      fix: "Set it to use the Node's own address.",
    }));
}

export const duplicateAddress: Pitfall = {
  id: 'duplicate-address',
  title: 'Two nodes would register with the same address, as behind the NAT of Vagrant or VirtualBox',
  sources: [
    'https://github.com/projectcalico/calico/blob/master/node/pkg/lifecycle/startup/startup.go',
    'https://github.com/flannel-io/flannel/blob/master/Documentation/troubleshooting.md',
  ],
  providers: ['machines'],
  predict: (cluster, distro) => [...predictNodeAddresses(cluster, distro), ...predictTunnelAddresses(cluster)],
  signs: {
    patterns: [
      /Calico node '[^']{1,253}' is already using the IPv[46] address/,
      /initial cluster \S{1,600} has duplicate url/,
    ],
    cause: 'Two nodes claim the same address.',
    why: "Behind the NAT of Vagrant or VirtualBox each machine's first device is 10.0.2.15, and a bridge can have one address on every host. A node that was renamed also leaves its address behind.",
    fix: 'Give each node, as its address, the one on the network that they share, and delete a Node that is gone. Compare:\n$ kubectl get nodes -o wide',
  },
};

import { findSpecIp, getProbedFacts } from '../../distros/common/address.ts';
import type { Distro } from '../../distros/distro.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { formatNodeNames } from '../../util/node-names.ts';
import { listSharedValues } from '../helpers/shared-values.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictNodeAddresses(cluster: Cluster, distro: Distro): Prediction[] {
  // A kubelet can be given only an IP address. If the spec has a DNS name, the kubelet uses the default route's address.
  const getRegisteredAddress = (node: Node): string | undefined =>
    distro.nodes.hasOwnSsh ? node.address : findSpecIp(node);
  return (
    listSharedValues(cluster, (node) => getRegisteredAddress(node) ?? getProbedFacts(node)?.network.address)
      // Duplicates that come from the spec alone are reported by node-layout.
      .filter(({ nodes }) => nodes.some((node) => getRegisteredAddress(node) === undefined))
      .flatMap(({ value, nodes }) =>
        nodes.map((node) => ({
          kind: 'fixable',
          node,
          message: `${formatNodeNames(nodes)} would all register as ${value}, so they could not reach each other.`,
          fix: 'In kubeusher.yaml, give each node its own machine, and set its address to its IP address on the network that the nodes share.',
        })),
      )
  );
}

/** A node's `address` is passed only to the CNIs that kubeusher installs. */
function predictTunnelAddresses(cluster: Cluster): Prediction[] {
  if (cluster.cni !== null) return [];
  return listSharedValues(cluster, (node) => getProbedFacts(node)?.network.address)
    .filter(({ nodes }) => nodes.every((node) => findSpecIp(node) !== undefined))
    .map(({ value, nodes }) => ({
      kind: 'risk',
      message: `The default routes of ${formatNodeNames(nodes)} all use the address ${value}, so your own CNI may pick that address for each of them.`,
      fix: 'Configure the CNI to use the address of the Node object.',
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
  logSignature: {
    patterns: [
      /Calico node '[^']{1,253}' is already using the IPv[46] address/,
      /initial cluster \S{1,600} has duplicate url/,
    ],
    cause: 'Two nodes claim the same address.',
    why: "Behind the NAT of Vagrant or VirtualBox, each machine's first interface is 10.0.2.15, and a bridge can have the same address on every host. A node that was renamed also leaves its address behind.",
    fix: "Set each node's address to its address on the network that the nodes share, and delete any Node that no longer exists. Compare the addresses:\n$ kubectl get nodes -o wide",
  },
};

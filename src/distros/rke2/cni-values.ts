import { isIPv4 } from 'node:net';
import { type Cluster, countJoiningNodes, type Node, type Release } from '../../model/cluster.ts';
import { findNodeIp, getProbedFacts } from '../common/address.ts';
import { isReleaseSince } from '../common/releases.ts';

/** Values for one of RKE2's bundled charts. `consequence` says what goes wrong without them. */
export interface ChartValues {
  values: object;
  consequence: string;
}

const WRONG_INTERFACE = "the pod network may not use the nodes' addresses";

function listAddresses(nodes: readonly Node[]): string[] {
  return nodes.flatMap(({ address = '' }) => (isIPv4(address) ? address : []));
}

/** Helm replaces a whole list, so the chart's default arguments must be repeated. They are from rancher/rke2-charts. */
function listDefaultArguments(name: string, release: Release): string[] {
  const isCanalSince = (...firstTags: string[]): boolean => name === 'canal' && isReleaseSince(release, ...firstTags);
  return [
    '--ip-masq',
    '--kube-subnet-mgr',
    ...(isCanalSince('v1.30.14', 'v1.31.10', 'v1.32.6', 'v1.33.2') ? ['--iptables-forward-rules=false'] : []),
    ...(isCanalSince('v1.30.14+rke2r2', 'v1.31.11', 'v1.32.7', 'v1.33.3') ? ['--ip-blackhole-route'] : []),
  ];
}

/**
 * All nodes get the same arguments, and flanneld takes the first `--iface` that its host has. The empty one stands for
 * the default route, and serves every node that is not listed. The chart's `iface` takes just one name, and its
 * `regexIface` stops flanneld on a node that does not match.
 */
function makeFlannelValues({ nodes, release, network }: Cluster, name: string): ChartValues | undefined {
  // With two families, flanneld takes the default route's device only if that has an IPv6 default route too.
  const addresses = network.ipv6
    ? nodes.flatMap((node) => findNodeIp(node) ?? [])
    : listAddresses(nodes.filter((node) => node.address !== getProbedFacts(node)?.network.address));
  const args = [...listDefaultArguments(name, release), ...[...addresses, ''].map((address) => `--iface=${address}`)];
  return addresses.length === 0 ? undefined : { values: { flannel: { args } }, consequence: WRONG_INTERFACE };
}

/** Calico takes the first interface that it finds, which need not even be that of the default route. */
function makeCalicoValues({ nodes, release, network }: Cluster): ChartValues | undefined {
  const [address] = listAddresses(nodes);
  if (address === undefined) return undefined;
  const method = isReleaseSince(release, 'v1.23.7') ? { kubernetes: 'NodeInternalIP' } : { canReach: address };
  // The operator writes `firstFound: true` into a running cluster, and refuses two methods.
  const detection = { firstFound: false, ...method };
  const calicoNetwork = {
    nodeAddressAutodetectionV4: detection,
    ...(network.ipv6 && { nodeAddressAutodetectionV6: { ...detection } }),
  };
  return { values: { installation: { calicoNetwork } }, consequence: WRONG_INTERFACE };
}

/** Cilium's tunnels already use the Node's address, so only its operator needs a value: two replicas need two nodes. */
function makeCiliumValues(cluster: Cluster): ChartValues {
  const values = { operator: { replicas: Math.min(countJoiningNodes(cluster), 2) } };
  return {
    // In early releases, Cilium's chart is a subchart of RKE2's.
    values: isReleaseSince(cluster.release, 'v1.21.5') ? values : { cilium: values },
    consequence: 'cilium-operator needs two nodes to become ready',
  };
}

/** Returns `undefined` if the chart's default values are right. */
export function makeCniValues(cluster: Cluster, name: string): ChartValues | undefined {
  if (name === 'cilium') return makeCiliumValues(cluster);
  return name === 'calico' ? makeCalicoValues(cluster) : makeFlannelValues(cluster, name);
}

import { isDeepStrictEqual } from 'node:util';
import { getsFirewallRules } from '../../distros/common/traffic-sources.ts';
import { type Cluster, listControlPlanes, type Node } from '../../model/cluster.ts';
import { type Finding, listWarnings } from '../../model/finding.ts';
import { isMap, type NativeConfig, type NodeSpec, type Role } from '../../model/spec.ts';
import { OWN_ADDRESS, OWN_NAME } from './node-setup.ts';

/** The keys and flags of a node's `config` that only fit one machine. */
const OWN_KEY =
  /^(node-name|node-(external-)?ip|node-(in|ex)ternal-dns|(advertise|bind)-address|advertiseAddress|provider-id|hostname-override|cluster-init|InitConfiguration)(=|$)/;

function dropOwnValues(value: unknown, key = ''): unknown {
  if (Array.isArray(value))
    return value.filter((item) => !OWN_KEY.test(String(isMap(item) ? item.name : item).replace(/^--/, '')));
  if (!isMap(value)) return value;
  const kept = Object.entries(value).filter(
    ([child]) => !OWN_KEY.test(child) && `${key}.${child}` !== 'nodeRegistration.name',
  );
  return Object.fromEntries(kept.map(([child, item]) => [child, dropOwnValues(item, child)]));
}

const listWithRole = ({ nodes }: Cluster, role: Role): Node[] => nodes.filter((node) => node.role === role);

/** Finds the node whose OS and edits a pool gets: the first of that role that joins, or else the first server. */
export function findPoolModel(cluster: Cluster, role: Role): Node {
  return listWithRole(cluster, role).find((node) => node !== cluster.nodes[0]) ?? cluster.nodes[0];
}

/** A pool's node has the `config` and the taints that all the spec's nodes of its role share. */
export function buildPoolNode(cluster: Cluster, role: Role): NodeSpec {
  const peers = listWithRole(cluster, role);
  const configs = peers.map(({ config = {} }) => dropOwnValues(config) as NativeConfig);
  const shared = Object.entries(configs[0] ?? {}).filter(([key, value]) =>
    configs.every((config) => isDeepStrictEqual(config[key], value)),
  );
  return {
    name: OWN_NAME,
    role,
    // Without a network to look in, the node uses the address of its default route.
    ...(cluster.nodeRanges.length > 0 && { address: OWN_ADDRESS }),
    config: Object.fromEntries(shared),
    taints: peers[0]?.taints?.filter((taint) => peers.every(({ taints }) => taints?.includes(taint))),
  };
}

/** Reports what the spec's nodes get, and a machine that the spec does not list cannot. */
export function reportPoolLimits(cluster: Cluster, role: Role, lacksCertificate: boolean): Finding[] {
  const peers = listWithRole(cluster, role);
  const model = findPoolModel(cluster, role);
  const hasSettings = ({ labels = {}, taints = [] }: Node): boolean =>
    Object.keys(labels).length > 0 || (cluster.distro === 'kubeadm' && taints.length > 0);
  return listWarnings([
    [
      cluster.nodeRanges.length === 0 && cluster.nodes.some(getsFirewallRules),
      'firewall-blocks-api',
      "The listed nodes' firewalls keep the cluster's ports closed to the pool, so its pods will be cut off.",
      "Set network.nodeCidr to the nodes' network, generate again, and export every node again.",
    ],
    [
      role === 'control-plane' && listControlPlanes(cluster).some(getsFirewallRules),
      'firewall-blocks-api',
      'The firewalls open etcd only to the control planes that the spec lists.',
      'Use this file only on machines with their addresses.',
    ],
    [
      new Set(peers.map(({ facts }) => facts?.os.name)).size > 1,
      'export-pool-differs',
      `The spec's nodes of this role differ in their OS. The pool gets that of ${model.name}.`,
      'To choose another, put that node first among them.',
    ],
    [
      peers.length > 0 && peers.every(hasSettings),
      'export-pool-differs',
      `The first server sets labels${cluster.distro === 'kubeadm' ? ' and taints' : ''} only on the nodes that the spec lists.`,
      `For the pool, set them under the nodes' config, with ${cluster.distro === 'kubeadm' ? 'JoinConfiguration.nodeRegistration' : 'node-label'}.`,
    ],
    [
      lacksCertificate,
      'kubelet-certificate-self-signed',
      "The pool's kubelets sign their own certificates, so metrics-server has no figures for them.",
      'List the nodes in the spec if you need those.',
    ],
    [
      cluster.network.ipv6 !== undefined,
      'dual-stack-unusable',
      "The pool's nodes do not know their IPv6 addresses, which a dual-stack cluster needs.",
      'List the nodes in the spec, with their facts.',
    ],
  ]);
}

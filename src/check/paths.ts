import { listAddonPorts } from '../addons/chosen.ts';
import type { Distro } from '../distros/distro.ts';
import type { Cluster, Node } from '../model/cluster.ts';

/** One port that one node must reach on another. */
export interface NetworkPath {
  from: Node;
  to: Node;
  /** Such as `8472/udp`. */
  port: string;
}

const ETCD_PORTS = ['2379/tcp', '2380/tcp', '2381/tcp'];

/** The number of paths grows quadratically, so a worker tests only this many workers before and after it. */
const MAX_NEIGHBOURS = 16;

/** Expands a range such as `2379-2380/tcp` into single ports. */
function expandPortRange(range: string): string[] {
  const [numbers = '', protocol] = range.split('/');
  const [first = 0, last = first] = numbers.split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => `${first + index}/${protocol}`);
}

function listNodePorts(cluster: Cluster, distro: Distro, node: Node): string[] {
  return [
    ...new Set(
      [...distro.requirements.getNodeRequirements(cluster, node).openPorts, ...listAddonPorts(cluster)].flatMap(
        expandPortRange,
      ),
    ),
  ];
}

export function listRequiredPaths(cluster: Cluster, distro: Distro): NetworkPath[] {
  if (distro.provider !== 'machines') return [];
  const { nodes } = cluster;
  return nodes.flatMap((to, toIndex) => {
    const ports = listNodePorts(cluster, distro, to);
    return nodes.flatMap((from, fromIndex) => {
      const distance = Math.abs(toIndex - fromIndex);
      const isFar =
        from.role === 'worker' && to.role === 'worker' && Math.min(distance, nodes.length - distance) > MAX_NEIGHBOURS;
      if (from === to || isFar) return [];
      return ports
        .filter((port) => from.role !== 'worker' || !ETCD_PORTS.includes(port))
        .map((port) => ({ from, to, port }));
    });
  });
}

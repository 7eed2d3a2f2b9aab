import { listAddonPorts } from '../addons/chosen.ts';
import type { Distro } from '../distros/distro.ts';
import type { Cluster, Node } from '../model/cluster.ts';

/** One port that one node must reach on another. */
export interface Path {
  from: Node;
  to: Node;
  /** Such as `8472/udp`. */
  port: string;
}

const ETCD_PORTS = ['2379/tcp', '2380/tcp', '2381/tcp'];

/** Paths grow with the square of the nodes, so a worker tries only this many workers on either side of it. */
const NEIGHBOURS = 16;

/** `2379-2380/tcp` is two ports. */
function singly(range: string): string[] {
  const [numbers = '', protocol] = range.split('/');
  const [first = 0, last = first] = numbers.split('-').map(Number);
  return Array.from({ length: last - first + 1 }, (_, step) => `${first + step}/${protocol}`);
}

function portsOf(cluster: Cluster, distro: Distro, node: Node): string[] {
  return [
    ...new Set(
      [...distro.requirements.getNodeRequirements(cluster, node).openPorts, ...listAddonPorts(cluster)].flatMap(singly),
    ),
  ];
}

export function neededPaths(cluster: Cluster, distro: Distro): Path[] {
  if (distro.provider !== 'machines') return [];
  const { nodes } = cluster;
  return nodes.flatMap((to, toIndex) => {
    const ports = portsOf(cluster, distro, to);
    return nodes.flatMap((from, fromIndex) => {
      const apart = Math.abs(toIndex - fromIndex);
      const isFar =
        from.role === 'worker' && to.role === 'worker' && Math.min(apart, nodes.length - apart) > NEIGHBOURS;
      if (from === to || isFar) return [];
      return ports
        .filter((port) => from.role !== 'worker' || !ETCD_PORTS.includes(port))
        .map((port) => ({ from, to, port }));
    });
  });
}

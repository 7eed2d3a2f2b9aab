import type { Cluster, Node } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import { findEngine } from '../../model/facts.ts';

/** What a command needs in order to reach one kind cluster and no other. */
export interface KindCluster {
  name: string;
  engine: string;
  /** The container of the first node. */
  container: string;
}

/** Returns kind's name for the node and its container, such as `edge-worker` or `edge-worker2`. */
export function getKindContainerName({ name, nodes }: Cluster, node: Node): string {
  const position = nodes.filter(({ role }) => role === node.role).indexOf(node) + 1;
  return `${name}-${node.role}${position > 1 ? position : ''}`;
}

export function getEngineName({ nodes }: Cluster): string {
  return findEngine(nodes[0].facts)?.name ?? 'docker';
}

export function findKindCluster(cluster: Cluster): KindCluster | undefined {
  if (cluster.distro !== 'kind') return undefined;
  return {
    name: cluster.name,
    engine: getEngineName(cluster),
    container: getKindContainerName(cluster, cluster.nodes[0]),
  };
}

export function buildKindCommand(engine: string, ...args: string[]): Command {
  // By default, kind prefers a Docker that is installed but stopped to a Podman that works.
  return { argv: ['kind', ...args], ...(engine === 'podman' && { env: { KIND_EXPERIMENTAL_PROVIDER: 'podman' } }) };
}

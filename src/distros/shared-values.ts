import type { Cluster, Node } from '../model/cluster.ts';
import type { Distro } from './distro.ts';

export interface Shared {
  value: string;
  /** Two or more. */
  nodes: Node[];
}

/** The values that several machines have in common. */
export function sharedValues(
  cluster: Cluster,
  distro: Distro,
  read: (node: Node) => string | null | undefined,
): Shared[] {
  if (distro.provider !== 'machines') return [];
  const byValue = new Map<string, Node[]>();
  for (const node of cluster.nodes) {
    const value = read(node);
    if (value != null) byValue.set(value, [...(byValue.get(value) ?? []), node]);
  }
  return [...byValue].filter(([, nodes]) => nodes.length > 1).map(([value, nodes]) => ({ value, nodes }));
}

import type { Cluster, Node } from '../../model/cluster.ts';

export interface SharedValue {
  value: string;
  /** There are always two or more nodes. */
  nodes: Node[];
}

/** Lists the values that several machines have in common. */
export function listSharedValues(cluster: Cluster, read: (node: Node) => string | null | undefined): SharedValue[] {
  const byValue = new Map<string, Node[]>();
  for (const node of cluster.nodes) {
    const value = read(node);
    if (value != null) byValue.set(value, [...(byValue.get(value) ?? []), node]);
  }
  return [...byValue].filter(([, nodes]) => nodes.length > 1).map(([value, nodes]) => ({ value, nodes }));
}

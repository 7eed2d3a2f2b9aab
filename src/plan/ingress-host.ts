import { knownAddress } from '../distros/address.ts';
import { DISTROS } from '../distros/distros.ts';
import type { Cluster } from '../model/cluster.ts';
import { LOCAL } from '../model/spec.ts';

/** An address or a name at which the ingress answers, if that can be known before it runs. */
export function findIngressHost(cluster: Cluster): string | undefined {
  const { nodesAre, ingressOnWorkers, listIngressNodes } = DISTROS[cluster.distro];
  const nodes = listIngressNodes?.(cluster) ?? cluster.nodes;
  const node = (ingressOnWorkers && nodes.find(({ role }) => role === 'worker')) || nodes[0];
  if (cluster.ingress === null || nodesAre === 'given' || node === undefined) return undefined;
  const address = nodesAre === 'containers' ? undefined : knownAddress(node);
  return address ?? (node.host === LOCAL ? 'localhost' : undefined);
}

import { findNodeAddress } from '../../distros/common/address.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { LOCAL } from '../../model/spec.ts';
import { filterBlockingTaints } from '../../model/taint.ts';

/** Finds an address or name at which the ingress can be reached, if that is known before it runs. */
export function findIngressHost(cluster: Cluster): string | undefined {
  const distro = DISTROS[cluster.distro];
  const untainted = cluster.nodes.filter(
    ({ taints }) => distro.provider === 'containers' || filterBlockingTaints(taints).length === 0,
  );
  const nodes = distro.addons.listIngressNodes?.(cluster) ?? untainted;
  const node = (distro.addons.ingressOnWorkers && nodes.find(({ role }) => role === 'worker')) || nodes[0];
  if (cluster.ingress === null || distro.provider === 'existing' || node === undefined) return undefined;
  const address = distro.provider === 'containers' ? undefined : findNodeAddress(node);
  return address ?? (node.host === LOCAL ? 'localhost' : undefined);
}

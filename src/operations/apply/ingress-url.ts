import { isIP } from 'node:net';
import { findBalancedIngress } from '../../addons/chosen.ts';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { joinHostPort } from '../../model/destination.ts';
import { findIngressUrl } from '../../plan/render/describe.ts';
import type { PlannedCluster } from '../providers/provider.ts';

/** Returns the ingress's URL. If a load balancer gives it an address, only the cluster knows which. */
export async function readIngressUrl({ context, plan: { cluster } }: PlannedCluster): Promise<string | undefined> {
  const addonContext = DISTROS[cluster.distro].addons.getContext(cluster);
  const service = findBalancedIngress(cluster, addonContext);
  if (service === undefined) return findIngressUrl(cluster);
  const get = ['get', `service/${service.name}`, '--namespace', service.namespace, '--request-timeout=15s'];
  const argv = [...addonContext.access.kubectl, ...get, '--output=jsonpath={.status.loadBalancer.ingress[0].ip}'];
  const address = (await query(context, { argv })).stdout.trim();
  return isIP(address) === 0 ? findIngressUrl(cluster) : `http://${joinHostPort(address, 80).replace(/:80$/, '')}/`;
}

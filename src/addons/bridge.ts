import template from '../../templates/bridge.conflist?raw';
import { fill } from '../manifests/draft/template.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Addon } from './addon.ts';

export function bridge({ network }: Cluster): Addon {
  const name = '10-bridge.conflist';
  const text = fill(template, { podCidr: network.podCidr });
  return { changes: [], nodeFile: { name, text, to: `/etc/cni/net.d/${name}` } };
}

import template from '../../templates/bridge.conflist?raw';
import { fillTemplate } from '../manifests/draft/template.ts';
import { type Cluster, listRanges } from '../model/cluster.ts';
import type { Addon, AddonInstallation } from './addon.ts';

function install({ network }: Cluster): AddonInstallation {
  const name = '10-bridge.conflist';
  const ranges = listRanges(network, 'podCidr').map((range) => `[{ "subnet": "${range}" }]`);
  const routes = ['0.0.0.0/0', ...(network.ipv6 ? ['::/0'] : [])].map((range) => `{ "dst": "${range}" }`);
  const text = fillTemplate(template, { ranges: ranges.join(', '), routes: routes.join(', ') });
  return { changes: [], nodeFile: { name, text, to: `/etc/cni/net.d/${name}` } };
}

export const bridge: Addon = {
  name: 'bridge',
  label: 'bridge',
  slot: 'cni',
  summary: 'One node only; no image to pull',
  installer: { phase: 'network', install },
  hosts: {
    kernelModules: ['br_netfilter'],
    listCniPlugins: () => ['bridge', 'host-local', 'loopback', 'portmap'],
    interfaces: ['cni0'],
  },
  // The CNI config is removed when the step that wrote it is undone.
  leftovers: { devices: ['cni0'], chains: [], comments: [], files: [], networks: ['bridge'] },
};

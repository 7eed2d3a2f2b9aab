import template from '../../templates/bridge.conflist?raw';
import { fillTemplate } from '../manifests/draft/template.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Addon, AddonInstallation } from './addon.ts';

function install({ network }: Cluster): AddonInstallation {
  const name = '10-bridge.conflist';
  const text = fillTemplate(template, { podCidr: network.podCidr });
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

import { buildSysctlChanges } from '../../distros/common/sysctl.ts';
import { predictOnEachMachine } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

export const ipv6ForwardOff: Pitfall = {
  id: 'ipv6-forward-off',
  title: "A dual-stack node must forward IPv6, and would then lose a default route from a router's advertisements",
  sources: [
    'https://kubernetes.io/docs/setup/production-environment/tools/kubeadm/dual-stack-support/',
    'https://docs.kernel.org/networking/ip-sysctl.html',
  ],
  predict: (cluster, distro) =>
    predictOnEachMachine(cluster, distro, (facts, node) => {
      if (cluster.network.ipv6 === undefined || distro.provider !== 'machines') return undefined;
      const devices = facts?.network.ipv6?.advertisedOn ?? [];
      // These come first, because forwarding drops the route at once. The kernel ignores this setting under `all`.
      // In a setting's name, a slash stands for the dot in a device's name.
      const keepRoutes = devices.map((device) => [`net.ipv6.conf.${device.replaceAll('.', '/')}.accept_ra`, '2']);
      const settings = { ...Object.fromEntries(keepRoutes), 'net.ipv6.conf.all.forwarding': '1' };
      const reason = "Forward the pods' IPv6 packets";
      return {
        kind: 'prevented',
        message: 'Pods with IPv6 addresses need IPv6 forwarding.',
        resolution: `Added a step that enables IPv6 forwarding, which pods need${devices.length > 0 ? ", and keeps the host's IPv6 default route" : ''}.`,
        fix: 'The setting is also applied at every boot.',
        remedy: { reason, changes: () => buildSysctlChanges(node, 'ipv6', reason, settings) },
      };
    }),
};

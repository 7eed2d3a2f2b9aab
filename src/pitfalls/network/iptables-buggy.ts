import { isAtLeast } from '../../catalog/versions.ts';
import { set } from '../../manifests/draft/change.ts';
import type { Release } from '../../model/cluster.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

const KEY = 'prefer-bundled-bin';

function supportsKey({ minor, tag }: Release): boolean {
  return minor > 25 || (minor >= 24 && isAtLeast(tag ?? '0', minor === 24 ? 'v1.24.9' : 'v1.25.5'));
}

export const iptablesBuggy: Pitfall = {
  id: 'iptables-buggy',
  title: 'iptables 1.8.0 to 1.8.4 on nftables adds the same rules again and again',
  providers: ['machines'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, ({ iptables: { flavour, version } }, node) => {
      if (flavour !== 'nft' || !/^1\.8\.[0-4]$/.test(version ?? '')) return undefined;
      const message = `The host's iptables ${version} does not find its own rules, so duplicates pile up until the node is slow.`;
      const chosen = node.config?.[KEY] ?? cluster.config[KEY];
      if (chosen === true) return undefined;
      if (distro.id !== 'k3s' || chosen !== undefined || !supportsKey(cluster.release)) {
        return { kind: 'risk', message, fix: 'Update iptables, or switch the host to iptables-legacy.' };
      }
      return {
        kind: 'prevented',
        message,
        resolution: `Configured k3s to use its bundled iptables, because the host's iptables ${version} piles up duplicate rules.`,
        fix: `The config sets ${KEY}: true. The host's iptables is not changed.`,
        remedy: {
          reason: `The host's iptables ${version} piles up duplicate rules.`,
          changes: () => distro.config.findTargets(cluster, KEY, node).map((at) => set(at, true)),
        },
      };
    }),
};

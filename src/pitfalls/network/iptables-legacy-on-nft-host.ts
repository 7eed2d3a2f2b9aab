import { isAtLeast } from '../../catalog/versions.ts';
import type { Facts } from '../../model/facts.ts';
import { joinAdvice, pickByFamily } from '../helpers/advice.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

/** From this version on, a kernel is built without the legacy tables unless its vendor enables them. */
const FIRST_WITHOUT_LEGACY_TABLES = '6.17';

function mayLackLegacyTables({ kernel, modules }: Facts): boolean {
  return modules.ip_tables === false && kernel !== null && isAtLeast(kernel, FIRST_WITHOUT_LEGACY_TABLES);
}

export const iptablesLegacyOnNftHost: Pitfall = {
  id: 'iptables-legacy-on-nft-host',
  title: 'The legacy iptables runs on a kernel that has only nftables',
  sources: [
    'https://github.com/rancher/rancher/issues/54862',
    'https://github.com/k3s-io/k3s/issues/7206',
    'https://github.com/istio/istio/issues/23009',
  ],
  providers: ['machines'],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, (facts) => {
      if (facts.iptables.flavour !== 'legacy' || !mayLackLegacyTables(facts)) return undefined;
      return {
        kind: 'risk',
        message: `The host uses iptables-legacy. Its module ip_tables is not loaded, and Linux ${facts.kernel} may be built without it.`,
        fix: 'If sudo modprobe ip_tables fails, switch the host to iptables-nft.',
      };
    }),
  logSignature: {
    // ip6tables is left out, because it prints the same error on any host without IPv6.
    patterns: [
      { pattern: /\(legacy\): can't initialize iptables table .\w{3,8}.: Table does not exist/, confidence: 'certain' },
      { pattern: /can't initialize iptables table/, unless: /Permission denied|Operation not permitted/, within: 0 },
      /iptables-restore: unable to initialize table/,
      /iptables-legacy-(save|restore) command failed/,
      /(FATAL: Module|modprobe: module) (ip_tables|iptable_(nat|filter)) not found/,
      /could not insert '(ip_tables|iptable_nat|iptable_filter)'/,
    ],
    cause: 'A program runs the legacy iptables, whose tables the kernel has not loaded or does not have.',
    why: "iptables has two backends, legacy and nft. Newer systems load, or even build, only what nft needs, and a container can neither load a module nor use the host's iptables.",
    fix: (context) =>
      joinAdvice(
        'If the kernel still has the legacy tables, load them on the host, now and at every boot:',
        "$ sudo modprobe -a ip_tables iptable_filter iptable_nat && printf '%s\\n' ip_tables iptable_filter iptable_nat | sudo tee /etc/modules-load.d/iptables-legacy.conf",
        'Otherwise, upgrade the component that logged the error to a release that uses iptables-nft, and switch the host too.',
        pickByFamily(context, {
          debian: '$ sudo update-alternatives --set iptables /usr/sbin/iptables-nft',
          redhat: '$ sudo dnf install iptables-nft && sudo alternatives --set iptables /usr/sbin/iptables-nft',
          suse: '$ sudo zypper install iptables-backend-nft',
          arch: '$ sudo pacman -S iptables-nft',
        }),
      ),
  },
};

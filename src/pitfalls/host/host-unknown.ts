import type { Forecast, Pitfall } from '../pitfall.ts';

export const hostUnknown: Pitfall = {
  id: 'host-unknown',
  title: "A node's security modules are unknown, so the files are made safe under both",
  providers: ['machines', 'existing'],
  predict({ nodes, cni }, distro): Forecast[] {
    // Of all that is added to a given cluster, only a CNI meets the hosts' security modules.
    if (distro.provider === 'existing' && cni === null) return [];
    return nodes
      .filter(({ facts }) => facts === null || facts.selinux.mode === null || facts.apparmor.enabled === null)
      .map(
        (node): Forecast => ({
          outlook: 'note',
          message: 'The security modules are not known, so the files are safe under both SELinux and AppArmor.',
          fix: 'For files that fit one kind of host, generate with --os or --facts.',
          ...(distro.provider === 'machines' && { node }),
        }),
      );
  },
};

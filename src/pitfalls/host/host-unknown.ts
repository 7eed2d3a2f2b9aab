import type { Pitfall, Prediction } from '../pitfall.ts';

export const hostUnknown: Pitfall = {
  id: 'host-unknown',
  title: "A node's security modules are unknown, so the files are generated for both SELinux and AppArmor",
  providers: ['machines', 'existing'],
  predict({ nodes, cni }, distro): Prediction[] {
    // Of everything that is added to an existing cluster, only a CNI is affected by the hosts' security modules.
    if (distro.provider === 'existing' && cni === null) return [];
    return nodes
      .filter(({ facts }) => facts === null || facts.selinux.mode === null || facts.apparmor.enabled === null)
      .map(
        (node): Prediction => ({
          kind: 'note',
          message:
            "Generated files that work under both SELinux and AppArmor, because the host's security modules are not known.",
          fix: 'To tailor the files to one kind of host, generate with --os or --facts.',
          ...(distro.provider === 'machines' && { node }),
        }),
      );
  },
};

import { getAddon } from '../../addons/addons.ts';
import { type AddonRole, listAddonsWithRole } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const CLASHES: Record<AddonRole, { what: string; fix: string }> = {
  'load-balancer': {
    what: 'Services of type LoadBalancer',
    fix: "The ingress is then no longer on the nodes' ports 80 and 443.",
  },
  storage: { what: 'the default StorageClass', fix: 'To keep it, and as the default, add local-path to addons.' },
};

export const addonRoleClash: Pitfall = {
  id: 'addon-role-clash',
  title: "An add-on competes with the distribution's own load balancer or default StorageClass",
  sources: ['https://docs.k3s.io/networking/networking-services', 'https://metallb.io/configuration/k3s/'],
  predict: (cluster, distro) =>
    (['load-balancer', 'storage'] as const).flatMap((role): Prediction[] => {
      const [addon] = listAddonsWithRole(cluster, role);
      const own = addon === undefined || addon.bundled ? undefined : distro.addons.disableBundledRole?.(cluster, role);
      if (addon === undefined || own === undefined) return [];
      const [{ label }, { what, fix }] = [getAddon(addon.name), CLASHES[role]];
      return [
        {
          kind: 'prevented',
          message: `${label} would compete with ${distro.label}'s bundled ${own.label} for ${what}.`,
          resolution: `Disabled ${distro.label}'s bundled ${own.label}, so that ${label} alone provides ${what}.`,
          fix,
          remedy: { reason: `${label} provides ${what}.`, changes: () => own.changes },
        },
      ];
    }),
};

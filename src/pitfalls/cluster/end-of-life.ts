import { findMaintainedAddon } from '../../addons/addons.ts';
import { listChosenAddons } from '../../addons/chosen.ts';
import { findEndOfLife } from '../../catalog/versions.ts';
import { formatMinor } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictEndOfLife(what: string, day: string | undefined, fix: string): Prediction[] {
  return day === undefined
    ? []
    : [
        {
          kind: 'risk',
          message: `${what} reached its end of life on ${day}, and gets no more security fixes.`,
          fix,
        },
      ];
}

export const endOfLife: Pitfall = {
  id: 'end-of-life',
  title: 'The distribution, Kubernetes version or ingress gets no more security fixes',
  predict: (cluster, distro) => [
    ...predictEndOfLife(distro.label, distro.endOfLife, 'Its successor is RKE2.'),
    // A distribution that has reached its end of life has no supported version to upgrade to.
    ...(cluster.isVersionUnknown || distro.endOfLife
      ? []
      : predictEndOfLife(
          `Kubernetes ${formatMinor(cluster.release.minor)}`,
          findEndOfLife(cluster.release.minor),
          'Upgrade to a newer version when you can.',
        )),
    ...listChosenAddons(cluster).flatMap(({ label, endOfLife, slot }) =>
      predictEndOfLife(label, endOfLife, `For a new cluster, choose ${slot}: ${findMaintainedAddon(slot)?.name}.`),
    ),
  ],
};

import { findMaintainedAddon } from '../../addons/addons.ts';
import { listChosenAddons } from '../../addons/chosen.ts';
import { endedOn } from '../../catalog/versions.ts';
import { minorName } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

function predictEndOfLife(what: string, day: string | undefined, fix: string): Forecast[] {
  return day === undefined
    ? []
    : [
        {
          outlook: 'risk',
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
    ...(cluster.isVersionOpen || distro.endOfLife
      ? []
      : predictEndOfLife(
          `Kubernetes ${minorName(cluster.release.minor)}`,
          endedOn(cluster.release.minor),
          'Upgrade to a newer version when you can.',
        )),
    ...listChosenAddons(cluster).flatMap(({ label, endOfLife, slot }) =>
      predictEndOfLife(label, endOfLife, `For a new cluster, choose ${slot}: ${findMaintainedAddon(slot)?.name}.`),
    ),
  ],
};

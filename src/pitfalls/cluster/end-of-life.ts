import { findMaintainedAddon } from '../../addons/addons.ts';
import { listChosenAddons } from '../../addons/chosen.ts';
import { endedOn } from '../../catalog/versions.ts';
import { minorName } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

function ended(what: string, day: string | undefined, fix: string): Forecast[] {
  return day === undefined
    ? []
    : [{ outlook: 'risk', message: `${what} reached its end of life on ${day}: no more security fixes.`, fix }];
}

export const endOfLife: Pitfall = {
  id: 'end-of-life',
  title: 'The distribution, Kubernetes version or ingress gets no more security fixes',
  predict: (cluster, distro) => [
    ...ended(distro.label, distro.endOfLife, 'Its successor is RKE2.'),
    // An ended distribution has no supported version to move to.
    ...(cluster.isVersionOpen || distro.endOfLife
      ? []
      : ended(
          `Kubernetes ${minorName(cluster.release.minor)}`,
          endedOn(cluster.release.minor),
          'Move to a newer one when you can.',
        )),
    ...listChosenAddons(cluster).flatMap(({ label, endOfLife, slot }) =>
      ended(label, endOfLife, `For a new cluster, choose ${slot}: ${findMaintainedAddon(slot)?.name}.`),
    ),
  ],
};

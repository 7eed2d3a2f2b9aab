import { endedOn } from '../../catalog/versions.ts';
import { minorName } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const INGRESS_NGINX_ENDED = '2026-03-24';

function ended(what: string, day: string | undefined, fix: string): Forecast[] {
  return day === undefined
    ? []
    : [{ outlook: 'risk', message: `${what} reached its end of life on ${day}: no more security fixes.`, fix }];
}

export const endOfLife: Pitfall = {
  id: 'end-of-life',
  title: 'The distribution, Kubernetes version or ingress gets no more security fixes',
  predict: ({ release, ingress, isVersionOpen }, distro) => [
    ...ended(distro.label, distro.endOfLife, 'Its successor is RKE2.'),
    // An ended distribution has no supported version to move to.
    ...(isVersionOpen || distro.endOfLife
      ? []
      : ended(`Kubernetes ${minorName(release.minor)}`, endedOn(release.minor), 'Move to a newer one when you can.')),
    ...(ingress?.name === 'nginx'
      ? ended('ingress-nginx', INGRESS_NGINX_ENDED, 'For a new cluster, choose ingress: traefik.')
      : []),
  ],
};

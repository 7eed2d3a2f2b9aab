import { CATALOG_DATE } from '../../catalog/kubernetes.ts';
import { atLeast } from '../../catalog/versions.ts';
import { releaseName } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const releaseUnlisted: Pitfall = {
  id: 'release-unlisted',
  title: 'The version is newer than the catalog, so nothing confirms that it exists',
  predict({ release }, distro): Forecast[] {
    // RKE lists several releases of a minor, and its default is not always the newest.
    const listed = distro.releases.filter(({ minor }) => minor === release.minor);
    if (listed.some(({ tag }) => release.tag === null || atLeast(tag ?? '', release.tag))) return [];
    return [
      {
        outlook: 'risk',
        message: `${releaseName(release)} is newer than the catalog of ${CATALOG_DATE}, so kubeusher cannot confirm it or know its pitfalls.`,
        fix: `The files are generated as for the newest known release${release.tag === null ? ', and the exact release is looked up at install time' : ''}.`,
      },
    ];
  },
};

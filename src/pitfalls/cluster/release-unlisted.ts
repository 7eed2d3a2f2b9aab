import { CATALOG_DATE } from '../../catalog/kubernetes.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { formatReleaseName } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const releaseUnlisted: Pitfall = {
  id: 'release-unlisted',
  title: 'The version is newer than the catalog, so nothing confirms that it exists',
  predict({ release }, distro): Prediction[] {
    // RKE lists several releases of a minor, and its default is not always the newest.
    const listed = distro.releases.filter(({ minor }) => minor === release.minor);
    if (listed.some(({ tag }) => release.tag === null || isAtLeast(tag ?? '', release.tag))) return [];
    return [
      {
        kind: 'risk',
        message: `${formatReleaseName(release)} is newer than the catalog of ${CATALOG_DATE}, so kubeusher cannot confirm it or know its pitfalls.`,
        fix: `The files are generated as for the newest known release${release.tag === null ? ', and the exact release is looked up at install time' : ''}.`,
      },
    ];
  },
};

import type { ClusterAccess } from '../../addons/addon.ts';
import { getStepTimeout } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Action } from '../../model/step.ts';
import { toMilliseconds } from '../../spec/fields.ts';
import { isWithinTimeRange, readHelmRuns } from './apply-logs.ts';
import { type HelmRelease, isSameRelease, markAsFailed, toReleaseName } from './helm-releases.ts';
import { formatObjectName, getFindingLocation } from './objects.ts';
import { type ClusterScan, getReleaseOwnership } from './scan.ts';

/** If helm is killed, the release keeps its in-progress status, and helm then refuses to upgrade it. */
function isUnfinished({ status }: HelmRelease): boolean {
  return status.startsWith('pending-') || status === 'uninstalling';
}

/**
 * Marks the revision as failed, as helm does when it is stopped cleanly. No rollback is needed, since an upgrade
 * follows.
 */
export function buildRecoveryActions(release: HelmRelease | undefined, { kubectl }: ClusterAccess): Action[] {
  if (release === undefined || !isUnfinished(release)) return [];
  const input = JSON.stringify(markAsFailed(release));
  return [{ kind: 'submit', command: { argv: [...kubectl, 'replace', '-f', '-'] }, input }];
}

/**
 * Another helm process may still be working on a release, unless this folder started the operation or it has timed out.
 */
export function checkUnfinishedReleases(scan: ClusterScan): Finding[] {
  const limit = getStepTimeout(scan.cluster);
  return scan.sources.flatMap((source): Finding[] => {
    const release = source.chart?.live;
    if (release === undefined || !isUnfinished(release) || getReleaseOwnership(scan.confirmed, source) !== 'own')
      return [];
    const waitMs = Date.parse(release.lastDeployed) + toMilliseconds(limit) - Date.now();
    const isOwnRun = readHelmRuns(scan.api.context.folder).some(
      (helmRun) => isSameRelease(helmRun, release) && isWithinTimeRange(release.lastDeployed, helmRun),
    );
    const releaseName = toReleaseName(release);
    if (isOwnRun || !(waitMs > 0))
      return [
        {
          id: 'release-interrupted',
          severity: 'info',
          message: `apply recovers ${formatObjectName(releaseName)}, which an interrupted run left as ${release.status}.`,
          fix: 'The unfinished revision is marked as failed, and the release is then upgraded.',
          ...getFindingLocation(releaseName),
        },
      ];
    return [
      {
        id: 'release-busy',
        severity: 'error',
        message: `${formatObjectName(releaseName)} is ${release.status}, and another helm process may still be working on it.`,
        fix: `Run apply again when that process has ended. In ${Math.ceil(waitMs / 60_000)} min it will have exceeded timeouts.step (${limit}), and apply will treat it as interrupted.`,
        ...getFindingLocation(releaseName),
      },
    ];
  });
}

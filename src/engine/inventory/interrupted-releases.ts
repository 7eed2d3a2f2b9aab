import type { Access } from '../../addons/addon.ts';
import { getStepLimit } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Action } from '../../model/step.ts';
import { durationMs } from '../../spec/fields.ts';
import { isWithin, readHelmRuns } from './apply-logs.ts';
import { type HelmRelease, isSameRelease, markAsFailed, nameRelease } from './helm-releases.ts';
import { formatName, locateFinding } from './objects.ts';
import { getReleaseOwnership, type Survey } from './survey.ts';

/** If helm is killed, the release keeps its in-progress status, and helm then refuses to upgrade it. */
function isUnfinished({ status }: HelmRelease): boolean {
  return status.startsWith('pending-') || status === 'uninstalling';
}

/**
 * Marks the revision as failed, as helm does when it is stopped cleanly. No rollback is needed, since an upgrade
 * follows.
 */
export function listRecoveryActions(release: HelmRelease | undefined, { kubectl }: Access): Action[] {
  if (release === undefined || !isUnfinished(release)) return [];
  const input = JSON.stringify(markAsFailed(release));
  return [{ kind: 'submit', command: { argv: [...kubectl, 'replace', '-f', '-'] }, input }];
}

/**
 * Another helm process may still be working on a release, unless this folder started the operation or it has timed out.
 */
export function checkUnfinishedReleases(scan: Survey): Finding[] {
  const limit = getStepLimit(scan.cluster);
  return scan.sources.flatMap((source): Finding[] => {
    const release = source.chart?.live;
    if (release === undefined || !isUnfinished(release) || getReleaseOwnership(scan.held, source) !== 'own') return [];
    const waitMs = Date.parse(release.lastDeployed) + durationMs(limit) - Date.now();
    const isOwnRun = readHelmRuns(scan.api.looking.folder).some(
      (helmRun) => isSameRelease(helmRun, release) && isWithin(release.lastDeployed, helmRun),
    );
    const releaseName = nameRelease(release);
    if (isOwnRun || !(waitMs > 0))
      return [
        {
          id: 'release-interrupted',
          severity: 'info',
          message: `apply recovers ${formatName(releaseName)}, which an interrupted run left as ${release.status}.`,
          fix: 'The unfinished revision is marked as failed, and the release is then upgraded.',
          ...locateFinding(releaseName),
        },
      ];
    return [
      {
        id: 'release-busy',
        severity: 'error',
        message: `${formatName(releaseName)} is ${release.status}, and another helm process may still be working on it.`,
        fix: `Run apply again when that process has ended. In ${Math.ceil(waitMs / 60_000)} min it will have exceeded timeouts.step (${limit}), and apply will treat it as interrupted.`,
        ...locateFinding(releaseName),
      },
    ];
  });
}

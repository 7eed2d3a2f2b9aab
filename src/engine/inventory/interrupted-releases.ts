import type { Access } from '../../addons/addon.ts';
import { getStepLimit } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Action } from '../../model/step.ts';
import { durationMs } from '../../spec/fields.ts';
import { isWithin, readHelmRuns } from './apply-logs.ts';
import { type HelmRelease, isSameRelease, markAsFailed, nameRelease } from './helm-releases.ts';
import { formatName, locateFinding } from './objects.ts';
import { getReleaseOwnership, type Survey } from './survey.ts';

/** Helm's mark on a release that it is working on stays if it is killed, and then no helm upgrades that release. */
function isUnfinished({ status }: HelmRelease): boolean {
  return status.startsWith('pending-') || status === 'uninstalling';
}

/** Does what helm does when it is stopped in good time. Nothing is rolled back, since the upgrade follows. */
export function listRecoveryActions(release: HelmRelease | undefined, { kubectl }: Access): Action[] {
  if (release === undefined || !isUnfinished(release)) return [];
  const input = JSON.stringify(markAsFailed(release));
  return [{ kind: 'submit', command: { argv: [...kubectl, 'replace', '-f', '-'] }, input }];
}

/** Another helm may still be working on a release, unless this folder began that, or it began long enough ago. */
export function checkUnfinishedReleases(survey: Survey): Finding[] {
  const limit = getStepLimit(survey.cluster);
  return survey.sources.flatMap((source): Finding[] => {
    const release = source.chart?.live;
    if (release === undefined || !isUnfinished(release) || getReleaseOwnership(survey, source) !== 'own') return [];
    const waitMs = Date.parse(release.lastDeployed) + durationMs(limit) - Date.now();
    const isOwnRun = readHelmRuns(survey.api.looking.folder).some(
      (run) => isSameRelease(run, release) && isWithin(release.lastDeployed, run),
    );
    const named = nameRelease(release);
    if (isOwnRun || !(waitMs > 0))
      return [
        {
          id: 'release-interrupted',
          severity: 'info',
          message: `An interrupted run left ${formatName(named)} as ${release.status}.`,
          fix: 'apply marks that revision as failed, and upgrades the release.',
          ...locateFinding(named),
        },
      ];
    return [
      {
        id: 'release-busy',
        severity: 'error',
        message: `${formatName(named)} is ${release.status}, and another helm may still be working on it.`,
        fix: `Apply again when that has ended. In ${Math.ceil(waitMs / 60_000)} min it has taken longer than timeouts.step (${limit}), and apply takes it as interrupted.`,
        ...locateFinding(named),
      },
    ];
  });
}

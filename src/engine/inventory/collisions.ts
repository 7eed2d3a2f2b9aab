import { SERVER_SIDE } from '../../addons/install/kubectl.ts';
import { diagnoseLines } from '../../diagnose/diagnose-lines.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { hideOutputSecrets } from '../log.ts';
import { reportBadValue } from './chart-errors.ts';
import { toReleaseName } from './helm-releases.ts';
import { formatObjectName, getFindingLocation, type ObjectName } from './objects.ts';
import { type ClusterScan, getReleaseOwnership, type ScannedItem } from './scan.ts';
import type { StepSource } from './step-sources.ts';

/** The command that runs `apply` on this folder, before any flag. */
export type ApplyCommand = readonly string[];

export function formatClaimCommand(apply: ApplyCommand, names: readonly string[]): string {
  return `$ ${formatShellLine([...apply, '--claim', ...new Set(names)])}`;
}

/** Lists what the folder has applied before, but cannot be shown to have created. */
export function listUnclaimed({ confirmed }: ClusterScan): ObjectName[] {
  return [
    ...confirmed.releases.flatMap(({ entry }) => (entry.state === 'unclaimed' ? toReleaseName(entry) : [])),
    ...[...confirmed.objects.values()].flatMap(({ entry }) => (entry.state === 'unclaimed' ? entry : [])),
  ];
}

function checkChartCollisions(scan: ClusterScan, source: StepSource, apply: ApplyCommand): Finding[] {
  const { chart } = source;
  if (chart === undefined) return [];
  const { howToLeaveOut, values } = chart.contents;
  const release = toReleaseName(chart);
  const keep = `To keep the existing one, ${howToLeaveOut} in kubeusher.yaml.`;
  if (getReleaseOwnership(scan.confirmed, source) === 'foreign') {
    const replace = `To replace its values with ${values.at(-1) ?? "the chart's defaults"} and let this folder remove it later:`;
    return [
      {
        id: 'foreign-release',
        severity: 'error',
        message: `The namespace ${chart.namespace} has a Helm release ${chart.name} that this folder did not install.`,
        fix: [`${keep} ${replace}`, formatClaimCommand(apply, [formatObjectName(release)])].join('\n'),
        ...getFindingLocation(release),
      },
    ];
  }
  const foreign = scan.items.filter((item) => item.source === source && item.ownership === 'foreign');
  return foreign.map(({ ref }) => ({
    id: 'foreign-object',
    severity: 'error',
    message: `The chart ${chart.name} would create ${formatObjectName(ref)}, which already exists in the cluster and is not part of its release.`,
    fix: `${keep} Otherwise remove it first, or rename the chart's objects in ${values.at(-1) ?? 'its values'}.`,
    ...getFindingLocation(ref),
  }));
}

function reportForeignObjects(foreign: readonly ScannedItem[], apply: ApplyCommand): Finding[] {
  const claim = formatClaimCommand(
    apply,
    foreign.map(({ ref }) => formatObjectName(ref)),
  );
  return foreign.map(({ ref }) => ({
    id: 'foreign-object',
    severity: 'error',
    message: `${formatObjectName(ref)} already exists in the cluster, and this folder did not install it.`,
    fix: `Rename your object, or remove it from the spec. To overwrite the existing one and let this folder remove it later:\n${claim}`,
    ...getFindingLocation(ref),
  }));
}

/** Returns the names of the unclaimed objects and releases that this run would have to change. */
async function findChangedUnclaimed(scan: ClusterScan): Promise<Set<string>> {
  const charts = scan.sources.flatMap((source) =>
    source.chart?.isCurrent === false && getReleaseOwnership(scan.confirmed, source) === 'unclaimed'
      ? source.chart
      : [],
  );
  const changed = new Set(charts.map((chart) => formatObjectName(toReleaseName(chart))));
  for (const source of scan.sources) {
    const { contents } = source;
    if (contents.kind === 'chart') continue;
    const objects = scan.items.filter((item) => item.source === source && item.ownership === 'unclaimed');
    const diff = ['diff', ...(contents.isServerSide ? SERVER_SIDE : []), '-f', '-'];
    const differs = async (items: readonly ScannedItem[]): Promise<boolean> =>
      (await scan.api.tryCall(diff, items.map(({ text }) => text).join('\n'))).exitCode !== 0;
    if (objects.length === 0 || !(await differs(objects))) continue;
    for (const item of objects) if (await differs([item])) changed.add(formatObjectName(item.ref));
  }
  return changed;
}

async function reportUnclaimed(scan: ClusterScan, apply: ApplyCommand): Promise<Finding[]> {
  const unclaimed = listUnclaimed(scan);
  const changed = await findChangedUnclaimed(scan);
  const claim = formatClaimCommand(apply, unclaimed.map(formatObjectName));
  return unclaimed.map((objectName) => {
    const isChanged = changed.has(formatObjectName(objectName));
    const consequence = isChanged ? "the folder's changes cannot be applied to it" : 'it is never changed or removed';
    return {
      id: 'unclaimed',
      severity: isChanged ? 'error' : 'warning',
      message: `The cluster does not show that this folder created ${formatObjectName(objectName)}, so ${consequence}.`,
      fix: `Remove from the spec what belongs to someone else. Claim the rest, leaving the other names out of this command:\n${claim}`,
      ...getFindingLocation(objectName),
    };
  });
}

/** Reports every object and release that the steps would overwrite, but that the folder does not own. */
export async function checkCollisions(scan: ClusterScan, apply: ApplyCommand): Promise<Finding[]> {
  const foreign = scan.items.filter(({ source, ownership }) => ownership === 'foreign' && !source.chart);
  return [
    ...scan.sources.flatMap((source) => checkChartCollisions(scan, source, apply)),
    ...reportForeignObjects(foreign, apply),
    ...(await reportUnclaimed(scan, apply)),
  ];
}

/** Such a step may fail to render before consent, when the proxy's password or helm may not be available yet. */
function needsDownload({ contents }: StepSource): boolean {
  return contents.kind === 'chart' || contents.from !== undefined || /^-k |https?:\/\//.test(contents.source.join(' '));
}

/**
 * Reports the steps that could not be rendered. In the final review the steps are about to run, so each is an error.
 */
export function checkRenderFailures({ sources, cluster, api }: ClusterScan, isFinalReview: boolean): Finding[] {
  return sources.flatMap((source): Finding[] => {
    const { step, failure } = source;
    if (failure === undefined) return [];
    const badValue = source.chart && reportBadValue(api.context.folder, source.chart.contents, failure.output);
    if (badValue !== undefined) return [badValue];
    if (!isFinalReview && needsDownload(source)) {
      const message = `The objects of "${step.title}" were not compared with the cluster: ${failure.message}`;
      return [
        { id: 'not-compared', severity: 'warning', message, fix: 'apply compares them before it installs anything.' },
      ];
    }
    const lines = failure.output.split('\n').map(hideOutputSecrets);
    const causes = diagnoseLines(lines, { distro: cluster.distro }).filter(({ severity }) => severity === 'error');
    const message = `"${step.title}" cannot run: ${failure.message}`;
    return [
      ...causes.slice(0, 2),
      { id: 'step-failed', severity: 'error', message, fix: 'Fix the error and run apply again.' },
    ];
  });
}

import { SERVER_SIDE } from '../../addons/install/kubectl.ts';
import { recognise } from '../../diagnose/recognise.ts';
import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { withoutSecrets } from '../log.ts';
import { nameRelease } from './helm-releases.ts';
import { formatName, locateFinding, type Named } from './objects.ts';
import type { Source } from './sources.ts';
import { getReleaseOwnership, type Item, type Survey } from './survey.ts';

/** The command that runs `apply` on this folder, before any flag. */
export type ApplyCommand = readonly string[];

export function formatClaim(apply: ApplyCommand, names: readonly string[]): string {
  return `$ ${shellLine([...apply, '--claim', ...new Set(names)])}`;
}

/** What the folder has applied before without the cluster showing that it made them. */
export function listUnclaimed({ held }: Survey): Named[] {
  return [
    ...held.releases.flatMap(({ entry }) => (entry.state === 'unclaimed' ? nameRelease(entry) : [])),
    ...[...held.objects.values()].flatMap(({ entry }) => (entry.state === 'unclaimed' ? entry : [])),
  ];
}

function refuseChart(survey: Survey, source: Source, apply: ApplyCommand): Finding[] {
  const { chart, step } = source;
  if (chart === undefined) return [];
  const release = nameRelease(chart);
  const keep = `To keep it, set ${step.phase === 'network' ? 'cni: default' : 'ingress: none'} in kubeusher.yaml.`;
  if (getReleaseOwnership(survey, source) === 'foreign') {
    const replace = `To replace its values with ${chart.contents.values} and let this folder remove it later:`;
    return [
      {
        id: 'foreign-release',
        severity: 'error',
        message: `The namespace ${chart.namespace} has a Helm release ${chart.name} that this folder did not install.`,
        fix: [`${keep} ${replace}`, formatClaim(apply, [formatName(release)])].join('\n'),
        ...locateFinding(release),
      },
    ];
  }
  const taken = survey.items.filter((item) => item.source === source && item.ownership === 'foreign');
  return taken.map(({ ref }) => ({
    id: 'foreign-object',
    severity: 'error',
    message: `The chart ${chart.name} needs the name ${formatName(ref)}, which something else in the cluster has.`,
    fix: `${keep} Otherwise remove it first, or give the chart's objects other names in ${chart.contents.values}.`,
    ...locateFinding(ref),
  }));
}

function refuseObjects(taken: readonly Item[], apply: ApplyCommand): Finding[] {
  const claim = formatClaim(
    apply,
    taken.map(({ ref }) => formatName(ref)),
  );
  return taken.map(({ ref }) => ({
    id: 'foreign-object',
    severity: 'error',
    message: `${formatName(ref)} is in the cluster already, and this folder did not install it.`,
    fix: `Rename yours, or take it out of the spec. To overwrite it and let this folder remove it later:\n${claim}`,
    ...locateFinding(ref),
  }));
}

/** The names of the unclaimed things that this run would have to change. */
async function findChanged(survey: Survey): Promise<Set<string>> {
  const charts = survey.sources.flatMap((source) =>
    source.chart?.isCurrent === false && getReleaseOwnership(survey, source) === 'unclaimed' ? source.chart : [],
  );
  const changed = new Set(charts.map((chart) => formatName(nameRelease(chart))));
  for (const source of survey.sources) {
    const { contents } = source;
    if (contents.kind === 'chart') continue;
    const objects = survey.items.filter((item) => item.source === source && item.ownership === 'unclaimed');
    const diff = ['diff', ...(contents.isServerSide ? SERVER_SIDE : []), '-f', '-'];
    const differs = async (some: readonly Item[]): Promise<boolean> =>
      (await survey.api.attempt(diff, some.map(({ text }) => text).join('\n'))).exitCode !== 0;
    if (objects.length === 0 || !(await differs(objects))) continue;
    for (const item of objects) if (await differs([item])) changed.add(formatName(item.ref));
  }
  return changed;
}

async function nameUnclaimed(survey: Survey, apply: ApplyCommand): Promise<Finding[]> {
  const unclaimed = listUnclaimed(survey);
  const changed = await findChanged(survey);
  const claim = formatClaim(apply, unclaimed.map(formatName));
  return unclaimed.map((one) => {
    const isChanged = changed.has(formatName(one));
    const result = isChanged ? 'it is not changed as the folder now asks' : 'it is never changed or removed';
    return {
      id: 'unclaimed',
      severity: isChanged ? 'error' : 'warning',
      message: `The cluster does not show that this folder created ${formatName(one)}, so ${result}.`,
      fix: `Take what is somebody else's out of the spec. Claim what is this folder's, leaving out the other names:\n${claim}`,
      ...locateFinding(one),
    };
  });
}

/** Everything of somebody else's that the steps would overwrite. */
export async function checkCollisions(survey: Survey, apply: ApplyCommand): Promise<Finding[]> {
  const taken = survey.items.filter(({ source, ownership }) => ownership === 'foreign' && !source.chart);
  return [
    ...survey.sources.flatMap((source) => refuseChart(survey, source, apply)),
    ...refuseObjects(taken, apply),
    ...(await nameUnclaimed(survey, apply)),
  ];
}

/** It must be fetched or needs helm, and before consent there may be neither the proxy's password nor the program. */
function needsDownload({ contents }: Source): boolean {
  return contents.kind === 'chart' || contents.from !== undefined || /^-k |https?:\/\//.test(contents.source.join(' '));
}

/** Sources whose objects are not known. `isLastLook`: the steps are about to run, so nothing may stay unknown. */
export function checkSources({ sources, cluster }: Survey, isLastLook: boolean): Finding[] {
  return sources.flatMap((source): Finding[] => {
    const { step, failure } = source;
    if (failure === undefined) return [];
    if (!isLastLook && needsDownload(source)) {
      const message = `The objects of "${step.title}" were not compared with the cluster: ${failure.message}`;
      return [
        { id: 'not-compared', severity: 'warning', message, fix: 'apply compares them before it installs anything.' },
      ];
    }
    const lines = failure.output.split('\n').map(withoutSecrets);
    const causes = recognise(lines, { distro: cluster.distro }).filter(({ severity }) => severity === 'error');
    const message = `"${step.title}" cannot run: ${failure.message}`;
    return [...causes.slice(0, 2), { id: 'step-failed', severity: 'error', message, fix: 'Fix that and apply again.' }];
  });
}

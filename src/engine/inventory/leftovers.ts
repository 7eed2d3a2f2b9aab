import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import type { ApplyCommand } from './collisions.ts';
import type { Held } from './held.ts';
import { isSameRelease, nameRelease } from './helm-releases.ts';
import { isSameLabel, type LabelPlan } from './namespace-labels.ts';
import { formatName, getUid, isVolumeClaim, locateFinding, type Named, type Resource, toRef } from './objects.ts';
import { getReleaseOwnership, isReplacedIngress, type Survey } from './survey.ts';

/** The folder's own things that no step wants any more. Nothing is called that while some step's objects are unknown. */
export function findLeftovers({ sources, items, held }: Survey, labels: LabelPlan): Held {
  if (sources.some(({ failure }) => failure)) return { objects: new Map(), releases: [], labels: [] };
  const wanted = new Set(items.flatMap(({ live }) => (live === undefined ? [] : getUid(live))));
  // A chart that is current is not rendered, and its definitions stay as long as it does.
  const charts = new Set(sources.flatMap(({ step, chart }) => (chart === undefined ? [] : step.id)));
  // So do those of a release that may be somebody else's.
  for (const { entry } of held.releases) if (entry.state === 'unclaimed') charts.add(entry.source);
  const decided = [...labels.entries, ...labels.writes];
  return {
    objects: new Map([...held.objects].filter(([uid, { entry }]) => !wanted.has(uid) && !charts.has(entry.source))),
    releases: held.releases.filter(({ live }) => !sources.some(({ chart }) => chart && isSameRelease(chart, live))),
    labels: held.labels.filter((label) => !decided.some((other) => isSameLabel(label, other))),
  };
}

/** Volume claims that `helm upgrade` would delete, because the release's new values no longer have them. */
export async function findDroppedClaims(survey: Survey): Promise<Resource[]> {
  const dropped = survey.sources.flatMap((source) => {
    const { chart, failure } = source;
    if (!chart?.live || chart.isCurrent || failure || getReleaseOwnership(survey, source) !== 'own') return [];
    const stays = (name: string): boolean =>
      survey.items.some((item) => item.source === source && isVolumeClaim(item.ref) && item.ref.name === name);
    return chart.live.objects
      .filter((object) => isVolumeClaim(toRef(object)) && !stays(object.metadata.name))
      .map((object) => ({ ...toRef(object), namespace: object.metadata.namespace || chart.namespace }));
  });
  const find = await survey.api.lookUp(dropped);
  return dropped.flatMap((ref) => find(ref) ?? []).filter((claim) => !isKeptByHelm(claim));
}

export function isKeptByHelm({ metadata }: Resource): boolean {
  return metadata.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}

/** What `apply` says of them when it does not remove them. */
export function nameLeftovers(
  survey: Survey,
  leftovers: Held,
  claims: readonly Resource[],
  apply: ApplyCommand,
): Finding[] {
  const prune = `$ ${shellLine([...apply, '--prune'])}`;
  const name = (what: Named, message: string, severity: Finding['severity'] = 'warning'): Finding => ({
    id: 'no-longer-wanted',
    severity,
    message,
    fix: `To remove what this folder no longer wants:\n${prune}`,
    ...locateFinding(what),
  });
  const stillThere = (what: Named): Finding =>
    name(what, `${formatName(what)} is no longer in the folder, and is still in the cluster.`);
  const releases = leftovers.releases.filter(({ entry }) => entry.state === undefined);
  return [
    ...releases.map(({ live }) =>
      // In an existing cluster each ingress gets an address of its own, so two can run side by side.
      !survey.isExisting && isReplacedIngress(live, survey.cluster)
        ? name(nameRelease(live), `The new ingress needs ports 80 and 443, which ${live.name} still holds.`, 'error')
        : stillThere(nameRelease(live)),
    ),
    ...[...leftovers.objects.values()]
      .filter(({ entry }) => !entry.state && !releases.some((release) => release.entry.source === entry.source))
      .map(({ entry }) => stillThere(entry)),
    ...leftovers.labels.map(({ namespace, key, value }) =>
      name(
        { kind: 'Namespace', name: namespace },
        `The namespace ${namespace} still has ${key}=${value}, which the folder no longer asks for.`,
      ),
    ),
    ...claims.map((claim) =>
      name(toRef(claim), `The chart's new values would delete ${formatName(toRef(claim))} with its data.`, 'error'),
    ),
  ];
}

import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import type { ApplyCommand } from './collisions.ts';
import type { ConfirmedInventory } from './confirm-inventory.ts';
import { isSameRelease, toReleaseName } from './helm-releases.ts';
import { isSameLabel, type LabelPlan } from './namespace-labels.ts';
import {
  formatObjectName,
  getFindingLocation,
  getUid,
  isVolumeClaim,
  type ObjectName,
  type ResourceObject,
  toObjectRef,
} from './objects.ts';
import { type ClusterScan, getReleaseOwnership, isReplacedIngress } from './scan.ts';

/** Finds the inventory entries that no step wants any more. Finds none while the objects of any step are unknown. */
export function findLeftovers({ sources, items, confirmed }: ClusterScan, labels: LabelPlan): ConfirmedInventory {
  if (sources.some(({ failure }) => failure)) return { objects: new Map(), releases: [], labels: [] };
  const wanted = new Set(items.flatMap(({ live }) => (live === undefined ? [] : getUid(live))));
  // A chart that is current is not rendered, and its CRDs stay as long as the chart does.
  const charts = new Set(sources.flatMap(({ step, chart }) => (chart === undefined ? [] : step.id)));
  // The CRDs of an unclaimed release stay too, since it may belong to someone else.
  for (const { entry } of confirmed.releases) if (entry.state === 'unclaimed') charts.add(entry.source);
  const decided = [...labels.entries, ...labels.writes];
  return {
    objects: new Map(
      [...confirmed.objects].filter(([uid, { entry }]) => !wanted.has(uid) && !charts.has(entry.source)),
    ),
    releases: confirmed.releases.filter(
      ({ live }) => !sources.some(({ chart }) => chart && isSameRelease(chart, live)),
    ),
    labels: confirmed.labels.filter((label) => !decided.some((other) => isSameLabel(label, other))),
  };
}

/**
 * Finds the volume claims that `helm upgrade` would delete, because the release's new values no longer produce them.
 */
export async function findDroppedVolumeClaims(scan: ClusterScan): Promise<ResourceObject[]> {
  const dropped = scan.sources.flatMap((source) => {
    const { chart, failure } = source;
    if (!chart?.live || chart.isCurrent || failure || getReleaseOwnership(scan.confirmed, source) !== 'own') return [];
    const stays = (name: string): boolean =>
      scan.items.some((item) => item.source === source && isVolumeClaim(item.ref) && item.ref.name === name);
    return chart.live.objects
      .filter((object) => isVolumeClaim(toObjectRef(object)) && !stays(object.metadata.name))
      .map((object) => ({ ...toObjectRef(object), namespace: object.metadata.namespace || chart.namespace }));
  });
  const find = await scan.api.lookUp(dropped);
  return dropped.flatMap((ref) => find(ref) ?? []).filter((claim) => !isKeptByHelm(claim));
}

export function isKeptByHelm({ metadata }: ResourceObject): boolean {
  return metadata.annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep';
}

/** Returns the findings for the leftovers when `apply` does not prune them. */
export function reportLeftovers(
  scan: ClusterScan,
  leftovers: ConfirmedInventory,
  volumeClaims: readonly ResourceObject[],
  apply: ApplyCommand,
): Finding[] {
  const prune = `$ ${formatShellLine([...apply, '--prune'])}`;
  const report = (objectName: ObjectName, message: string, severity: Finding['severity'] = 'warning'): Finding => ({
    id: 'no-longer-wanted',
    severity,
    message,
    fix: `To remove what this folder no longer wants:\n${prune}`,
    ...getFindingLocation(objectName),
  });
  const reportStillInstalled = (objectName: ObjectName): Finding =>
    report(objectName, `${formatObjectName(objectName)} is no longer in the folder, but is still in the cluster.`);
  const releases = leftovers.releases.filter(({ entry }) => entry.state === undefined);
  return [
    ...releases.map(({ live }) =>
      // In an existing cluster each ingress gets an address of its own, so two can run side by side.
      !scan.isExisting && isReplacedIngress(live, scan.cluster)
        ? report(toReleaseName(live), `The new ingress needs ports 80 and 443, which ${live.name} still uses.`, 'error')
        : reportStillInstalled(toReleaseName(live)),
    ),
    ...[...leftovers.objects.values()]
      .filter(({ entry }) => !entry.state && !releases.some((release) => release.entry.source === entry.source))
      .map(({ entry }) => reportStillInstalled(entry)),
    ...leftovers.labels.map(({ namespace, key, value }) =>
      report(
        { kind: 'Namespace', name: namespace },
        `The namespace ${namespace} still has ${key}=${value}, which the folder no longer asks for.`,
      ),
    ),
    ...volumeClaims.map((claim) =>
      report(
        toObjectRef(claim),
        `The chart's new values would delete ${formatObjectName(toObjectRef(claim))} with its data.`,
        'error',
      ),
    ),
  ];
}

import type { ClusterApi } from './cluster-api.ts';
import { confirmInventory, refOfNamespace, toInventory } from './held.ts';
import type { Inventory } from './inventory.ts';
import { isSameLabel } from './namespace-labels.ts';
import type { Review } from './review.ts';
import type { Survey } from './survey.ts';

/** The inventory to store before the steps run, so that a run that is cut off leaves nothing that the next one disowns. */
export function listIntended({ survey, labels, leftovers, removal }: Review): Inventory {
  const held = toInventory(survey.held);
  // Pruning also forgets what is no longer wanted and is not the folder's to remove.
  const unwanted = toInventory(leftovers);
  const isForgotten = (entry: { state?: string }): boolean =>
    removal !== undefined &&
    entry.state !== undefined &&
    [...unwanted.objects, ...unwanted.releases].some((one) => one === entry);
  const added = survey.items.filter(
    ({ source, ownership, isChartDefinition }) => ownership === 'new' && (!source.chart || isChartDefinition),
  );
  const charts = survey.sources.flatMap(({ step, chart }) =>
    chart && !chart.live ? { namespace: chart.namespace, name: chart.name, source: step.id } : [],
  );
  // A label that gets a new value is listed with both, until the cluster shows which it has.
  const older = held.labels.filter(
    (old) => !labels.entries.some((one) => isSameLabel(one, old) && one.value === old.value),
  );
  return {
    objects: [
      ...held.objects.filter((entry) => !isForgotten(entry)),
      ...added.map(({ ref, source }) => ({ ...ref, source: source.step.id })),
    ],
    releases: [...held.releases.filter((entry) => !isForgotten(entry)), ...charts],
    labels: [...older, ...labels.entries],
  };
}

/** What has come of the intended inventory. `finished` are the ids of the steps that have just succeeded. */
export async function settle(
  api: ClusterApi,
  { items, sources }: Survey,
  intended: Inventory,
  finished: ReadonlySet<string>,
): Promise<Inventory> {
  await api.discover();
  const find = await api.lookUp([
    ...intended.objects,
    ...intended.labels.map(({ namespace }) => refOfNamespace(namespace)),
  ]);
  return toInventory(await confirmInventory(api, intended, find, { objects: items, sources, finished }));
}

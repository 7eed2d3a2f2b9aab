import type { ClusterApi } from './cluster-api.ts';
import { confirmInventory, toInventory, toNamespaceRef } from './confirm-inventory.ts';
import type { Inventory } from './inventory.ts';
import { isSameLabel } from './namespace-labels.ts';
import type { ClusterReview } from './review.ts';
import type { ClusterScan } from './scan.ts';

/**
 * Builds the inventory to store before the steps run, so that the next run recognizes what an interrupted run created.
 */
export function buildIntendedInventory({ scan, labels, leftovers, removal }: ClusterReview): Inventory {
  const confirmed = toInventory(scan.confirmed);
  // Pruning also drops the unwanted entries whose objects the folder may not remove.
  const unwanted = toInventory(leftovers);
  const isForgotten = (entry: { state?: string }): boolean =>
    removal !== undefined &&
    entry.state !== undefined &&
    [...unwanted.objects, ...unwanted.releases].some((other) => other === entry);
  const added = scan.items.filter(
    ({ source, ownership, isChartCrd }) => ownership === 'new' && (!source.chart || isChartCrd),
  );
  const charts = scan.sources.flatMap(({ step, chart }) =>
    chart && !chart.live ? { namespace: chart.namespace, name: chart.name, source: step.id } : [],
  );
  // A label whose value changes is listed with both values, until the cluster shows which one it has.
  const older = confirmed.labels.filter(
    (old) => !labels.entries.some((label) => isSameLabel(label, old) && label.value === old.value),
  );
  return {
    objects: [
      ...confirmed.objects.filter((entry) => !isForgotten(entry)),
      ...added.map(({ ref, source }) => ({ ...ref, source: source.step.id })),
    ],
    releases: [...confirmed.releases.filter((entry) => !isForgotten(entry)), ...charts],
    labels: [...older, ...labels.entries],
  };
}

/** Confirms the intended inventory after the steps have run. `finished` has the ids of the steps that succeeded. */
export async function buildFinalInventory(
  api: ClusterApi,
  { items, sources }: ClusterScan,
  intended: Inventory,
  finished: ReadonlySet<string>,
): Promise<Inventory> {
  await api.discover();
  const find = await api.lookUp([
    ...intended.objects,
    ...intended.labels.map(({ namespace }) => toNamespaceRef(namespace)),
  ]);
  return toInventory(await confirmInventory(api, intended, find, { objects: items, sources, finished }));
}

import { isDeepStrictEqual } from 'node:util';
import { valuesFile } from '../../addons/install/helm.ts';
import { valueAt } from '../../model/spec.ts';
import { type Creations, formatLoggedType, isWithin } from './apply-logs.ts';
import type { ClusterApi, Lookup } from './cluster-api.ts';
import { type HelmRelease, isSameRelease, readRelease } from './helm-releases.ts';
import type { Inventory, LabelEntry, ObjectEntry, ReleaseEntry } from './inventory.ts';
import { getUid, isDefinition, type ObjectRef, type Resource, toRef, wasAppliedFrom } from './objects.ts';
import type { ChartState, Source } from './sources.ts';

export interface HeldObject {
  entry: ObjectEntry;
  live: Resource;
}

export interface HeldRelease {
  entry: ReleaseEntry;
  live: HelmRelease;
}

/** The inventory entries that still match the cluster, with their live objects and releases. */
export interface Held {
  /** Keyed by UID. */
  objects: Map<string, HeldObject>;
  releases: HeldRelease[];
  labels: LabelEntry[];
}

/** What the steps would send now. It identifies the folder's objects after an interrupted run. */
export interface Wanted {
  objects: readonly { ref: ObjectRef; object: Resource }[];
  sources: readonly Source[];
  /** The ids of the steps that have just succeeded. Their objects are the folder's without further evidence. */
  finished?: ReadonlySet<string>;
}

export function refOfNamespace(name: string): ObjectRef {
  return { group: '', kind: 'Namespace', name };
}

export function holdObject(confirmed: Held, live: Resource, source: string, state?: ObjectEntry['state']): void {
  confirmed.objects.set(getUid(live), { entry: { ...toRef(live), uid: getUid(live), source, state }, live });
}

export function holdRelease(
  confirmed: Held,
  live: HelmRelease,
  fields: Pick<ReleaseEntry, 'source' | 'digest' | 'state'>,
): void {
  const { namespace, name, firstDeployed } = live;
  const others = confirmed.releases.filter((release) => !isSameRelease(release.live, live));
  confirmed.releases = [...others, { entry: { ...fields, namespace, name, firstDeployed }, live }];
}

export function toInventory({ objects, releases, labels }: Held): Inventory {
  return {
    objects: [...objects.values()].map(({ entry }) => entry),
    releases: releases.map(({ entry }) => entry),
    labels,
  };
}

/** helm merges `--set` into the values that it stores, so the key that kubeusher overrides is not compared. */
function hasSameValues({ values }: HelmRelease, chart: ChartState): boolean {
  const key = chart.overrides.at(-1)?.replace(/=.*/, '').split('.').at(-1);
  const omitOverride = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value ?? null, (name, child) => (name === key ? undefined : child)));
  return isDeepStrictEqual(omitOverride(values), omitOverride(chart.values));
}

/**
 * Keeps the entries that still match the cluster. An entry with a UID is valid while its object has that UID. An entry
 * without one was written before its step ran, so the live object is the folder's only if it matches what the step
 * sends.
 */
export async function confirmInventory(
  api: ClusterApi,
  inventory: Inventory,
  find: Lookup,
  wanted: Wanted,
): Promise<Held> {
  const { finished = new Set() } = wanted;
  const confirmed: Held = { objects: new Map(), releases: [], labels: [] };
  for (const entry of inventory.objects) {
    const live = find(entry);
    if (live === undefined || (entry.uid ?? getUid(live)) !== getUid(live)) continue;
    const matchesManifest = (): boolean =>
      // CRDs are created without kubectl's annotation. Assuming ownership is safe, since a CRD in use is never removed.
      isDefinition(entry) ||
      wanted.objects.some(({ ref, object }) => find(ref) === live && wasAppliedFrom(live, object));
    const isConfirmed = entry.uid !== undefined || finished.has(entry.source) || matchesManifest();
    holdObject(confirmed, live, entry.source, isConfirmed ? entry.state : 'unclaimed');
  }
  for (const entry of inventory.releases) {
    const chart = wanted.sources.find((source) => source.chart && isSameRelease(source.chart, entry))?.chart;
    const live = chart !== undefined && wanted.finished === undefined ? chart.live : await readRelease(api, entry);
    if (live === undefined || (entry.firstDeployed ?? live.firstDeployed) !== live.firstDeployed) continue;
    const isDone = finished.has(entry.source);
    const isConfirmed =
      entry.firstDeployed !== undefined || isDone || (chart !== undefined && hasSameValues(live, chart));
    holdRelease(confirmed, live, {
      source: entry.source,
      digest: isDone ? chart?.digest : entry.digest,
      state: isConfirmed ? entry.state : 'unclaimed',
    });
  }
  confirmed.labels = inventory.labels.filter(({ namespace, uid, field, key, value }) => {
    const live = find(refOfNamespace(namespace));
    return live?.metadata.uid === uid && valueAt(live.metadata, field, key) === value;
  });
  return confirmed;
}

/** The `source` of an entry that is known only from a log. */
const EARLIER_APPLY = 'an earlier apply';

/** Records what the logs report as created, provided that its creation time in the cluster matches the log. */
export async function holdCreations(
  api: ClusterApi,
  confirmed: Held,
  creations: Creations,
  known: readonly Resource[],
): Promise<void> {
  const candidates = [...known];
  const getName = (live: Resource): string => `${formatLoggedType(toRef(live))}/${live.metadata.name}`;
  const names = new Set(known.map(getName));
  // Objects that have since been removed from the manifests must be searched for, as the log omits their namespaces.
  for (const { type, name } of creations.objects) {
    const served = api.types.find((candidate) => formatLoggedType(candidate) === type);
    if (served === undefined || names.has(`${type}/${name}`)) continue;
    names.add(`${type}/${name}`);
    const selector = `--field-selector=metadata.name=${name}`;
    const list = (...scope: string[]): Promise<Resource[]> => api.get(served.name, selector, ...scope);
    // A user who is limited to one namespace can only have created the object there.
    candidates.push(...(await list('--all-namespaces').catch(() => list())));
  }
  for (const live of candidates) {
    const { creationTimestamp } = live.metadata;
    if (
      creations.objects.some(
        (logged) => `${logged.type}/${logged.name}` === getName(live) && isWithin(creationTimestamp, logged),
      )
    )
      holdObject(confirmed, live, confirmed.objects.get(getUid(live))?.entry.source ?? EARLIER_APPLY);
  }
  for (const creation of creations.releases) {
    const live = await readRelease(api, creation);
    if (live === undefined || !isWithin(live.firstDeployed, creation)) continue;
    const source = valuesFile(live.name);
    holdRelease(confirmed, live, { source });
    const find = await api.lookUp(live.definitions.map(toRef));
    // Helm does not log the CRDs that it creates, so only their creation time identifies them.
    const startedAt = Math.floor(creation.start / 1000) * 1000;
    for (const crd of live.definitions.flatMap((manifest) => find(toRef(manifest)) ?? [])) {
      const created = Date.parse(crd.metadata.creationTimestamp ?? '');
      if (created >= startedAt && created <= Date.parse(live.firstDeployed)) holdObject(confirmed, crd, source);
    }
  }
}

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

/** The entries of an inventory that the cluster still bears out. */
export interface Held {
  /** By UID. */
  objects: Map<string, HeldObject>;
  releases: HeldRelease[];
  labels: LabelEntry[];
}

/** What the steps would send now, which tells the folder's objects after a run that was cut off. */
export interface Wanted {
  objects: readonly { ref: ObjectRef; object: Resource }[];
  sources: readonly Source[];
  /** The ids of steps that have just succeeded, whose objects need no other sign. */
  finished?: ReadonlySet<string>;
}

export function refOfNamespace(name: string): ObjectRef {
  return { group: '', kind: 'Namespace', name };
}

export function holdObject(held: Held, live: Resource, source: string, state?: ObjectEntry['state']): void {
  held.objects.set(getUid(live), { entry: { ...toRef(live), uid: getUid(live), source, state }, live });
}

export function holdRelease(
  held: Held,
  live: HelmRelease,
  more: Pick<ReleaseEntry, 'source' | 'digest' | 'state'>,
): void {
  const { namespace, name, firstDeployed } = live;
  const others = held.releases.filter((one) => !isSameRelease(one.live, live));
  held.releases = [...others, { entry: { ...more, namespace, name, firstDeployed }, live }];
}

export function toInventory({ objects, releases, labels }: Held): Inventory {
  return {
    objects: [...objects.values()].map(({ entry }) => entry),
    releases: releases.map(({ entry }) => entry),
    labels,
  };
}

/** helm merges `--set` into the values that it stores, so a value that was set is left out of the comparison. */
function hasValuesOf({ values }: HelmRelease, chart: ChartState): boolean {
  const key = chart.overrides.at(-1)?.replace(/=.*/, '').split('.').at(-1);
  const drop = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value ?? null, (name, one) => (name === key ? undefined : one)));
  return isDeepStrictEqual(drop(values), drop(chart.values));
}

/**
 * An entry with a UID holds while its object has that UID. One without was written before a step ran, so the object
 * that is there now is the folder's only if it is what that step sends.
 */
export async function confirmInventory(
  api: ClusterApi,
  inventory: Inventory,
  find: Lookup,
  wanted: Wanted,
): Promise<Held> {
  const { finished = new Set() } = wanted;
  const held: Held = { objects: new Map(), releases: [], labels: [] };
  for (const entry of inventory.objects) {
    const live = find(entry);
    if (live === undefined || (entry.uid ?? getUid(live)) !== getUid(live)) continue;
    const isSent = (): boolean =>
      // Definitions are created without kubectl's annotation, and are never removed while they are in use.
      isDefinition(entry) ||
      wanted.objects.some(({ ref, object }) => find(ref) === live && wasAppliedFrom(live, object));
    const isSure = entry.uid !== undefined || finished.has(entry.source) || isSent();
    holdObject(held, live, entry.source, isSure ? entry.state : 'unclaimed');
  }
  for (const entry of inventory.releases) {
    const chart = wanted.sources.find((source) => source.chart && isSameRelease(source.chart, entry))?.chart;
    const live = chart !== undefined && wanted.finished === undefined ? chart.live : await readRelease(api, entry);
    if (live === undefined || (entry.firstDeployed ?? live.firstDeployed) !== live.firstDeployed) continue;
    const isDone = finished.has(entry.source);
    const isSure = entry.firstDeployed !== undefined || isDone || (chart !== undefined && hasValuesOf(live, chart));
    holdRelease(held, live, {
      source: entry.source,
      digest: isDone ? chart?.digest : entry.digest,
      state: isSure ? entry.state : 'unclaimed',
    });
  }
  held.labels = inventory.labels.filter(({ namespace, uid, field, key, value }) => {
    const live = find(refOfNamespace(namespace));
    return live?.metadata.uid === uid && valueAt(live.metadata, field, key) === value;
  });
  return held;
}

/** The source of an object that is known only from a log. */
const EARLIER = 'an earlier apply';

/** Adds what the logs say was created, where the cluster shows that it came to be at that very time. */
export async function holdCreations(
  api: ClusterApi,
  held: Held,
  creations: Creations,
  known: readonly Resource[],
): Promise<void> {
  const candidates = [...known];
  const getName = (live: Resource): string => `${formatLoggedType(toRef(live))}/${live.metadata.name}`;
  const names = new Set(known.map(getName));
  // These have been taken out of the manifests since, and the log does not give their namespaces.
  for (const { type, name } of creations.objects) {
    const served = api.types.find((one) => formatLoggedType(one) === type);
    if (served === undefined || names.has(`${type}/${name}`)) continue;
    names.add(`${type}/${name}`);
    const selector = `--field-selector=metadata.name=${name}`;
    const list = (...scope: string[]): Promise<Resource[]> => api.get(served.name, selector, ...scope);
    // A user who is confined to one namespace can only have made it there.
    candidates.push(...(await list('--all-namespaces').catch(() => list())));
  }
  for (const live of candidates) {
    const { creationTimestamp } = live.metadata;
    if (
      creations.objects.some((one) => `${one.type}/${one.name}` === getName(live) && isWithin(creationTimestamp, one))
    )
      holdObject(held, live, held.objects.get(getUid(live))?.entry.source ?? EARLIER);
  }
  for (const creation of creations.releases) {
    const live = await readRelease(api, creation);
    if (live === undefined || !isWithin(live.firstDeployed, creation)) continue;
    const source = valuesFile(live.name);
    holdRelease(held, live, { source });
    const find = await api.lookUp(live.definitions.map(toRef));
    // Helm says nothing about the definitions that it creates, so only their age can tell.
    const began = Math.floor(creation.start / 1000) * 1000;
    for (const definition of live.definitions.flatMap((one) => find(toRef(one)) ?? [])) {
      const created = Date.parse(definition.metadata.creationTimestamp ?? '');
      if (created >= began && created <= Date.parse(live.firstDeployed)) holdObject(held, definition, source);
    }
  }
}

import { isDeepStrictEqual } from 'node:util';
import { getValuesFile } from '../../addons/install/helm.ts';
import { getValueAt } from '../../model/spec.ts';
import { formatLoggedType, isWithinTimeRange, type LoggedCreations } from './apply-logs.ts';
import type { ClusterApi, ObjectLookup } from './cluster-api.ts';
import { type HelmRelease, isSameRelease, readHelmRelease } from './helm-releases.ts';
import type { Inventory, LabelEntry, ObjectEntry, ReleaseEntry } from './inventory.ts';
import { getUid, isCrd, type ObjectRef, type ResourceObject, toObjectRef, wasAppliedFrom } from './objects.ts';
import type { ChartState, StepSource } from './step-sources.ts';

export interface ConfirmedObject {
  entry: ObjectEntry;
  live: ResourceObject;
}

export interface ConfirmedRelease {
  entry: ReleaseEntry;
  live: HelmRelease;
}

/** The inventory entries that still match the cluster, with their live objects and releases. */
export interface ConfirmedInventory {
  /** Keyed by UID. */
  objects: Map<string, ConfirmedObject>;
  releases: ConfirmedRelease[];
  labels: LabelEntry[];
}

/** What the steps would send now. It identifies the folder's objects after an interrupted run. */
export interface WantedState {
  objects: readonly { ref: ObjectRef; object: ResourceObject }[];
  sources: readonly StepSource[];
  /** The ids of the steps that have just succeeded. Their objects are the folder's without further evidence. */
  finished?: ReadonlySet<string>;
}

export function toNamespaceRef(name: string): ObjectRef {
  return { group: '', kind: 'Namespace', name };
}

export function recordObject(
  confirmed: ConfirmedInventory,
  live: ResourceObject,
  source: string,
  state?: ObjectEntry['state'],
): void {
  confirmed.objects.set(getUid(live), { entry: { ...toObjectRef(live), uid: getUid(live), source, state }, live });
}

export function recordRelease(
  confirmed: ConfirmedInventory,
  live: HelmRelease,
  fields: Pick<ReleaseEntry, 'source' | 'digest' | 'state'>,
): void {
  const { namespace, name, firstDeployed } = live;
  const others = confirmed.releases.filter((release) => !isSameRelease(release.live, live));
  confirmed.releases = [...others, { entry: { ...fields, namespace, name, firstDeployed }, live }];
}

export function toInventory({ objects, releases, labels }: ConfirmedInventory): Inventory {
  return {
    objects: [...objects.values()].map(({ entry }) => entry),
    releases: releases.map(({ entry }) => entry),
    labels,
  };
}

/** helm merges `--set` into the values that it stores, so the keys that kubeusher overrides are not compared. */
function hasSameValues({ values }: HelmRelease, chart: ChartState): boolean {
  const keys = chart.overrides.map((argument) => argument.replace(/=.*/, '').split('.').at(-1));
  const omitOverride = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value ?? null, (name, child) => (keys.includes(name) ? undefined : child)));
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
  find: ObjectLookup,
  wanted: WantedState,
): Promise<ConfirmedInventory> {
  const { finished = new Set() } = wanted;
  const confirmed: ConfirmedInventory = { objects: new Map(), releases: [], labels: [] };
  for (const entry of inventory.objects) {
    const live = find(entry);
    if (live === undefined || (entry.uid ?? getUid(live)) !== getUid(live)) continue;
    const matchesManifest = (): boolean =>
      // CRDs are created without kubectl's annotation. Assuming ownership is safe, since a CRD in use is never removed.
      isCrd(entry) || wanted.objects.some(({ ref, object }) => find(ref) === live && wasAppliedFrom(live, object));
    const isConfirmed = entry.uid !== undefined || finished.has(entry.source) || matchesManifest();
    recordObject(confirmed, live, entry.source, isConfirmed ? entry.state : 'unclaimed');
  }
  for (const entry of inventory.releases) {
    const chart = wanted.sources.find((source) => source.chart && isSameRelease(source.chart, entry))?.chart;
    const live = chart !== undefined && wanted.finished === undefined ? chart.live : await readHelmRelease(api, entry);
    if (live === undefined || (entry.firstDeployed ?? live.firstDeployed) !== live.firstDeployed) continue;
    const isDone = finished.has(entry.source);
    const isConfirmed =
      entry.firstDeployed !== undefined || isDone || (chart !== undefined && hasSameValues(live, chart));
    recordRelease(confirmed, live, {
      source: entry.source,
      digest: isDone ? chart?.digest : entry.digest,
      state: isConfirmed ? entry.state : 'unclaimed',
    });
  }
  confirmed.labels = inventory.labels.filter(({ namespace, uid, field, key, value }) => {
    const live = find(toNamespaceRef(namespace));
    return live?.metadata.uid === uid && getValueAt(live.metadata, field, key) === value;
  });
  return confirmed;
}

/** The `source` of an entry that is known only from a log. */
const EARLIER_APPLY = 'an earlier apply';

/** Records what the logs report as created, provided that its creation time in the cluster matches the log. */
export async function recordLoggedCreations(
  api: ClusterApi,
  confirmed: ConfirmedInventory,
  creations: LoggedCreations,
  known: readonly ResourceObject[],
): Promise<void> {
  const candidates = [...known];
  const getName = (live: ResourceObject): string => `${formatLoggedType(toObjectRef(live))}/${live.metadata.name}`;
  const names = new Set(known.map(getName));
  // Objects that have since been removed from the manifests must be searched for, as the log omits their namespaces.
  for (const { type, name } of creations.objects) {
    const served = api.types.find((candidate) => formatLoggedType(candidate) === type);
    if (served === undefined || names.has(`${type}/${name}`)) continue;
    names.add(`${type}/${name}`);
    const selector = `--field-selector=metadata.name=${name}`;
    const list = (...scope: string[]): Promise<ResourceObject[]> => api.get(served.name, selector, ...scope);
    // A user who is limited to one namespace can only have created the object there.
    candidates.push(...(await list('--all-namespaces').catch(() => list())));
  }
  for (const live of candidates) {
    const { creationTimestamp } = live.metadata;
    if (
      creations.objects.some(
        (logged) => `${logged.type}/${logged.name}` === getName(live) && isWithinTimeRange(creationTimestamp, logged),
      )
    )
      recordObject(confirmed, live, confirmed.objects.get(getUid(live))?.entry.source ?? EARLIER_APPLY);
  }
  for (const creation of creations.releases) {
    const live = await readHelmRelease(api, creation);
    if (live === undefined || !isWithinTimeRange(live.firstDeployed, creation)) continue;
    const source = getValuesFile(live.name);
    recordRelease(confirmed, live, { source });
    const find = await api.lookUp(live.crds.map(toObjectRef));
    // Helm does not log the CRDs that it creates, so only their creation time identifies them.
    const startedAt = Math.floor(creation.start / 1000) * 1000;
    for (const crd of live.crds.flatMap((manifest) => find(toObjectRef(manifest)) ?? [])) {
      const created = Date.parse(crd.metadata.creationTimestamp ?? '');
      if (created >= startedAt && created <= Date.parse(live.firstDeployed)) recordObject(confirmed, crd, source);
    }
  }
}

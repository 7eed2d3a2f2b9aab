import { ADDONS, getAddon } from '../../addons/addons.ts';
import { systemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { readCreations } from './apply-logs.ts';
import type { ClusterApi, Lookup } from './cluster-api.ts';
import { confirmInventory, type Held, holdCreations, holdObject, holdRelease, refOfNamespace } from './held.ts';
import { belongsTo, isHook, isSameRelease, nameRelease, type ReleaseRef } from './helm-releases.ts';
import { EMPTY, type InventoryStore } from './inventory.ts';
import {
  formatName,
  getUid,
  isDefinition,
  isNamespace,
  type ObjectRef,
  type Resource,
  toRef,
  wasAppliedFrom,
} from './objects.ts';
import { type ChartRenderer, type Manifest, resolveRef } from './render.ts';
import { readSources, type Source } from './sources.ts';

/**
 * Whose an object or a release is. `shared` is a namespace or a chart's definition that was there before: it is used,
 * but never replaced or removed. `foreign` is a collision. The inventory's schema explains `built-in` and `unclaimed`.
 */
export type Ownership = 'new' | 'own' | 'built-in' | 'shared' | 'unclaimed' | 'foreign';

/** An object that the folder wants. */
export interface Item extends Manifest {
  source: Source;
  ref: ObjectRef;
  live: Resource | undefined;
  ownership: Ownership;
}

/** What the user has agreed to. */
export interface Choices {
  prune: boolean;
  /** Names, as `formatName` writes them, that the folder may take as its own. */
  claims: readonly string[];
}

/**
 * How a cluster came to be without an inventory. `started`: this run started it, so all in it is the distribution's.
 * `applied`: the folder has been applied to it before. `met`: it has not.
 */
export type History = 'started' | 'applied' | 'met';

export interface SurveySetting {
  api: ClusterApi;
  cluster: Cluster;
  minor: number;
  /** Where objects without a namespace go. */
  namespace: string;
  store: InventoryStore;
  history: History;
  choices: Choices;
  renderer?: ChartRenderer;
  redirect(argument: string): string;
}

/** What the folder wants, what the cluster holds, and whose each thing is. */
export interface Survey extends Pick<SurveySetting, 'api' | 'cluster' | 'minor' | 'choices'> {
  /** The folder did not build this cluster. */
  isExisting: boolean;
  hasInventory: boolean;
  sources: Source[];
  items: Item[];
  held: Held;

  find: Lookup;
}

/** Whether a release is an ingress whose place another one takes, which may be the distribution's own. */
export function isReplacedIngress({ name }: ReleaseRef, { ingress }: Cluster): boolean {
  const isIngress = ADDONS.some(({ slot, installer }) => slot === 'ingress' && installer?.chart?.name === name);
  return isIngress && ingress !== null && (ingress.bundled || getAddon(ingress.name).installer?.chart?.name !== name);
}

export function getReleaseOwnership({ held }: Pick<Survey, 'held'>, { chart }: Source): Ownership {
  if (chart?.live === undefined) return 'new';
  const entry = held.releases.find(({ live }) => isSameRelease(live, chart))?.entry;
  return entry === undefined ? 'foreign' : (entry.state ?? 'own');
}

/** What Kubernetes itself puts into every namespace. */
export function isNamespaceFixture(object: Resource): boolean {
  const { group, kind, name } = toRef(object);
  const account = object.metadata.annotations?.['kubernetes.io/service-account.name'];
  const isToken = kind === 'Secret' && account === 'default' && /^default-token-\w{5}$/.test(name);
  return (
    group === '' && (isToken || ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'].includes(`${kind}/${name}`))
  );
}

class Judge {
  private readonly isExisting: boolean;
  private hasOwnCni = false;

  constructor(
    private readonly setting: SurveySetting,
    private readonly held: Held,
    private readonly find: Lookup,
    /** Undefined where the inventory has been kept, and so has the last word. */
    private readonly history: History | undefined,
  ) {
    this.isExisting = DISTROS[setting.cluster.distro].provider === 'existing';
  }

  private isClaimed(name: string): boolean {
    return this.setting.choices.claims.includes(name);
  }

  holdRelease({ step, chart }: Source): void {
    if (chart?.live === undefined) return;
    const entry = this.held.releases.find(({ live }) => isSameRelease(live, chart))?.entry;
    const isClaimed = this.isClaimed(formatName(nameRelease(chart)));
    if (entry === undefined && !isClaimed && this.history !== 'applied') return;
    const state = isClaimed ? undefined : entry === undefined ? 'unclaimed' : entry.state;
    holdRelease(this.held, chart.live, { source: step.id, digest: chart.isCurrent ? chart.digest : undefined, state });
    this.hasOwnCni ||= step.phase === 'network' && state === undefined;
  }

  /** What a cluster's distribution made is the folder's to change, but removing it would break the cluster. */
  private isBuiltIn({ namespace = '' }: ObjectRef, live: Resource, isClaimed: boolean): boolean {
    const { cluster } = this.setting;
    const around = this.find(refOfNamespace(namespace));
    if (isNamespaceFixture(live) && (!this.isExisting || (around && this.held.objects.has(getUid(around)))))
      return true;
    const isSystem = (): boolean => systemNamespaces(cluster, DISTROS[cluster.distro]).includes(namespace);
    return (
      this.history === 'started' || (isClaimed && (namespace === 'kube-system' || (!this.isExisting && isSystem())))
    );
  }

  judge(item: Omit<Item, 'ownership'>): Ownership {
    const { source, ref, live, object } = item;
    if (live === undefined) return 'new';
    const { chart, step } = source;
    if (chart !== undefined && !item.isChartDefinition) {
      const release = getReleaseOwnership({ held: this.held }, source);
      // What is left of a release whose record is gone is still somebody's.
      return release !== 'new' && (belongsTo(live, chart) || (isHook(object) && isHook(live))) ? release : 'foreign';
    }
    const hold = (state?: 'built-in' | 'unclaimed'): Ownership => {
      holdObject(this.held, live, step.id, state);
      return state ?? 'own';
    };
    const entry = this.held.objects.get(getUid(live))?.entry;
    if (entry !== undefined && entry.state !== 'unclaimed') return hold(entry.state);
    if (item.isChartDefinition && this.isClaimed(formatName(ref))) return hold();
    if (isNamespace(ref) || item.isChartDefinition) {
      this.held.objects.delete(getUid(live));
      return 'shared';
    }
    // rke applies the generated manifests itself, before the steps that would put them on record.
    if (!this.isExisting && step.phase !== 'apps' && wasAppliedFrom(live, object)) return hold();
    // A CNI's operator creates definitions too, which a later version of its chart then brings along.
    if (step.phase === 'network' && isDefinition(ref) && this.hasOwnCni) return hold('built-in');
    const isClaimed = this.isClaimed(formatName(ref));
    if (this.isBuiltIn(ref, live, isClaimed)) return hold('built-in');
    if (isClaimed) return hold();
    return entry !== undefined || this.history === 'applied' ? hold('unclaimed') : 'foreign';
  }

  /** Entries that no step wants any more can be claimed too, so that they can be removed. */
  claimRest(): void {
    for (const { entry } of [...this.held.objects.values(), ...this.held.releases]) {
      const name = formatName('kind' in entry ? entry : nameRelease(entry));
      if (entry.state === 'unclaimed' && this.isClaimed(name)) entry.state = undefined;
    }
  }
}

/** Only reads. Throws a `Setback` for anything that cannot be read. */
export async function surveyCluster(steps: readonly Step[], setting: SurveySetting): Promise<Survey> {
  const { api, cluster, minor, choices, store } = setting;
  const [stored] = await Promise.all([store.read(api), api.discover()]);
  const inventory = stored ?? EMPTY;
  const creations = readCreations(api.looking.folder, stored);
  const owned = [...inventory.releases.filter(({ state }) => state === undefined), ...creations.releases];
  const leaving = choices.prune ? owned.filter((release) => isReplacedIngress(release, cluster)) : [];
  const isExisting = DISTROS[cluster.distro].provider === 'existing';
  // The nodes are upgraded before the charts, and a new chart may refuse the Kubernetes that runs now.
  const chartMinor = isExisting ? minor : Math.max(minor, cluster.release.minor);
  const sources = await readSources(steps, { ...setting, minor: chartMinor, inventory, leaving });

  const all = sources.flatMap(({ manifests }) => manifests.map(({ object }) => object));
  const wanted = sources.flatMap((source) =>
    source.manifests.map((manifest) => {
      const ref = resolveRef(api, manifest.object, source.chart?.namespace ?? setting.namespace, all);
      return { ...manifest, source, ref };
    }),
  );
  const namespaces = [
    // Only a fixture needs its namespace read, which a user who is confined to one may not be allowed.
    ...wanted.flatMap(({ object, ref }) => (isNamespaceFixture(object) ? (ref.namespace ?? []) : [])),
    ...inventory.labels.map(({ namespace }) => namespace),
  ];
  const find = await api.lookUp([
    ...wanted.map(({ ref }) => ref),
    ...inventory.objects,
    ...namespaces.map(refOfNamespace),
  ]);
  const held = await confirmInventory(api, inventory, find, { objects: wanted, sources });
  const known = [...wanted.map(({ ref }) => ref), ...inventory.objects].flatMap((ref) => find(ref) ?? []);
  await holdCreations(api, held, creations, known);

  const judge = new Judge(setting, held, find, stored === undefined ? setting.history : undefined);
  for (const source of sources) judge.holdRelease(source);
  const items = wanted
    .map((item) => ({ ...item, live: find(item.ref) }))
    .map((item): Item => ({ ...item, ownership: judge.judge(item) }));
  judge.claimRest();
  return { api, cluster, minor, choices, isExisting, hasInventory: stored !== undefined, sources, items, held, find };
}

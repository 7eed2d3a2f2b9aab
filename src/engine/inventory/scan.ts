import { ADDONS, findInstaller, getAddon } from '../../addons/addons.ts';
import { listSystemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { readLoggedCreations } from './apply-logs.ts';
import type { ClusterApi, ObjectLookup } from './cluster-api.ts';
import {
  type ConfirmedInventory,
  confirmInventory,
  recordLoggedCreations,
  recordObject,
  recordRelease,
  toNamespaceRef,
} from './confirm-inventory.ts';
import { belongsToRelease, isHelmHook, isSameRelease, type ReleaseRef, toReleaseName } from './helm-releases.ts';
import { EMPTY_INVENTORY, type InventoryStore } from './inventory.ts';
import {
  formatObjectName,
  getUid,
  isCrd,
  isNamespace,
  type ObjectRef,
  type ResourceObject,
  toObjectRef,
  wasAppliedFrom,
} from './objects.ts';
import { listProvisionedVolumes } from './provisioned-volumes.ts';
import { type ChartRenderer, type RenderedManifest, resolveObjectRef } from './render.ts';
import { readStepSources, type StepSource } from './step-sources.ts';

/**
 * Who owns an object or a release. `shared` is a namespace or a chart's CRD that already existed: it is used, but never
 * replaced or removed. `foreign` is a conflict. The inventory's schema explains `built-in` and `unclaimed`.
 */
export type Ownership = 'new' | 'own' | 'built-in' | 'shared' | 'unclaimed' | 'foreign';

/** An object that a step would send, with its live counterpart and its owner. */
export interface ScannedItem extends RenderedManifest {
  source: StepSource;
  ref: ObjectRef;
  live: ResourceObject | undefined;
  ownership: Ownership;
}

/** What the user has agreed to. */
export interface OwnershipChoices {
  prune: boolean;
  /** The objects and releases that the folder may take over, in the format of `formatObjectName`. */
  claims: readonly string[];
}

/**
 * Why a cluster has no inventory. `started`: this run started it, so the distribution created everything in it.
 * `applied`: the folder has been applied to it before. `never-applied`: it is an existing cluster that is new to the
 * folder.
 */
export type ClusterHistory = 'started' | 'applied' | 'never-applied';

export interface ScanOptions {
  api: ClusterApi;
  cluster: Cluster;
  minor: number;
  /** The namespace for objects that do not specify one. */
  namespace: string;
  store: InventoryStore;
  history: ClusterHistory;
  choices: OwnershipChoices;
  renderer?: ChartRenderer;
  redirect(argument: string): string;
}

/** The objects that the folder wants, their state in the cluster, and who owns each. */
export interface ClusterScan extends Pick<ScanOptions, 'api' | 'cluster' | 'minor' | 'choices'> {
  /** The folder did not build this cluster. */
  isExisting: boolean;
  hasInventory: boolean;
  sources: StepSource[];
  items: ScannedItem[];
  confirmed: ConfirmedInventory;
  find: ObjectLookup;
}

/** Whether a release is an ingress controller that the spec replaces with another, possibly the bundled one. */
export function isReplacedIngress(release: ReleaseRef, { ingress }: Cluster): boolean {
  const { name } = release;
  const isIngress = ADDONS.some(({ slot, installer }) => slot === 'ingress' && installer === findInstaller(release));
  return isIngress && ingress !== null && (ingress.bundled || getAddon(ingress.name).installer?.chart?.name !== name);
}

export function getReleaseOwnership(confirmed: ConfirmedInventory, { chart }: StepSource): Ownership {
  if (chart?.live === undefined) return 'new';
  const entry = confirmed.releases.find(({ live }) => isSameRelease(live, chart))?.entry;
  return entry === undefined ? 'foreign' : (entry.state ?? 'own');
}

/** Whether Kubernetes itself creates this object in every namespace. */
export function isNamespaceDefault(object: ResourceObject): boolean {
  const { group, kind, name } = toObjectRef(object);
  const account = object.metadata.annotations?.['kubernetes.io/service-account.name'];
  const isToken = kind === 'Secret' && account === 'default' && /^default-token-\w{5}$/.test(name);
  return (
    group === '' && (isToken || ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'].includes(`${kind}/${name}`))
  );
}

class OwnershipClassifier {
  private readonly isExisting: boolean;
  private hasOwnCni = false;

  constructor(
    private readonly options: ScanOptions,
    private readonly confirmed: ConfirmedInventory,
    private readonly find: ObjectLookup,
    /** Undefined if the cluster has an inventory, which then decides alone. */
    private readonly history: ClusterHistory | undefined,
  ) {
    this.isExisting = DISTROS[options.cluster.distro].provider === 'existing';
  }

  private isClaimed(name: string): boolean {
    return this.options.choices.claims.includes(name);
  }

  classifyRelease({ step, chart }: StepSource): void {
    if (chart?.live === undefined) return;
    const entry = this.confirmed.releases.find(({ live }) => isSameRelease(live, chart))?.entry;
    const isClaimed = this.isClaimed(formatObjectName(toReleaseName(chart)));
    if (entry === undefined && !isClaimed && this.history !== 'applied') return;
    const state = isClaimed ? undefined : entry === undefined ? 'unclaimed' : entry.state;
    recordRelease(this.confirmed, chart.live, {
      source: step.id,
      digest: chart.isCurrent ? chart.digest : undefined,
      state,
    });
    this.hasOwnCni ||= step.phase === 'network' && state === undefined;
  }

  /** The folder may change an object that the distribution created, but removing it would break the cluster. */
  private isBuiltIn({ namespace = '' }: ObjectRef, live: ResourceObject, isClaimed: boolean): boolean {
    const { cluster } = this.options;
    const liveNamespace = this.find(toNamespaceRef(namespace));
    if (
      isNamespaceDefault(live) &&
      (!this.isExisting || (liveNamespace && this.confirmed.objects.has(getUid(liveNamespace))))
    )
      return true;
    const isSystem = (): boolean => listSystemNamespaces(cluster, DISTROS[cluster.distro]).includes(namespace);
    return (
      this.history === 'started' || (isClaimed && (namespace === 'kube-system' || (!this.isExisting && isSystem())))
    );
  }

  classifyObject(item: Omit<ScannedItem, 'ownership'>): Ownership {
    const { source, ref, live, object } = item;
    if (live === undefined) return 'new';
    const { chart, step } = source;
    if (chart !== undefined && !item.isChartCrd) {
      const release = getReleaseOwnership(this.confirmed, source);
      // A removal keeps a CRD that is in use, or that its chart protects, and helm takes it back into the same release.
      if (release === 'new' && isCrd(ref) && belongsToRelease(live, chart)) return 'shared';
      // Any other object that is left over from a release whose Helm record is gone still belongs to someone else.
      return release !== 'new' && (belongsToRelease(live, chart) || (isHelmHook(object) && isHelmHook(live)))
        ? release
        : 'foreign';
    }
    const record = (state?: 'built-in' | 'unclaimed'): Ownership => {
      recordObject(this.confirmed, live, step.id, state);
      return state ?? 'own';
    };
    const entry = this.confirmed.objects.get(getUid(live))?.entry;
    if (entry !== undefined && entry.state !== 'unclaimed') return record(entry.state);
    if (item.isChartCrd && this.isClaimed(formatObjectName(ref))) return record();
    if (isNamespace(ref) || item.isChartCrd) {
      this.confirmed.objects.delete(getUid(live));
      return 'shared';
    }
    // rke, and the steps before the joins, apply generated manifests before the steps that add them to the inventory.
    if (!this.isExisting && step.phase !== 'apps' && wasAppliedFrom(live, object)) return record();
    // A CNI's operator also creates CRDs, which a later version of its chart may include.
    if (step.phase === 'network' && isCrd(ref) && this.hasOwnCni) return record('built-in');
    const isClaimed = this.isClaimed(formatObjectName(ref));
    if (this.isBuiltIn(ref, live, isClaimed)) return record('built-in');
    if (isClaimed) return record();
    return entry !== undefined || this.history === 'applied' ? record('unclaimed') : 'foreign';
  }

  /** Entries that no step wants any more can be claimed too, so that they can be removed. */
  claimUnwantedEntries(): void {
    for (const { entry } of [...this.confirmed.objects.values(), ...this.confirmed.releases]) {
      const name = formatObjectName('kind' in entry ? entry : toReleaseName(entry));
      if (entry.state === 'unclaimed' && this.isClaimed(name)) entry.state = undefined;
    }
  }
}

/** Lists the releases that pruning removes, and whose default class then passes to another. */
async function listReplacedReleases(
  api: ClusterApi,
  cluster: Cluster,
  steps: readonly Step[],
  owned: readonly ReleaseRef[],
): Promise<ReleaseRef[]> {
  const replaced: ReleaseRef[] = [];
  for (const release of owned) {
    const isWanted = steps.some(({ installs }) => installs?.kind === 'chart' && isSameRelease(installs, release));
    const isUnwantedStorage = !isWanted && findInstaller(release)?.storage !== undefined;
    if (
      isUnwantedStorage
        ? (await listProvisionedVolumes(api, release)).length === 0
        : !isWanted && isReplacedIngress(release, cluster)
    )
      replaced.push(release);
  }
  return replaced;
}

/** Scans the cluster without changing it. Throws a `StepError` if anything cannot be read. */
export async function scanCluster(steps: readonly Step[], options: ScanOptions): Promise<ClusterScan> {
  const { api, cluster, minor, choices, store } = options;
  const [stored] = await Promise.all([store.read(api), api.discover()]);
  const inventory = stored ?? EMPTY_INVENTORY;
  const creations = readLoggedCreations(api.context.folder, stored);
  const owned = [...inventory.releases.filter(({ state }) => state === undefined), ...creations.releases];
  const releasesToRemove = choices.prune ? await listReplacedReleases(api, cluster, steps, owned) : [];
  const isExisting = DISTROS[cluster.distro].provider === 'existing';
  // The nodes are upgraded before the charts, and a new chart may reject the Kubernetes version that runs now.
  const chartMinor = isExisting ? minor : Math.max(minor, cluster.release.minor);
  const sources = await readStepSources(steps, { ...options, minor: chartMinor, inventory, releasesToRemove });

  const allObjects = sources.flatMap(({ manifests }) => manifests.map(({ object }) => object));
  const wanted = sources.flatMap((source) =>
    source.manifests.map((manifest) => {
      const ref = resolveObjectRef(api, manifest.object, source.chart?.namespace ?? options.namespace, allObjects);
      return { ...manifest, source, ref };
    }),
  );
  const namespaces = [
    // Only a namespace's default objects need the namespace itself, which a user limited to it may not be allowed to
    // read.
    ...wanted.flatMap(({ object, ref }) => (isNamespaceDefault(object) ? (ref.namespace ?? []) : [])),
    ...inventory.labels.map(({ namespace }) => namespace),
  ];
  const find = await api.lookUp([
    ...wanted.map(({ ref }) => ref),
    ...inventory.objects,
    ...namespaces.map(toNamespaceRef),
  ]);
  const confirmed = await confirmInventory(api, inventory, find, { objects: wanted, sources });
  const liveObjects = [...wanted.map(({ ref }) => ref), ...inventory.objects].flatMap((ref) => find(ref) ?? []);
  await recordLoggedCreations(api, confirmed, creations, liveObjects);

  const classifier = new OwnershipClassifier(
    options,
    confirmed,
    find,
    stored === undefined ? options.history : undefined,
  );
  for (const source of sources) classifier.classifyRelease(source);
  const items = wanted
    .map((item) => ({ ...item, live: find(item.ref) }))
    .map((item): ScannedItem => ({ ...item, ownership: classifier.classifyObject(item) }));
  classifier.claimUnwantedEntries();
  return {
    api,
    cluster,
    minor,
    choices,
    isExisting,
    hasInventory: stored !== undefined,
    sources,
    items,
    confirmed,
    find,
  };
}

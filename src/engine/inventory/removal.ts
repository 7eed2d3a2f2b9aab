import { ADDONS } from '../../addons/addons.ts';
import { groupedBy } from '../../manifests/pod-security/audit.ts';
import { listAt, valueAt } from '../../model/spec.ts';
import { HostLost, StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import type { Held, HeldRelease } from './held.ts';
import { belongsTo, isHook, nameRelease } from './helm-releases.ts';
import type { LabelEntry } from './inventory.ts';
import { isKeptByHelm } from './leftovers.ts';
import {
  formatName,
  getUid,
  isDefinition,
  isNamespace,
  listSome,
  type Named,
  type Resource,
  toRef,
} from './objects.ts';
import { Occupants } from './occupants.ts';
import { resolveRef } from './render.ts';

/** Objects that are removed together: those of one manifest step, or of one release. */
export interface Batch {
  source: string;
  objects: Resource[];
  release?: HeldRelease;
  /**
   * `helm uninstall` would delete exactly these objects. It is unsafe otherwise: it deletes by name, even what is in
   * use.
   */
  isWholeRelease?: boolean;
}

export interface Kept {
  what: Named;
  reason: string;
}

/** What `destroy` or `--prune` would do. */
export interface RemovalPlan {
  /** In the reverse order of installation. */
  batches: Batch[];
  /** Deleting a namespace or a CRD deletes all its objects, so these are checked again just before they are deleted. */
  holders: Resource[];
  labels: LabelEntry[];
  /** Volume claims and volumes, whose data is lost. */
  volumes: Resource[];
  kept: Kept[];
}

export function isNothing({ batches, holders: namespacesAndCrds, labels, volumes }: RemovalPlan): boolean {
  return batches.length + namespacesAndCrds.length + labels.length + volumes.length === 0;
}

/**
 * Returns a key for each thing that the plan removes, so that a later plan can be compared with what the user has seen.
 */
export function listRemoved({ batches, holders: namespacesAndCrds, labels, volumes }: RemovalPlan): string[] {
  return [
    ...batches.flatMap(({ release }) => (release ? formatName(nameRelease(release.live)) : [])),
    ...[...batches.flatMap(({ objects }) => objects), ...namespacesAndCrds, ...volumes].map(getUid),
    ...labels.map(({ namespace, key }) => `${namespace} ${key}`),
  ];
}

function isNamespaceOrCrd(object: Resource): boolean {
  return isNamespace(toRef(object)) || isDefinition(toRef(object));
}

function describeObjects(objects: readonly Resource[]): string {
  const uids = new Set(objects.map(getUid));
  const rootOwners = objects.filter(({ metadata }) => !metadata.ownerReferences?.some(({ uid }) => uids.has(uid)));
  return listSome(
    (rootOwners.length > 0 ? rootOwners : objects).map((object) => formatName(toRef(object))),
    3,
  );
}

async function readReleaseBatch(api: ClusterApi, release: HeldRelease, kept: Kept[]): Promise<Batch> {
  const { live, entry } = release;
  const manifests = [...live.objects, ...live.hooks];
  const refs = manifests.map((object) => resolveRef(api, object, live.namespace, manifests));
  const find = await api.lookUp(refs);
  const liveObjects = [...new Set(refs.flatMap((ref) => find(ref) ?? []))];
  const own = liveObjects.filter((object) => belongsTo(object, live) || isHook(object));
  for (const object of own.filter(isKeptByHelm))
    kept.push({ what: toRef(object), reason: 'its chart sets helm.sh/resource-policy: keep' });
  const objects = own.filter((object) => !isKeptByHelm(object));
  return {
    source: entry.source,
    objects,
    release,
    isWholeRelease: own.length === liveObjects.length && !objects.some(isNamespaceOrCrd),
  };
}

function mountsClaim(pod: Resource, claim: Resource): boolean {
  const isClaimVolume = (volume: unknown): boolean =>
    valueAt(volume, 'persistentVolumeClaim', 'claimName') === claim.metadata.name;
  return pod.kind === 'Pod' && listAt(pod, 'spec', 'volumes').some(isClaimVolume);
}

/**
 * Finds the volume claims that will be deleted, directly or with their owners, and those of the folder's that another
 * pod still mounts.
 */
async function findVolumeClaims(
  api: ClusterApi,
  impact: Occupants,
  removed: readonly Resource[],
): Promise<{ lost: Resource[]; inUse: Map<string, string> }> {
  const [lost, inUse] = [[] as Resource[], new Map<string, string>()];
  const uids = new Set(removed.map(getUid));
  // These kinds own no volume claims, and a user who has created only these may not be allowed to list claims.
  const mayOwn = removed.filter(
    ({ kind }) => !/^(ConfigMap|Secret|Service|ServiceAccount|Role|RoleBinding|Ingress)$/.test(kind),
  );
  for (const namespace of new Set(mayOwn.flatMap(({ metadata }) => metadata.namespace ?? []))) {
    const claims = (await api.get('persistentvolumeclaims', `--namespace=${namespace}`)).filter(
      (claim) => uids.has(getUid(claim)) || claim.metadata.ownerReferences !== undefined,
    );
    if (claims.length === 0) continue;
    const { objects, isGoing: willBeDeleted } = await impact.readGoing(namespace);
    for (const claim of claims.filter(
      (candidate) => !candidate.metadata.deletionTimestamp && willBeDeleted(candidate),
    )) {
      const mountingPods = uids.has(getUid(claim))
        ? objects.filter((pod) => mountsClaim(pod, claim) && !willBeDeleted(pod))
        : [];
      if (mountingPods.length > 0) inUse.set(getUid(claim), `${describeObjects(mountingPods)} mounts it`);
      else lost.push(claim);
    }
  }
  return { lost, inUse };
}

/**
 * Splits namespaces and CRDs into those that contain nothing else and those that must stay. An unreadable one stays.
 */
export async function checkHolders(
  api: ClusterApi,
  namespacesAndCrds: readonly Resource[],
  batches: readonly Batch[],
): Promise<{ removable: Resource[]; kept: Kept[] }> {
  const removed = batches.flatMap(({ objects, release }) => [...objects, ...(release?.live.records ?? [])]);
  const impact = new Occupants(api, new Set(removed.map(getUid)));
  const findReasonToKeep = async (namespaceOrCrd: Resource): Promise<string | undefined> => {
    const { name } = namespaceOrCrd.metadata;
    const installer = ADDONS.find((addon) => addon.installer?.namespace?.name === name)?.installer;
    try {
      const others = isNamespace(toRef(namespaceOrCrd))
        ? await impact.inNamespace(name, installer?.createdObjects ?? [])
        : await impact.ofDefinition(namespaceOrCrd);
      return others.length === 0 ? undefined : `it still contains ${describeObjects(others)}`;
    } catch (error) {
      if (!(error instanceof StepError) || error instanceof HostLost) throw error;
      return `its contents cannot be read (${error.message})`;
    }
  };
  const result = { removable: [] as Resource[], kept: [] as Kept[] };
  for (const namespaceOrCrd of namespacesAndCrds) {
    const reason = await findReasonToKeep(namespaceOrCrd);
    if (reason === undefined) result.removable.push(namespaceOrCrd);
    else result.kept.push({ what: toRef(namespaceOrCrd), reason });
  }
  return result;
}

/** Plans the removal of the entries that the folder owns. `isNeeded` spares a namespace or CRD that is still in use. */
export async function planRemoval(
  api: ClusterApi,
  entries: Held,
  isNeeded: (namespaceOrCrd: Resource) => boolean = () => false,
): Promise<RemovalPlan> {
  const kept: Kept[] = [];
  const unclaimed = entries.releases.flatMap(({ entry }) => (entry.state === undefined ? [] : entry.source));
  const own = [...entries.objects.values()].filter(({ entry }) => !entry.state && !unclaimed.includes(entry.source));
  const manifests = [...groupedBy(own, ({ entry }) => entry.source)]
    .map(([source, group]): Batch => ({ source, objects: group.map(({ live }) => live) }))
    .reverse();
  const releases: Batch[] = [];
  for (const release of entries.releases)
    if (release.entry.state === undefined) releases.push(await readReleaseBatch(api, release, kept));
  // The user's manifests may depend on the add-ons, and every pod needs the pod network until it has stopped.
  const isAddon = ({ source }: Batch): boolean => /^(manifests|kustomize)\//.test(source);
  const allBatches = [
    ...manifests.filter((batch) => !isAddon(batch)),
    ...releases.reverse(),
    ...manifests.filter(isAddon),
  ];

  const objects = allBatches.flatMap((batch) => batch.objects);
  const { lost, inUse } = await findVolumeClaims(api, new Occupants(api, new Set(objects.map(getUid))), objects);
  const isVolume = (object: Resource): boolean => object.apiVersion === 'v1' && object.kind === 'PersistentVolume';
  const lostClaimUids = new Set(lost.map(getUid));
  for (const volume of objects.filter(isVolume)) {
    const claim = valueAt(volume, 'spec', 'claimRef');
    if (valueAt(volume, 'status', 'phase') === 'Bound' && !lostClaimUids.has(String(valueAt(claim, 'uid'))))
      inUse.set(getUid(volume), `the claim ${valueAt(claim, 'namespace')}/${valueAt(claim, 'name')} is bound to it`);
  }
  for (const object of objects) {
    const reason =
      inUse.get(getUid(object)) ?? (isNamespaceOrCrd(object) && isNeeded(object) && 'the folder still uses it');
    if (reason) kept.push({ what: toRef(object), reason });
  }
  const isFree = (object: Resource): boolean => !inUse.has(getUid(object));
  const batches = allBatches
    .map((batch) => ({
      ...batch,
      objects: batch.objects.filter((object) => !isNamespaceOrCrd(object) && isFree(object)),
      isWholeRelease: batch.isWholeRelease && batch.objects.every(isFree),
    }))
    .filter((batch) => batch.objects.length > 0 || batch.release !== undefined);
  const checked = await checkHolders(
    api,
    objects.filter((object) => isNamespaceOrCrd(object) && !isNeeded(object)),
    batches,
  );
  return {
    batches,
    holders: checked.removable,
    labels: entries.labels,
    volumes: [...lost, ...objects.filter((object) => isVolume(object) && isFree(object))],
    kept: [...kept, ...checked.kept],
  };
}

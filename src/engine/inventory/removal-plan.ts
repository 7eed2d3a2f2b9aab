import { findInstaller } from '../../addons/addons.ts';
import { getListAt, getValueAt } from '../../model/spec.ts';
import { groupBy } from '../../util/group-by.ts';
import { HostLostError, StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import type { ConfirmedInventory, ConfirmedRelease } from './confirm-inventory.ts';
import { DeletionImpact } from './deletion-impact.ts';
import { belongsToRelease, hasHelm, isHelmHook, toReleaseName } from './helm-releases.ts';
import type { LabelEntry } from './inventory.ts';
import { isKeptByHelm } from './leftovers.ts';
import {
  formatObjectName,
  formatShortList,
  getUid,
  isCrd,
  isNamespace,
  type ObjectName,
  type ResourceObject,
  toObjectRef,
} from './objects.ts';
import { describeVolume, isDeletedWithClaim, listProvisionedVolumes } from './provisioned-volumes.ts';
import { resolveObjectRef } from './render.ts';

/** Objects that are removed together: those of one manifest step, or of one release. */
export interface RemovalBatch {
  source: string;
  objects: ResourceObject[];
  release?: ConfirmedRelease;
  /**
   * `helm uninstall` would delete exactly these objects. It is unsafe otherwise: it deletes by name, even what is in
   * use.
   */
  isWholeRelease?: boolean;
  /** Only the chart's delete hook can remove the add-on. It also deletes the custom resources, so the CRDs go with it. */
  needsDeleteHook?: boolean;
  /** The volumes that this provisioner still has to delete, once their claims are gone. */
  volumesToDelete?: ResourceObject[];
}

export interface KeptObject {
  objectName: ObjectName;
  reason: string;
}

/** What `destroy` or `--prune` would do. */
export interface RemovalPlan {
  /** In the reverse order of installation. */
  batches: RemovalBatch[];
  /** Deleting a namespace or a CRD deletes all its objects, so these are checked again just before they are deleted. */
  namespacesAndCrds: ResourceObject[];
  labels: LabelEntry[];
  /** Volume claims and volumes, whose data is lost. */
  volumes: ResourceObject[];
  kept: KeptObject[];
}

export function isRemovalEmpty({ batches, namespacesAndCrds, labels, volumes }: RemovalPlan): boolean {
  return batches.length + namespacesAndCrds.length + labels.length + volumes.length === 0;
}

/**
 * Returns a key for each thing that the plan removes, so that a later plan can be compared with what the user has seen.
 */
export function listRemovalKeys({ batches, namespacesAndCrds, labels, volumes }: RemovalPlan): string[] {
  return [
    ...batches.flatMap(({ release }) => (release ? formatObjectName(toReleaseName(release.live)) : [])),
    ...[...batches.flatMap(({ objects }) => objects), ...namespacesAndCrds, ...volumes].map(getUid),
    ...labels.map(({ namespace, key }) => `${namespace} ${key}`),
  ];
}

function isNamespaceOrCrd(object: ResourceObject): boolean {
  return isNamespace(toObjectRef(object)) || isCrd(toObjectRef(object));
}

function describeObjects(objects: readonly ResourceObject[]): string {
  const uids = new Set(objects.map(getUid));
  const rootOwners = objects.filter(({ metadata }) => !metadata.ownerReferences?.some(({ uid }) => uids.has(uid)));
  return formatShortList(
    (rootOwners.length > 0 ? rootOwners : objects).map((object) => formatObjectName(toObjectRef(object))),
    3,
  );
}

async function readReleaseBatch(api: ClusterApi, release: ConfirmedRelease, kept: KeptObject[]): Promise<RemovalBatch> {
  const { live, entry } = release;
  const manifests = [...live.objects, ...live.hooks];
  const refs = manifests.map((object) => resolveObjectRef(api, object, live.namespace, manifests));
  const find = await api.lookUp(refs);
  const liveObjects = [...new Set(refs.flatMap((ref) => find(ref) ?? []))];
  const own = liveObjects.filter((object) => belongsToRelease(object, live) || isHelmHook(object));
  for (const object of own.filter(isKeptByHelm))
    kept.push({ objectName: toObjectRef(object), reason: 'its chart sets helm.sh/resource-policy: keep' });
  const objects = own.filter((object) => !isKeptByHelm(object));
  const needsDeleteHook = findInstaller(live)?.needsDeleteHook === true;
  return {
    source: entry.source,
    objects,
    release,
    isWholeRelease: own.length === liveObjects.length && (needsDeleteHook || !objects.some(isNamespaceOrCrd)),
    needsDeleteHook,
  };
}

function mountsClaim(pod: ResourceObject, claim: ResourceObject): boolean {
  const isClaimVolume = (volume: unknown): boolean =>
    getValueAt(volume, 'persistentVolumeClaim', 'claimName') === claim.metadata.name;
  return pod.kind === 'Pod' && getListAt(pod, 'spec', 'volumes').some(isClaimVolume);
}

/**
 * Finds the volume claims that will be deleted, directly or with their owners, and those of the folder's that another
 * pod still mounts.
 */
async function findVolumeClaims(
  api: ClusterApi,
  impact: DeletionImpact,
  removed: readonly ResourceObject[],
): Promise<{ lost: ResourceObject[]; inUse: Map<string, string> }> {
  const [lost, inUse] = [[] as ResourceObject[], new Map<string, string>()];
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
    const { objects, willBeDeleted } = await impact.readNamespace(namespace);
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
export async function checkNamespacesAndCrds(
  api: ClusterApi,
  namespacesAndCrds: readonly ResourceObject[],
  batches: readonly RemovalBatch[],
): Promise<{ removable: ResourceObject[]; kept: KeptObject[] }> {
  const removed = batches.flatMap(({ objects, release }) => [...objects, ...(release?.live.records ?? [])]);
  const impact = new DeletionImpact(api, new Set(removed.map(getUid)));
  const findReasonToKeep = async (namespaceOrCrd: ResourceObject): Promise<string | undefined> => {
    const { name } = namespaceOrCrd.metadata;
    try {
      const others = isNamespace(toObjectRef(namespaceOrCrd))
        ? await impact.listOthersInNamespace(name)
        : await impact.listOthersOfCrd(namespaceOrCrd);
      return others.length === 0 ? undefined : `it still contains ${describeObjects(others)}`;
    } catch (error) {
      if (!(error instanceof StepError) || error instanceof HostLostError) throw error;
      return `its contents cannot be read (${error.message})`;
    }
  };
  const result = { removable: [] as ResourceObject[], kept: [] as KeptObject[] };
  for (const namespaceOrCrd of namespacesAndCrds) {
    const reason = await findReasonToKeep(namespaceOrCrd);
    if (reason === undefined) result.removable.push(namespaceOrCrd);
    else result.kept.push({ objectName: toObjectRef(namespaceOrCrd), reason });
  }
  return result;
}

/** Leaves out the storage add-ons that other volumes still need, and those that cannot be removed cleanly. */
async function filterRemovableBatches(
  api: ClusterApi,
  batches: readonly RemovalBatch[],
  lostClaimUids: ReadonlySet<string>,
  kept: KeptObject[],
): Promise<RemovalBatch[]> {
  const removable: RemovalBatch[] = [];
  for (const batch of batches) {
    const { release, needsDeleteHook, isWholeRelease } = batch;
    const volumes = release === undefined ? [] : await listProvisionedVolumes(api, release.live);
    const others = volumes.filter((volume) => !isDeletedWithClaim(volume, lostClaimUids));
    const reason =
      (others.length > 0 && `it keeps the data of ${formatShortList(others.map(describeVolume), 3)}`) ||
      (needsDeleteHook &&
        !isWholeRelease &&
        'only its own uninstaller can remove it, and that would also delete objects of others') ||
      (needsDeleteHook && !(await hasHelm(api)) && 'only helm can run its uninstaller, and helm is not installed');
    if (release !== undefined && reason) kept.push({ objectName: toReleaseName(release.live), reason });
    else removable.push({ ...batch, volumesToDelete: volumes });
  }
  return removable;
}

/** Plans the removal of the entries that the folder owns. `isNeeded` spares a namespace or CRD that is still in use. */
export async function planRemoval(
  api: ClusterApi,
  entries: ConfirmedInventory,
  isNeeded: (namespaceOrCrd: ResourceObject) => boolean = () => false,
): Promise<RemovalPlan> {
  const kept: KeptObject[] = [];
  const unclaimed = entries.releases.flatMap(({ entry }) => (entry.state === undefined ? [] : entry.source));
  const own = [...entries.objects.values()].filter(({ entry }) => !entry.state && !unclaimed.includes(entry.source));
  const manifests = [...groupBy(own, ({ entry }) => entry.source)]
    .map(([source, group]): RemovalBatch => ({ source, objects: group.map(({ live }) => live) }))
    .reverse();
  const releases: RemovalBatch[] = [];
  for (const release of entries.releases)
    if (release.entry.state === undefined) releases.push(await readReleaseBatch(api, release, kept));
  // The user's manifests may depend on the add-ons, and every pod needs the pod network until it has stopped.
  const isAddon = ({ source }: RemovalBatch): boolean => /^(manifests|kustomize)\//.test(source);
  const allBatches = [
    ...manifests.filter((batch) => !isAddon(batch)),
    ...releases.reverse(),
    ...manifests.filter(isAddon),
  ];

  const candidates = allBatches.flatMap((batch) => batch.objects);
  const { lost, inUse } = await findVolumeClaims(
    api,
    new DeletionImpact(api, new Set(candidates.map(getUid))),
    candidates,
  );
  const lostClaimUids = new Set(lost.map(getUid));
  const removable = await filterRemovableBatches(api, allBatches, lostClaimUids, kept);
  const objects = removable.flatMap((batch) => (batch.needsDeleteHook ? [] : batch.objects));
  const isVolume = (object: ResourceObject): boolean =>
    object.apiVersion === 'v1' && object.kind === 'PersistentVolume';
  for (const volume of objects.filter(isVolume)) {
    const claim = getValueAt(volume, 'spec', 'claimRef');
    if (getValueAt(volume, 'status', 'phase') === 'Bound' && !lostClaimUids.has(String(getValueAt(claim, 'uid'))))
      inUse.set(
        getUid(volume),
        `the claim ${getValueAt(claim, 'namespace')}/${getValueAt(claim, 'name')} is bound to it`,
      );
  }
  for (const object of objects) {
    const reason =
      inUse.get(getUid(object)) ?? (isNamespaceOrCrd(object) && isNeeded(object) && 'the folder still uses it');
    if (reason) kept.push({ objectName: toObjectRef(object), reason });
  }
  const isFree = (object: ResourceObject): boolean => !inUse.has(getUid(object));
  const batches = removable
    .map((batch) => ({
      ...batch,
      objects: batch.objects.filter((object) => (batch.needsDeleteHook || !isNamespaceOrCrd(object)) && isFree(object)),
      isWholeRelease: batch.isWholeRelease && batch.objects.every(isFree),
    }))
    .filter((batch) => batch.objects.length > 0 || batch.release !== undefined);
  const unneeded = objects.filter((object) => isNamespaceOrCrd(object) && !isNeeded(object));
  // What a delete hook leaves in its namespace shows only when that is checked again, just before it is deleted.
  const isEmptiedByHook = ({ kind, metadata }: ResourceObject): boolean =>
    kind === 'Namespace' &&
    batches.some(({ needsDeleteHook, release }) => needsDeleteHook && release?.live.namespace === metadata.name);
  const checked = await checkNamespacesAndCrds(
    api,
    unneeded.filter((object) => !isEmptiedByHook(object)),
    batches,
  );
  return {
    batches,
    namespacesAndCrds: [...checked.removable, ...unneeded.filter(isEmptiedByHook)],
    labels: entries.labels,
    volumes: [...lost, ...objects.filter((object) => isVolume(object) && isFree(object))],
    kept: [...kept, ...checked.kept],
  };
}

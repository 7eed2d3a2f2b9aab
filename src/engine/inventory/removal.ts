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

/** Objects that go together: those of one manifest step, or of one release. */
export interface Batch {
  source: string;
  objects: Resource[];
  release?: HeldRelease;
  /** `helm uninstall` would delete just these objects. It deletes by name, and spares nothing that is in use. */
  isWholeRelease?: boolean;
}

export interface Kept {
  what: Named;
  reason: string;
}

/** What `destroy` or `--prune` would do. */
export interface RemovalPlan {
  /** The last to be installed comes first. */
  batches: Batch[];
  /** Definitions and namespaces. Deleting one deletes all that it holds, so these are looked at once more. */
  holders: Resource[];
  labels: LabelEntry[];
  /** Volume claims and volumes, whose data is lost. */
  volumes: Resource[];
  kept: Kept[];
}

export function isNothing({ batches, holders, labels, volumes }: RemovalPlan): boolean {
  return batches.length + holders.length + labels.length + volumes.length === 0;
}

/** One name for each thing that the plan removes, by which a later plan is compared with what the user has seen. */
export function listRemoved({ batches, holders, labels, volumes }: RemovalPlan): string[] {
  return [
    ...batches.flatMap(({ release }) => (release ? formatName(nameRelease(release.live)) : [])),
    ...[...batches.flatMap(({ objects }) => objects), ...holders, ...volumes].map(getUid),
    ...labels.map(({ namespace, key }) => `${namespace} ${key}`),
  ];
}

function isHolder(object: Resource): boolean {
  return isNamespace(toRef(object)) || isDefinition(toRef(object));
}

function describe(objects: readonly Resource[]): string {
  const owned = new Set(objects.map(getUid));
  const tops = objects.filter(({ metadata }) => !metadata.ownerReferences?.some(({ uid }) => owned.has(uid)));
  return listSome(
    (tops.length > 0 ? tops : objects).map((object) => formatName(toRef(object))),
    3,
  );
}

async function readReleaseBatch(api: ClusterApi, release: HeldRelease, kept: Kept[]): Promise<Batch> {
  const { live, entry } = release;
  const manifests = [...live.objects, ...live.hooks];
  const refs = manifests.map((object) => resolveRef(api, object, live.namespace, manifests));
  const find = await api.lookUp(refs);
  const there = [...new Set(refs.flatMap((ref) => find(ref) ?? []))];
  const own = there.filter((object) => belongsTo(object, live) || isHook(object));
  for (const object of own.filter(isKeptByHelm))
    kept.push({ what: toRef(object), reason: 'its chart asks to keep it' });
  const objects = own.filter((object) => !isKeptByHelm(object));
  return {
    source: entry.source,
    objects,
    release,
    isWholeRelease: own.length === there.length && !objects.some(isHolder),
  };
}

function mounts(pod: Resource, claim: Resource): boolean {
  const isIt = (volume: unknown): boolean =>
    valueAt(volume, 'persistentVolumeClaim', 'claimName') === claim.metadata.name;
  return pod.kind === 'Pod' && listAt(pod, 'spec', 'volumes').some(isIt);
}

/** The claims that go, by name or with their owners, and those of the folder's that somebody's pod still mounts. */
async function findClaims(
  api: ClusterApi,
  occupants: Occupants,
  removed: readonly Resource[],
): Promise<{ lost: Resource[]; inUse: Map<string, string> }> {
  const [lost, inUse] = [[] as Resource[], new Map<string, string>()];
  const uids = new Set(removed.map(getUid));
  // These kinds own no claims, and a user who has made only these may not be allowed to list claims.
  const mayOwn = removed.filter(
    ({ kind }) => !/^(ConfigMap|Secret|Service|ServiceAccount|Role|RoleBinding|Ingress)$/.test(kind),
  );
  for (const namespace of new Set(mayOwn.flatMap(({ metadata }) => metadata.namespace ?? []))) {
    const claims = (await api.get('persistentvolumeclaims', `--namespace=${namespace}`)).filter(
      (claim) => uids.has(getUid(claim)) || claim.metadata.ownerReferences !== undefined,
    );
    if (claims.length === 0) continue;
    const { objects, isGoing } = await occupants.readGoing(namespace);
    for (const claim of claims.filter((one) => !one.metadata.deletionTimestamp && isGoing(one))) {
      const users = uids.has(getUid(claim)) ? objects.filter((pod) => mounts(pod, claim) && !isGoing(pod)) : [];
      if (users.length > 0) inUse.set(getUid(claim), `${describe(users)} mounts it`);
      else lost.push(claim);
    }
  }
  return { lost, inUse };
}

/** Splits definitions and namespaces into those that hold nothing else and those that stay. What is unknown stays. */
export async function checkHolders(
  api: ClusterApi,
  holders: readonly Resource[],
  batches: readonly Batch[],
): Promise<{ holders: Resource[]; kept: Kept[] }> {
  const removed = batches.flatMap(({ objects, release }) => [...objects, ...(release?.live.records ?? [])]);
  const occupants = new Occupants(api, new Set(removed.map(getUid)));
  const explain = async (holder: Resource): Promise<string | undefined> => {
    const { name } = holder.metadata;
    const installer = ADDONS.find((addon) => addon.installer?.namespace?.name === name)?.installer;
    try {
      const others = isNamespace(toRef(holder))
        ? await occupants.inNamespace(name, installer?.createdObjects ?? [])
        : await occupants.ofDefinition(holder);
      return others.length === 0 ? undefined : `it holds ${describe(others)}`;
    } catch (error) {
      if (!(error instanceof StepError) || error instanceof HostLost) throw error;
      return `what it holds cannot be read (${error.message})`;
    }
  };
  const result = { holders: [] as Resource[], kept: [] as Kept[] };
  for (const holder of holders) {
    const reason = await explain(holder);
    if (reason === undefined) result.holders.push(holder);
    else result.kept.push({ what: toRef(holder), reason });
  }
  return result;
}

/** Plans to remove the folder's own among `things`. `isNeeded` spares a namespace or definition that is still to be used. */
export async function planRemoval(
  api: ClusterApi,
  things: Held,
  isNeeded: (holder: Resource) => boolean = () => false,
): Promise<RemovalPlan> {
  const kept: Kept[] = [];
  const unclaimed = things.releases.flatMap(({ entry }) => (entry.state === undefined ? [] : entry.source));
  const own = [...things.objects.values()].filter(({ entry }) => !entry.state && !unclaimed.includes(entry.source));
  const manifests = [...groupedBy(own, ({ entry }) => entry.source)]
    .map(([source, some]): Batch => ({ source, objects: some.map(({ live }) => live) }))
    .reverse();
  const releases: Batch[] = [];
  for (const release of things.releases)
    if (release.entry.state === undefined) releases.push(await readReleaseBatch(api, release, kept));
  // The user's manifests may rest on the add-ons, and every pod needs the pod network until it has stopped.
  const isAddon = ({ source }: Batch): boolean => /^(manifests|kustomize)\//.test(source);
  const all = [...manifests.filter((one) => !isAddon(one)), ...releases.reverse(), ...manifests.filter(isAddon)];

  const objects = all.flatMap((batch) => batch.objects);
  const { lost, inUse } = await findClaims(api, new Occupants(api, new Set(objects.map(getUid))), objects);
  const isVolume = (object: Resource): boolean => object.apiVersion === 'v1' && object.kind === 'PersistentVolume';
  const going = new Set(lost.map(getUid));
  for (const volume of objects.filter(isVolume)) {
    const claim = valueAt(volume, 'spec', 'claimRef');
    if (valueAt(volume, 'status', 'phase') === 'Bound' && !going.has(String(valueAt(claim, 'uid'))))
      inUse.set(getUid(volume), `the claim ${valueAt(claim, 'namespace')}/${valueAt(claim, 'name')} is bound to it`);
  }
  for (const object of objects) {
    const reason = inUse.get(getUid(object)) ?? (isHolder(object) && isNeeded(object) && 'the folder still uses it');
    if (reason) kept.push({ what: toRef(object), reason });
  }
  const isFree = (object: Resource): boolean => !inUse.has(getUid(object));
  const batches = all
    .map((batch) => ({
      ...batch,
      objects: batch.objects.filter((object) => !isHolder(object) && isFree(object)),
      isWholeRelease: batch.isWholeRelease && batch.objects.every(isFree),
    }))
    .filter((batch) => batch.objects.length > 0 || batch.release !== undefined);
  const checked = await checkHolders(
    api,
    objects.filter((object) => isHolder(object) && !isNeeded(object)),
    batches,
  );
  return {
    batches,
    holders: checked.holders,
    labels: things.labels,
    volumes: [...lost, ...objects.filter((object) => isVolume(object) && isFree(object))],
    kept: [...kept, ...checked.kept],
  };
}

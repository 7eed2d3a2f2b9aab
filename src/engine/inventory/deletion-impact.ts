import { ADDONS } from '../../addons/addons.ts';
import { getValueAt } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { getApiGroup, getUid, type ResourceObject, toObjectRef } from './objects.ts';
import { isNamespaceDefault } from './scan.ts';

/** Whether an add-on creates this object in its own namespace at run time. Such an object keeps nothing from removal. */
function isCreatedByAddon({ kind, metadata: { namespace, name } }: ResourceObject): boolean {
  return ADDONS.some(
    ({ installer }) =>
      installer?.namespace?.name === namespace &&
      installer?.createdObjects?.some((created) => [`${kind}/${name}`, `${kind}/*`].includes(created)),
  );
}

/** Finds what is deleted along with the removed objects, and what else would be lost with a namespace or a CRD. */
export class DeletionImpact {
  private readonly listed = new Map<string, Promise<ResourceObject[]>>();

  constructor(
    private readonly api: ClusterApi,
    /** The UIDs of all the objects to remove. */
    private readonly removed: ReadonlySet<string>,
  ) {}

  /** Lists every stored object in a namespace, except events. */
  private listNamespace(name: string): Promise<ResourceObject[]> {
    const types = this.api.types.filter((type) => type.isNamespaced && type.isStored && type.kind !== 'Event');
    const listed = this.listed.get(name) ?? this.api.get(types.map((type) => type.name).join(), `--namespace=${name}`);
    this.listed.set(name, listed);
    return listed;
  }

  /**
   * Returns a namespace's objects, and a predicate for those that will be deleted. The garbage collector deletes an
   * object once all its owners are gone.
   */
  async readNamespace(
    namespace: string,
  ): Promise<{ objects: ResourceObject[]; willBeDeleted(object: ResourceObject): boolean }> {
    const objects = await this.listNamespace(namespace);
    const byUid = new Map(objects.map((object) => [getUid(object), object]));
    const willBeDeleted = (object: ResourceObject, seen: readonly ResourceObject[] = []): boolean => {
      const { ownerReferences = [], deletionTimestamp, annotations } = object.metadata;
      if (this.removed.has(getUid(object)) || deletionTimestamp !== undefined) return true;
      // Before 1.24 each ServiceAccount gets a token, which a controller deletes with it.
      if (this.removed.has(annotations?.['kubernetes.io/service-account.uid'] ?? '')) return true;
      const isOwnerDeleted = ({ apiVersion, kind, uid }: (typeof ownerReferences)[number]): boolean => {
        const owner = byUid.get(uid);
        if (owner !== undefined) return !seen.includes(owner) && willBeDeleted(owner, [...seen, object]);
        return (
          this.removed.has(uid) || this.api.findType({ group: getApiGroup(apiVersion), kind })?.isNamespaced === true
        );
      };
      return ownerReferences.length > 0 && ownerReferences.every(isOwnerDeleted);
    };
    return { objects, willBeDeleted: (object) => willBeDeleted(object) };
  }

  /** Lists the other objects that deleting the namespace would delete. */
  async listOthersInNamespace(name: string): Promise<ResourceObject[]> {
    if (this.api.discoveryFailure !== undefined) throw new StepError(this.api.discoveryFailure.split('\n').at(-1));
    const { objects, willBeDeleted } = await this.readNamespace(name);
    // A controller keeps the Endpoints of a Service under the same name, without an owner.
    const isOfDeletedService = ({ kind, metadata }: ResourceObject): boolean =>
      kind === 'Endpoints' &&
      objects.some(
        (other) => other.kind === 'Service' && other.metadata.name === metadata.name && willBeDeleted(other),
      );
    return objects.filter(
      (object) =>
        !willBeDeleted(object) &&
        !isNamespaceDefault(object) &&
        !isOfDeletedService(object) &&
        !isCreatedByAddon(object),
    );
  }

  /** Lists the other custom resources that deleting the CRD would delete. */
  async listOthersOfCrd(crd: ResourceObject): Promise<ResourceObject[]> {
    const isNamespaced = getValueAt(crd, 'spec', 'scope') === 'Namespaced';
    const resources = await this.api.get(crd.metadata.name, ...(isNamespaced ? ['--all-namespaces'] : []));
    const others: ResourceObject[] = [];
    for (const resource of resources) {
      const { namespace } = toObjectRef(resource);
      const owners = resource.metadata.ownerReferences ?? [];
      if (this.removed.has(getUid(resource)) || isCreatedByAddon(resource)) continue;
      const willBeDeleted =
        owners.length > 0 &&
        (namespace === undefined
          ? owners.every(({ uid }) => this.removed.has(uid))
          : (await this.readNamespace(namespace)).willBeDeleted(resource));
      if (!willBeDeleted) others.push(resource);
    }
    return others;
  }
}

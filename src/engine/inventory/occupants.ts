import { valueAt } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { getGroup, getUid, type Resource, toRef } from './objects.ts';
import { isNamespaceFixture } from './survey.ts';

/** Finds what is deleted along with the removed objects, and what else would be lost with a namespace or a CRD. */
export class Occupants {
  private readonly listed = new Map<string, Promise<Resource[]>>();

  constructor(
    private readonly api: ClusterApi,
    /** The UIDs of all the objects to remove. */
    private readonly removed: ReadonlySet<string>,
  ) {}

  /** Lists every stored object in a namespace, except events. */
  private listNamespace(name: string): Promise<Resource[]> {
    const types = this.api.types.filter((type) => type.isNamespaced && type.isStored && type.kind !== 'Event');
    const listed = this.listed.get(name) ?? this.api.get(types.map((type) => type.name).join(), `--namespace=${name}`);
    this.listed.set(name, listed);
    return listed;
  }

  /**
   * Returns a namespace's objects, and a predicate for those that will be deleted. The garbage collector deletes an
   * object once all its owners are gone.
   */
  async readGoing(namespace: string): Promise<{ objects: Resource[]; isGoing(object: Resource): boolean }> {
    const objects = await this.listNamespace(namespace);
    const byUid = new Map(objects.map((object) => [getUid(object), object]));
    const willBeDeleted = (object: Resource, seen: readonly Resource[] = []): boolean => {
      const { ownerReferences = [], deletionTimestamp, annotations } = object.metadata;
      if (this.removed.has(getUid(object)) || deletionTimestamp !== undefined) return true;
      // Before 1.24 each ServiceAccount gets a token, which a controller deletes with it.
      if (this.removed.has(annotations?.['kubernetes.io/service-account.uid'] ?? '')) return true;
      const isOwnerDeleted = ({ apiVersion, kind, uid }: (typeof ownerReferences)[number]): boolean => {
        const owner = byUid.get(uid);
        if (owner !== undefined) return !seen.includes(owner) && willBeDeleted(owner, [...seen, object]);
        return this.removed.has(uid) || this.api.findType({ group: getGroup(apiVersion), kind })?.isNamespaced === true;
      };
      return ownerReferences.length > 0 && ownerReferences.every(isOwnerDeleted);
    };
    return { objects, isGoing: (object) => willBeDeleted(object) };
  }

  /**
   * Lists the other objects that deleting the namespace would delete. `createdByAddon` has the `Kind/name` of the
   * objects that an add-on creates at run time, which do not count.
   */
  async inNamespace(name: string, createdByAddon: readonly string[]): Promise<Resource[]> {
    if (this.api.discoveryFailure !== undefined) throw new StepError(this.api.discoveryFailure.split('\n').at(-1));
    const { objects, isGoing: willBeDeleted } = await this.readGoing(name);
    // A controller keeps the Endpoints of a Service under the same name, without an owner.
    const isOfDeletedService = ({ kind, metadata }: Resource): boolean =>
      kind === 'Endpoints' &&
      objects.some(
        (other) => other.kind === 'Service' && other.metadata.name === metadata.name && willBeDeleted(other),
      );
    return objects.filter(
      (object) =>
        !willBeDeleted(object) &&
        !isNamespaceFixture(object) &&
        !isOfDeletedService(object) &&
        !createdByAddon.includes(`${object.kind}/${object.metadata.name}`),
    );
  }

  /** Lists the other custom resources that deleting the CRD would delete. */
  async ofDefinition(crd: Resource): Promise<Resource[]> {
    const isNamespaced = valueAt(crd, 'spec', 'scope') === 'Namespaced';
    const resources = await this.api.get(crd.metadata.name, ...(isNamespaced ? ['--all-namespaces'] : []));
    const others: Resource[] = [];
    for (const resource of resources) {
      const { namespace } = toRef(resource);
      const owners = resource.metadata.ownerReferences ?? [];
      if (this.removed.has(getUid(resource))) continue;
      const willBeDeleted =
        owners.length > 0 &&
        (namespace === undefined
          ? owners.every(({ uid }) => this.removed.has(uid))
          : (await this.readGoing(namespace)).isGoing(resource));
      if (!willBeDeleted) others.push(resource);
    }
    return others;
  }
}

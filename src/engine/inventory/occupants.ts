import { valueAt } from '../../model/spec.ts';
import { StepError } from '../errors.ts';
import type { ClusterApi } from './cluster-api.ts';
import { getGroup, getUid, type Resource, toRef } from './objects.ts';
import { isNamespaceFixture } from './survey.ts';

/** What goes with the objects that are removed, and what would be lost with a namespace or a definition. */
export class Occupants {
  private readonly listed = new Map<string, Promise<Resource[]>>();

  constructor(
    private readonly api: ClusterApi,
    /** The UIDs of all that is removed. */
    private readonly removed: ReadonlySet<string>,
  ) {}

  /** Every stored object of a namespace, but for its events. */
  private listNamespace(name: string): Promise<Resource[]> {
    const types = this.api.types.filter((type) => type.isNamespaced && type.isStored && type.kind !== 'Event');
    const listed = this.listed.get(name) ?? this.api.get(types.map((type) => type.name).join(), `--namespace=${name}`);
    this.listed.set(name, listed);
    return listed;
  }

  /** A test for the objects of one namespace. The garbage collector deletes an object once all its owners are gone. */
  async readGoing(namespace: string): Promise<{ objects: Resource[]; isGoing(object: Resource): boolean }> {
    const objects = await this.listNamespace(namespace);
    const byUid = new Map(objects.map((object) => [getUid(object), object]));
    const isGoing = (object: Resource, seen: readonly Resource[] = []): boolean => {
      const { ownerReferences = [], deletionTimestamp, annotations } = object.metadata;
      if (this.removed.has(getUid(object)) || deletionTimestamp !== undefined) return true;
      // Before 1.24 each ServiceAccount gets a token, which a controller deletes with it.
      if (this.removed.has(annotations?.['kubernetes.io/service-account.uid'] ?? '')) return true;
      const isGone = ({ apiVersion, kind, uid }: (typeof ownerReferences)[number]): boolean => {
        const owner = byUid.get(uid);
        if (owner !== undefined) return !seen.includes(owner) && isGoing(owner, [...seen, object]);
        return this.removed.has(uid) || this.api.findType({ group: getGroup(apiVersion), kind })?.isNamespaced === true;
      };
      return ownerReferences.length > 0 && ownerReferences.every(isGone);
    };
    return { objects, isGoing: (object) => isGoing(object) };
  }

  /** What deleting the namespace would take along. `byProducts` are `Kind/name` of what an add-on makes as it runs. */
  async inNamespace(name: string, byProducts: readonly string[]): Promise<Resource[]> {
    if (this.api.discoveryFailure !== undefined) throw new StepError(this.api.discoveryFailure.split('\n').at(-1));
    const { objects, isGoing } = await this.readGoing(name);
    // A controller keeps the Endpoints of a Service under the same name, without an owner.
    const isOfGoingService = ({ kind, metadata }: Resource): boolean =>
      kind === 'Endpoints' &&
      objects.some((one) => one.kind === 'Service' && one.metadata.name === metadata.name && isGoing(one));
    return objects.filter(
      (object) =>
        !isGoing(object) &&
        !isNamespaceFixture(object) &&
        !isOfGoingService(object) &&
        !byProducts.includes(`${object.kind}/${object.metadata.name}`),
    );
  }

  /** The custom resources that deleting the definition would take along. */
  async ofDefinition(definition: Resource): Promise<Resource[]> {
    const isNamespaced = valueAt(definition, 'spec', 'scope') === 'Namespaced';
    const resources = await this.api.get(definition.metadata.name, ...(isNamespaced ? ['--all-namespaces'] : []));
    const staying: Resource[] = [];
    for (const resource of resources) {
      const { namespace } = toRef(resource);
      const owners = resource.metadata.ownerReferences ?? [];
      if (this.removed.has(getUid(resource))) continue;
      const isGoing =
        owners.length > 0 &&
        (namespace === undefined
          ? owners.every(({ uid }) => this.removed.has(uid))
          : (await this.readGoing(namespace)).isGoing(resource));
      if (!isGoing) staying.push(resource);
    }
    return staying;
  }
}

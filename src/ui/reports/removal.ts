import { toReleaseName } from '../../engine/inventory/helm-releases.ts';
import { formatObjectName, isCrd, type ResourceObject, toObjectRef } from '../../engine/inventory/objects.ts';
import type { RemovalPlan } from '../../engine/inventory/removal-plan.ts';
import { pluralize } from '../../util/text.ts';
import { type Line, paragraphs, type Tone } from '../lines.ts';

const nameOf = (object: ResourceObject): string => formatObjectName(toObjectRef(object));

export function listLines(heading: string, items: readonly string[], tone?: Tone): Line[] {
  const rows = items.map((text): Line => ({ text: `  - ${text}`, tone, hang: 4 }));
  return rows.length === 0 ? [] : [{ text: heading, tone: 'heading' }, ...rows];
}

/** A chart brings dozens of definitions, so they are counted by their API group. */
function nameDefinitions(definitions: readonly ResourceObject[]): string[] {
  const getGroup = ({ metadata }: ResourceObject): string => metadata.name.replace(/^[^.]*\./, '');
  return [...new Set(definitions.map(getGroup))].flatMap((group) => {
    const some = definitions.filter((one) => getGroup(one) === group);
    return some.length > 2 ? `${pluralize(some.length, 'resource definition')} of ${group}` : some.map(nameOf);
  });
}

/** What `destroy` or `--prune` shows before it removes anything. */
export function removalLines({ batches, namespacesAndCrds, labels, volumes }: RemovalPlan): Line[] {
  const definitions = namespacesAndCrds.filter((holder) => isCrd(toObjectRef(holder)));
  const removed = [
    ...batches.flatMap(({ release, objects }) =>
      release === undefined
        ? objects.map(nameOf)
        : `${formatObjectName(toReleaseName(release.live))}, with its ${pluralize(objects.length, 'object')}`,
    ),
    ...nameDefinitions(definitions),
    ...namespacesAndCrds.filter((holder) => !definitions.includes(holder)).map(nameOf),
    ...labels.map(
      ({ namespace, key, value, previous }) =>
        `${key}=${value} on Namespace/${namespace}${previous === undefined ? '' : `, which gets ${previous} back`}`,
    ),
  ];
  return paragraphs(
    listLines('To remove from the cluster', removed),
    listLines('Data that will be lost for good', volumes.map(nameOf), 'warning'),
  );
}

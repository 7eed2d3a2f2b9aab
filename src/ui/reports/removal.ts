import { toReleaseName } from '../../engine/inventory/helm-releases.ts';
import { formatObjectName, isCrd, type ResourceObject, toObjectRef } from '../../engine/inventory/objects.ts';
import type { RemovalPlan } from '../../engine/inventory/removal-plan.ts';
import { pluralize } from '../../util/text.ts';
import { type Line, paragraphs, type Tone } from '../lines.ts';

const formatName = (object: ResourceObject): string => formatObjectName(toObjectRef(object));

export function formatBulletList(heading: string, items: readonly string[], tone?: Tone): Line[] {
  const rows = items.map((text): Line => ({ text: `  - ${text}`, tone, hangingIndent: 4 }));
  return rows.length === 0 ? [] : [{ text: heading, tone: 'heading' }, ...rows];
}

/** A chart can install dozens of CRDs, so they are counted by API group. */
function describeCrds(crds: readonly ResourceObject[]): string[] {
  const getGroup = ({ metadata }: ResourceObject): string => metadata.name.replace(/^[^.]*\./, '');
  return [...new Set(crds.map(getGroup))].flatMap((group) => {
    const inGroup = crds.filter((crd) => getGroup(crd) === group);
    return inGroup.length > 2 ? `${pluralize(inGroup.length, 'CRD')} of ${group}` : inGroup.map(formatName);
  });
}

/** Formats the list that `destroy` or `--prune` shows before it removes anything. */
export function formatRemovalPlan({ batches, namespacesAndCrds, labels, volumes }: RemovalPlan): Line[] {
  const crds = namespacesAndCrds.filter((object) => isCrd(toObjectRef(object)));
  const removed = [
    ...batches.flatMap(({ release, objects }) =>
      release === undefined
        ? objects.map(formatName)
        : `${formatObjectName(toReleaseName(release.live))}, with its ${pluralize(objects.length, 'object')}`,
    ),
    ...describeCrds(crds),
    ...namespacesAndCrds.filter((object) => !crds.includes(object)).map(formatName),
    ...labels.map(
      ({ namespace, key, value, previous }) =>
        `${key}=${value} on Namespace/${namespace}${previous === undefined ? '' : `, which reverts to ${previous}`}`,
    ),
  ];
  return paragraphs(
    formatBulletList('To remove from the cluster', removed),
    formatBulletList('Data that will be permanently lost', volumes.map(formatName), 'warning'),
  );
}

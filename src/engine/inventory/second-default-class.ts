import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { getValueAt } from '../../model/spec.ts';
import { INGRESS_CLASS, isDefaultClass, listDefaultClasses, STORAGE_CLASS } from './default-classes.ts';
import { getFindingLocation } from './objects.ts';
import type { ClusterScan, ScannedItem } from './scan.ts';

const isUsers = ({ source }: ScannedItem): boolean => source.step.phase === 'apps';

/** A storage add-on gives way to a default that is already in the cluster, but not to one that comes after it. */
function checkAddonStorageClass({ sources, items }: ClusterScan): Finding[] {
  const added = items.find((item) => isUsers(item) && isDefaultClass(item.object, STORAGE_CLASS));
  return sources.flatMap(({ chart }): Finding[] => {
    const { storageClass, notDefaultClass: [, setting = ''] = [] } = chart?.contents ?? {};
    const key = setting.replace(/=.*/, '');
    const isDefault = !chart?.overrides.includes(setting) && getValueAt(chart?.values, ...key.split('.')) === true;
    if (added === undefined || storageClass === undefined || !isDefault) return [];
    return [
      {
        id: 'second-default-class',
        severity: 'error',
        message: `StorageClass/${added.ref.name} would become a second default besides ${storageClass}.`,
        fix: `Remove the annotation ${STORAGE_CLASS.annotation} from your class, or set ${key} to false in the add-on's values.`,
        ...getFindingLocation(added.ref),
      },
    ];
  });
}

/** Reports a class in the user's charts or manifests that would become a second default. */
export async function checkDefaultClasses(scan: ClusterScan): Promise<Finding[]> {
  const { api, items, isExisting } = scan;
  const findings = checkAddonStorageClass(scan);
  if (findings.length > 0) return findings;
  // In a cluster that the folder built, the default StorageClass comes from the distribution, and may be replaced.
  for (const classKind of isExisting ? [INGRESS_CLASS, STORAGE_CLASS] : [INGRESS_CLASS]) {
    const { kind, annotation } = classKind;
    const ofKind = items.filter(({ ref }) => ref.kind === kind);
    const added = ofKind.find(
      (item) => isUsers(item) && isDefaultClass(item.object, classKind) && !isDefaultClass(item.live, classKind),
    );
    const other =
      added &&
      (await listDefaultClasses(api, classKind)).find(
        ({ metadata }) => !ofKind.some(({ ref }) => ref.name === metadata.name),
      );
    if (added === undefined || other === undefined) continue;
    const unsetDefault = [...api.userKubectl, 'annotate', kind.toLowerCase(), other.metadata.name, `${annotation}-`];
    findings.push({
      id: 'second-default-class',
      severity: 'error',
      message: `${kind}/${added.ref.name} would become a second default besides ${other.metadata.name}, so other users' new objects could be assigned to it.`,
      fix: `Remove the annotation ${annotation} from your class. To change the default, first run:\n$ ${formatShellLine(unsetDefault)}`,
      ...getFindingLocation(added.ref),
    });
  }
  return findings;
}

import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { INGRESS_CLASS, isDefaultClass, listDefaultClasses, STORAGE_CLASS } from './default-classes.ts';
import { getFindingLocation } from './objects.ts';
import type { ClusterScan } from './scan.ts';

/** Reports a class in the user's manifests that would become a second default. */
export async function checkDefaultClasses({ api, items, isExisting }: ClusterScan): Promise<Finding[]> {
  const findings: Finding[] = [];
  // In a cluster that the folder built, the default StorageClass comes from the distribution, and may be replaced.
  for (const classKind of isExisting ? [INGRESS_CLASS, STORAGE_CLASS] : [INGRESS_CLASS]) {
    const { kind, annotation } = classKind;
    const ofKind = items.filter(({ ref }) => ref.kind === kind);
    const added = ofKind.find(
      ({ object, live, source }) =>
        !source.chart && isDefaultClass(object, classKind) && !isDefaultClass(live, classKind),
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
      fix: `Remove the annotation ${annotation} from your manifest. To change the default, first run:\n$ ${formatShellLine(unsetDefault)}`,
      ...getFindingLocation(added.ref),
    });
  }
  return findings;
}

import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { INGRESS_CLASS, isDefaultClass, listDefaultClasses, STORAGE_CLASS } from './default-classes.ts';
import { locateFinding } from './objects.ts';
import type { Survey } from './survey.ts';

/** A class among the user's manifests that would become a second default. */
export async function checkDefaultClasses({ api, items, isExisting }: Survey): Promise<Finding[]> {
  const findings: Finding[] = [];
  // In a cluster that the folder built, the default StorageClass is the distribution's, and so the folder's to replace.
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
    const demote = [...api.userKubectl, 'annotate', kind.toLowerCase(), other.metadata.name, `${annotation}-`];
    findings.push({
      id: 'second-default-class',
      severity: 'error',
      message: `${kind}/${added.ref.name} would become a second default beside ${other.metadata.name}, and so get other people's new objects.`,
      fix: `Take the annotation ${annotation} out of your manifest. To change the default, first run:\n$ ${shellLine(demote)}`,
      ...locateFinding(added.ref),
    });
  }
  return findings;
}

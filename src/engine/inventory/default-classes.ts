import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import type { ClusterApi } from './cluster-api.ts';
import { belongsTo, type ReleaseRef } from './helm-releases.ts';
import { locateFinding, type Resource } from './objects.ts';
import type { Survey } from './survey.ts';

/** The classes of which a cluster has one default, which every object that names none gets. */
const INGRESS = {
  group: 'networking.k8s.io',
  kind: 'IngressClass',
  annotation: 'ingressclass.kubernetes.io/is-default-class',
};
const STORAGE = {
  group: 'storage.k8s.io',
  kind: 'StorageClass',
  annotation: 'storageclass.kubernetes.io/is-default-class',
};
type ClassKind = typeof INGRESS;

function isDefault(object: Resource | undefined, { kind, annotation }: ClassKind): boolean {
  return object?.kind === kind && object.metadata.annotations?.[annotation] === 'true';
}

async function listDefaults(api: ClusterApi, classKind: ClassKind): Promise<Resource[]> {
  const type = api.findType(classKind);
  return type === undefined ? [] : (await api.get(type.name)).filter((one) => isDefault(one, classKind));
}

/** Whether another IngressClass was the default first, so that this release's class must not be one. */
export async function yieldsDefaultClass(
  api: ClusterApi,
  release: ReleaseRef,
  leaving: readonly ReleaseRef[],
): Promise<boolean> {
  const staying = (await listDefaults(api, INGRESS)).filter((one) => !leaving.some((gone) => belongsTo(one, gone)));
  const since = staying.find((one) => belongsTo(one, release))?.metadata.creationTimestamp;
  return staying.some(
    (one) => !belongsTo(one, release) && (since === undefined || (one.metadata.creationTimestamp ?? '') <= since),
  );
}

/** A class among the user's manifests that would become a second default. */
export async function checkDefaultClasses({ api, items, isExisting }: Survey): Promise<Finding[]> {
  const findings: Finding[] = [];
  // In a cluster that the folder built, the default StorageClass is the distribution's, and so the folder's to replace.
  for (const classKind of isExisting ? [INGRESS, STORAGE] : [INGRESS]) {
    const { kind, annotation } = classKind;
    const ofKind = items.filter(({ ref }) => ref.kind === kind);
    const added = ofKind.find(
      ({ object, live, source }) => !source.chart && isDefault(object, classKind) && !isDefault(live, classKind),
    );
    const other =
      added &&
      (await listDefaults(api, classKind)).find(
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

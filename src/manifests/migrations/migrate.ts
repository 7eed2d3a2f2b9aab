import type { Finding } from '../../model/finding.ts';
import type { KubeObject, ManifestFile } from '../edit/manifest-file.ts';
import { replaceAnnotations } from './annotations.ts';
import { convertObject } from './apis/index.ts';
import { SELECTING } from './apis/workloads.ts';
import { configMigration } from './configs/index.ts';
import { watchBuilds } from './kustomize/compare-builds.ts';
import { type Family, namespaceGivenTo, setsSelectors } from './kustomize/families.ts';
import { followFamily } from './kustomize/follow.ts';
import type { Base } from './kustomize/following.ts';
import { reportOutdatedTargets } from './kustomize/gitops-targets.ts';
import { isRemote, patchesIn } from './kustomize/kustomization.ts';
import { resourcesOf } from './kustomize/routes.ts';
import { convertUnlistedPatch, findUnlistedPatches } from './kustomize/unlisted-patches.ts';
import { checkPod } from './leftovers.ts';
import { type Target, Upgrade } from './migration.ts';
import { followNodeLabels } from './node-labels.ts';
import { podSecurityMigration } from './pod-security/index.ts';
import { labelNamespaces } from './pod-security/labels.ts';
import { followReferences } from './references.ts';
import { followRoles } from './roles.ts';
import { quoteStrings } from './strings.ts';

function reportRemoteManifests({ path, roots }: ManifestFile, family: Family | undefined, to: number): Finding[] {
  const listed = family?.kustomizations.find(({ file }) => file.path === path)?.remotes;
  // RKE's cluster.yml can also list remote manifests.
  const remotes =
    listed ??
    roots.slice(0, 1).flatMap((root) =>
      root
        .at('addons_include')
        .items()
        .filter(({ text = '' }) => isRemote(text)),
    );
  return remotes.map((at) => ({
    id: 'remote-manifest',
    severity: 'warning',
    message: `${at.text?.replace(/\/\/[^/@]*@/, '//')} is a remote manifest, so it is neither checked nor changed.`,
    fix: `Check that this release of the manifest supports Kubernetes 1.${to}.`,
    file: path,
    line: at.line,
  }));
}

/** Edits the files in place, and returns findings for the edits and for the remaining problems. */
export function migrate(files: readonly ManifestFile[], families: readonly Family[], target: Target): Finding[] {
  const familyByFile = new Map(families.flatMap((family) => [...family.files].map((file) => [file, family] as const)));
  const kustomizations = families.flatMap((family) => family.kustomizations);
  const patches = kustomizations.flatMap(patchesIn);
  const upgrade = new Upgrade([...new Set([...files, ...patches])], target);
  const unlisted = findUnlistedPatches(files, families);
  for (const object of [...patches.flatMap(({ objects }) => objects), ...unlisted]) upgrade.partial.add(object);
  upgrade.namespaceOf = ({ file, namespace }) => {
    const family = familyByFile.get(file);
    return (family && namespaceGivenTo(file, family)) ?? namespace;
  };

  const objects = upgrade.objects.filter(({ apiVersion }) => apiVersion !== '');
  for (const object of objects) quoteStrings(upgrade, object);
  const watched = families.map((family) => {
    const resources = resourcesOf(family);
    return { family, resources, compareBuilds: watchBuilds(upgrade, resources) };
  });

  const moves = new Map<KubeObject, Pick<Base, 'hadSelector' | 'movedTo'>>();
  for (const object of objects) {
    // These steps only read most objects. Running them before the first edit avoids parsing the object again.
    for (const step of [checkPod, followNodeLabels, replaceAnnotations, followReferences, followRoles])
      step(upgrade, object);
    if (unlisted.has(object)) convertUnlistedPatch(upgrade, object);
    if (upgrade.partial.has(object)) continue;
    if (!familyByFile.has(object.file)) {
      convertObject(upgrade, object);
      continue;
    }
    const listedBy = familyByFile.get(object.file)?.listedBy.get(object.file);
    const getsSelector = SELECTING.test(object.kind) && listedBy?.every(setsSelectors) === true;
    const hadSelector = getsSelector || object.root.at('spec', 'selector').isSet;
    moves.set(object, { hadSelector, movedTo: convertObject(upgrade, object, getsSelector) });
  }
  configMigration(upgrade);
  podSecurityMigration(upgrade);

  for (const { family, resources, compareBuilds } of watched) {
    const bases = resources.flatMap((resource): Base[] => {
      const move = moves.get(resource.object);
      return move === undefined ? [] : [{ ...resource, ...move }];
    });
    followFamily(upgrade, family, bases);
    compareBuilds();
  }
  for (const object of objects) reportOutdatedTargets(upgrade, object);
  // This comes last, because it checks the workloads as the upgraded patches build them.
  labelNamespaces(upgrade, families);
  for (const { save } of kustomizations.flatMap(({ embedded }) => embedded)) save();
  return [
    ...upgrade.findings,
    ...files.flatMap((file) => reportRemoteManifests(file, familyByFile.get(file), target.to)),
  ];
}

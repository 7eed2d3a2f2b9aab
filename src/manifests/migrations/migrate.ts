import type { Finding } from '../../model/finding.ts';
import type { KubeObject, ManifestFile } from '../edit/manifest-file.ts';
import { replaceAnnotations } from './annotations.ts';
import { convertObject } from './apis/index.ts';
import { KINDS_WITH_SELECTOR } from './apis/workloads.ts';
import { migrateConfigs } from './configs/index.ts';
import { snapshotBuilds } from './kustomize/compare-builds.ts';
import { type Family, findKustomizedNamespace, setsSelectors } from './kustomize/families.ts';
import { reportOutdatedTargets } from './kustomize/gitops-targets.ts';
import { isRemoteResource, listPatches } from './kustomize/kustomization.ts';
import type { BaseResource } from './kustomize/kustomization-context.ts';
import { listFamilyResources } from './kustomize/routes.ts';
import { convertUnlistedPatch, findUnlistedPatches } from './kustomize/unlisted-patches.ts';
import { updateFamily } from './kustomize/update-family.ts';
import { Upgrade, type UpgradeTarget } from './migration.ts';
import { updateNodeLabels } from './node-labels.ts';
import { migratePodSecurityPolicies } from './pod-security/index.ts';
import { labelNamespaces } from './pod-security/labels.ts';
import { updateReferences } from './references.ts';
import { updateRoleRules } from './roles.ts';
import { quoteStrings } from './strings.ts';
import { reportUnfixablePodProblems } from './unfixable.ts';

function reportRemoteManifests({ path, roots }: ManifestFile, family: Family | undefined, to: number): Finding[] {
  const listed = family?.kustomizations.find(({ file }) => file.path === path)?.remotes;
  // RKE's cluster.yml can also list remote manifests.
  const remotes =
    listed ??
    roots.slice(0, 1).flatMap((root) =>
      root
        .at('addons_include')
        .items()
        .filter(({ text = '' }) => isRemoteResource(text)),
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
export function migrateFiles(
  files: readonly ManifestFile[],
  families: readonly Family[],
  target: UpgradeTarget,
): Finding[] {
  const familyByFile = new Map(families.flatMap((family) => [...family.files].map((file) => [file, family] as const)));
  const kustomizations = families.flatMap((family) => family.kustomizations);
  const patches = kustomizations.flatMap(listPatches);
  const upgrade = new Upgrade([...new Set([...files, ...patches])], target);
  const unlisted = findUnlistedPatches(files, families);
  for (const object of [...patches.flatMap(({ objects }) => objects), ...unlisted]) upgrade.partial.add(object);
  upgrade.resolveNamespace = ({ file, namespace }) => {
    const family = familyByFile.get(file);
    return (family && findKustomizedNamespace(file, family)) ?? namespace;
  };

  const objects = upgrade.objects.filter(({ apiVersion }) => apiVersion !== '');
  for (const object of objects) quoteStrings(upgrade, object);
  const watched = families.map((family) => {
    const resources = listFamilyResources(family);
    return { family, resources, compareBuilds: snapshotBuilds(upgrade, resources) };
  });

  const moves = new Map<KubeObject, Pick<BaseResource, 'hadSelector' | 'movedTo'>>();
  for (const object of objects) {
    // These steps only read most objects. Running them before the first edit avoids parsing the object again.
    for (const step of [
      reportUnfixablePodProblems,
      updateNodeLabels,
      replaceAnnotations,
      updateReferences,
      updateRoleRules,
    ])
      step(upgrade, object);
    if (unlisted.has(object)) convertUnlistedPatch(upgrade, object);
    if (upgrade.partial.has(object)) continue;
    if (!familyByFile.has(object.file)) {
      convertObject(upgrade, object);
      continue;
    }
    const listedBy = familyByFile.get(object.file)?.listedBy.get(object.file);
    const getsSelector = KINDS_WITH_SELECTOR.test(object.kind) && listedBy?.every(setsSelectors) === true;
    const hadSelector = getsSelector || object.root.at('spec', 'selector').isSet;
    moves.set(object, { hadSelector, movedTo: convertObject(upgrade, object, getsSelector) });
  }
  migrateConfigs(upgrade);
  migratePodSecurityPolicies(upgrade);

  for (const { family, resources, compareBuilds } of watched) {
    const bases = resources.flatMap((resource): BaseResource[] => {
      const move = moves.get(resource.object);
      return move === undefined ? [] : [{ ...resource, ...move }];
    });
    updateFamily(upgrade, family, bases);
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

import { resolve } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject, ManifestFile } from '../edit/manifest-file.ts';
import { replaceAnnotations } from './annotations.ts';
import { convertObject } from './apis/index.ts';
import { migrateConfigs } from './configs/index.ts';
import { updateGitOpsRules } from './gitops/index.ts';
import { snapshotBuilds } from './kustomize/compare-builds.ts';
import { createFamily, type Family, findKustomizedNamespace, indexFamilies } from './kustomize/families.ts';
import { reportGeneratedManifests } from './kustomize/generated-manifests.ts';
import { readPostRenderers } from './kustomize/gitops.ts';
import { isRemoteResource, type Kustomization, listPatches } from './kustomize/kustomization.ts';
import { type BaseResource, isMoved } from './kustomize/kustomization-context.ts';
import { reportCommentedEntries } from './kustomize/report-commented.ts';
import { listFamilyResources } from './kustomize/routes.ts';
import { findUnlistedPatches } from './kustomize/unlisted-patches.ts';
import { convertBase } from './kustomize/update-bases.ts';
import { updateFamily } from './kustomize/update-family.ts';
import { updateUnlistedPatch } from './kustomize/update-merge-patches.ts';
import { Upgrade, type UpgradeTarget } from './migration.ts';
import { updateNodeLabels } from './node-labels.ts';
import { migratePodSecurityPolicies } from './pod-security/index.ts';
import { labelNamespaces } from './pod-security/labels.ts';
import { isPolicy } from './pod-security/objects.ts';
import { updateReferences } from './references.ts';
import { updateRoleRules } from './roles.ts';
import { quoteStrings } from './strings.ts';
import { reportUnfixablePodProblems } from './unfixable.ts';

function reportRemoteManifests({ path, roots }: ManifestFile, listed: Cursor[] | undefined, to: number): Finding[] {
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
  const familyByFile = indexFamilies(families);
  const listed = families.flatMap((family) => family.kustomizations);
  const upgrade = new Upgrade([...new Set([...files, ...listed.flatMap(listPatches)])], target);
  const postRenderers = upgrade.objects.flatMap((object) => readPostRenderers(object) ?? []);
  const listPatchObjects = (kustomizations: Kustomization[]): KubeObject[] =>
    kustomizations.flatMap(listPatches).flatMap(({ objects }) => objects);
  // A chart's own PodSecurityPolicy is not migrated, and a post-renderer may be what deletes it.
  const patches = [...listPatchObjects(listed), ...listPatchObjects(postRenderers).filter((patch) => !isPolicy(patch))];
  const stray = new Set(target.hasNoPatches ? [] : findUnlistedPatches(files, familyByFile));
  const unlisted = families.flatMap((family) => family.unlisted.map(({ patch }) => patch));
  for (const object of [...patches, ...unlisted, ...stray]) upgrade.partial.add(object);
  upgrade.resolveNamespace = ({ file, namespace }) => {
    const family = familyByFile.get(file);
    return (family && findKustomizedNamespace(file, family)) ?? namespace;
  };

  const objects = [...new Set([...upgrade.objects, ...patches])].filter(({ apiVersion }) => apiVersion !== '');
  for (const object of objects) quoteStrings(upgrade, object);
  const watched = [...families, ...postRenderers.map((overlay) => createFamily([overlay]))].map((family) => {
    const resources = listFamilyResources(family);
    return { family, resources, compareBuilds: snapshotBuilds(upgrade, resources) };
  });

  const listings = new Map(
    watched.flatMap(({ family, resources }) =>
      resources.map((resource) => [resource.object, { resource, family }] as const),
    ),
  );
  const bases = new Map<KubeObject, BaseResource>();
  for (const object of objects) {
    // These steps only read most objects. Running them before the first edit avoids parsing the object again.
    for (const step of [
      reportUnfixablePodProblems,
      updateNodeLabels,
      replaceAnnotations,
      updateReferences,
      updateGitOpsRules,
      updateRoleRules,
    ])
      step(upgrade, object);
    if (stray.has(object)) updateUnlistedPatch(upgrade, object, []);
    if (upgrade.partial.has(object)) continue;
    const listing = listings.get(object);
    if (listing === undefined) convertObject(upgrade, object);
    else bases.set(object, convertBase(upgrade, listing.resource, listing.family));
  }
  migrateConfigs(upgrade);
  migratePodSecurityPolicies(upgrade);

  for (const { family, resources, compareBuilds } of watched) {
    updateFamily(
      upgrade,
      family,
      resources.flatMap(({ object }) => bases.get(object) ?? []),
    );
    compareBuilds();
  }
  const byPath = new Map(files.map((file) => [resolve(file.path), file]));
  for (const { file } of listed) reportCommentedEntries(upgrade, file, (path) => byPath.get(path));
  reportGeneratedManifests(
    upgrade,
    [...bases.values()].filter(isMoved).map(({ object }) => object),
  );
  // This comes last, because it checks the workloads as the upgraded patches build them.
  labelNamespaces(upgrade, families);
  // A HelmRelease may itself be in an inline patch, so its own inline patches are saved first.
  for (const { save } of [...postRenderers, ...listed].flatMap(({ embedded }) => embedded)) save();
  const remotes = new Map(listed.map((kustomization) => [kustomization.file.path, kustomization.remotes]));
  return [
    ...upgrade.findings,
    ...files.flatMap((file) => reportRemoteManifests(file, remotes.get(file.path), target.to)),
  ];
}

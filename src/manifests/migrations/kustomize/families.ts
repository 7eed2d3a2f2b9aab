import { resolve } from 'node:path';
import type { ManifestFile } from '../../edit/manifest-file.ts';
import { readGitOpsOverlays } from './gitops.ts';
import { type Kustomization, parseKustomization } from './kustomization.ts';

/** A base with all its overlays and patches. They change together or not at all. */
export interface Family {
  kustomizations: Kustomization[];
  files: Set<ManifestFile>;
  /** For each resource file, the kustomizations that list it. */
  listedBy: Map<ManifestFile, Kustomization[]>;
}

/**
 * `withGitOps` includes the patches in Flux and Argo CD objects, although the folder that they apply to is partly
 * guessed.
 */
export function groupIntoFamilies(files: readonly ManifestFile[], { withGitOps = false } = {}): Family[] {
  const byPath = new Map(files.map((file) => [resolve(file.path), file]));
  let families: Family[] = [];
  const kustomizations = files.flatMap((file) => parseKustomization(file, (path) => byPath.get(path)) ?? []);
  for (const kustomization of [...kustomizations, ...(withGitOps ? readGitOpsOverlays(byPath) : [])]) {
    const resources = [...kustomization.resources, ...kustomization.components];
    const members = [kustomization.file, ...resources, ...kustomization.helpers];
    const related = families.filter((family) => members.some((file) => family.files.has(file)));
    const listedBy = new Map(related.flatMap((family) => [...family.listedBy]));
    for (const file of resources) listedBy.set(file, [...(listedBy.get(file) ?? []), kustomization]);
    const joined = {
      kustomizations: [...related.flatMap((family) => family.kustomizations), kustomization],
      files: new Set([...related.flatMap((family) => [...family.files]), ...members]),
      listedBy,
    };
    families = [...families.filter((family) => !related.includes(family)), joined];
  }
  return families;
}

/** Returns the namespace that kustomize puts the file's objects in, if all its kustomizations agree on one. */
export function findKustomizedNamespace(
  file: ManifestFile,
  family: Family,
  seen = new Set<ManifestFile>(),
): string | undefined {
  if (seen.has(file)) return undefined;
  const outer = (family.listedBy.get(file) ?? [])
    .filter(({ isGitOps }) => !isGitOps)
    .map(
      (parent) =>
        findKustomizedNamespace(parent.file, family, new Set([...seen, file])) ?? parent.root.at('namespace').text,
    );
  return new Set(outer).size === 1 ? outer[0] : undefined;
}

export function setsSelectors({ steps }: Kustomization): boolean {
  return steps.some((step) => step.type === 'labels' && step.reach === 'selectors');
}

/** Whether one of the family's files can depend on the API version or the fields of another. */
export function hasInterdependentFiles({ kustomizations }: Family): boolean {
  return kustomizations.some(
    ({ steps, selectors }) =>
      selectors.length > 0 || steps.some((step) => step.type === 'patch' || step.reach === 'templates'),
  );
}

import { resolve } from 'node:path';
import { groupBy } from '../../../util/group-by.ts';
import type { ManifestFile } from '../../edit/manifest-file.ts';
import { readGitOpsOverlays } from './gitops.ts';
import { type Kustomization, parseKustomization } from './kustomization.ts';
import { linkUnlistedPatches, type UnlistedPatch } from './unlisted-patches.ts';

/** A base with all its overlays and patches. They change together or not at all. */
export interface Family {
  kustomizations: Kustomization[];
  files: Set<ManifestFile>;
  /** For each resource file, the kustomizations that list it. */
  listedBy: Map<ManifestFile, Kustomization[]>;
  /** The patches that are switched off. They must still fit their bases when they are switched on. */
  unlisted: UnlistedPatch[];
}

const listMembers = ({ file, resources, components, helpers }: Kustomization): ManifestFile[] => [
  file,
  ...resources,
  ...components,
  ...helpers,
];

export function createFamily(kustomizations: Kustomization[], files = new Set<ManifestFile>()): Family {
  const listings = kustomizations.flatMap((parent) =>
    [...parent.resources, ...parent.components].map((file) => ({ file, parent })),
  );
  const byFile = [...groupBy(listings, ({ file }) => file)];
  const listedBy = new Map(byFile.map(([file, group]) => [file, group.map(({ parent }) => parent)]));
  return { kustomizations, files, listedBy, unlisted: [] };
}

/** Returns, for each file, the set of all files that a chain of groups connects it with. */
function connectFiles(groups: readonly ManifestFile[][]): Map<ManifestFile, Set<ManifestFile>> {
  const sets = new Map<ManifestFile, Set<ManifestFile>>();
  for (const group of groups) {
    const parts = [...new Set(group.map((file) => sets.get(file) ?? new Set([file])))];
    // The smaller sets are moved into the largest, so that no file is moved often.
    const largest = parts.reduce((a, b) => (b.size > a.size ? b : a));
    for (const file of [...group, ...parts.flatMap((part) => (part === largest ? [] : [...part]))])
      sets.set(file, largest.add(file));
  }
  return sets;
}

/**
 * `withGitOps` includes what only an upgrade must consider, because it is partly guessed: the patches in Flux and Argo CD
 * objects, and the patches that no kustomization lists.
 */
export function groupIntoFamilies(files: readonly ManifestFile[], { withGitOps = false } = {}): Family[] {
  const byPath = new Map(files.map((file) => [resolve(file.path), file]));
  const kustomizations = [
    ...files.flatMap((file) => parseKustomization(file, (path) => byPath.get(path)) ?? []),
    ...(withGitOps ? readGitOpsOverlays(byPath) : []),
  ];
  if (kustomizations.length === 0) return [];
  const groups = kustomizations.map(listMembers);
  const unlisted = withGitOps ? linkUnlistedPatches(files, new Set(groups.flat()), kustomizations) : [];
  const sets = connectFiles([...groups, ...unlisted.map(({ patch, owners }) => [...owners, patch.file])]);
  const unlistedBySet = groupBy(unlisted, ({ patch }) => sets.get(patch.file));
  return [...groupBy(kustomizations, ({ file }) => sets.get(file))].map(([members, group]) => ({
    // The files are written in the order in which the kustomizations list them.
    ...createFamily(group, new Set([...group.flatMap(listMembers), ...(members ?? [])])),
    unlisted: unlistedBySet.get(members) ?? [],
  }));
}

export function indexFamilies(families: readonly Family[]): Map<ManifestFile, Family> {
  return new Map(families.flatMap((family) => [...family.files].map((file) => [file, family] as const)));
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
export function hasInterdependentFiles({ kustomizations, unlisted }: Family): boolean {
  return (
    unlisted.length > 0 ||
    kustomizations.some(
      ({ steps, selectors }) =>
        selectors.length > 0 || steps.some((step) => step.type === 'patch' || step.reach === 'templates'),
    )
  );
}

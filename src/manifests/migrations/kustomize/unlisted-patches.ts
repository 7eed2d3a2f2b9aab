import { basename, dirname, join, resolve } from 'node:path';
import { OLD_API_VERSIONS } from '../../../catalog/api-lifetimes.ts';
import { listAncestors } from '../../../util/folders.ts';
import { groupBy } from '../../../util/group-by.ts';
import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { listPodContainers } from '../../workloads.ts';
import { hasEndpoint } from '../apis/webhooks.ts';
import { KINDS_WITH_SELECTOR } from '../apis/workloads.ts';
import { listCommentedPatches } from './commented-patches.ts';
import { isKustomization, type Kustomization } from './kustomization.ts';

/** A patch that no kustomization lists, with what it belongs to. */
export interface UnlistedPatch {
  patch: KubeObject;
  /** The nearest listed object with the same API version, kind and name. */
  base: KubeObject | undefined;
  /** The base's file, and the kustomizations in which the patch is commented out. */
  owners: ManifestFile[];
}

const PATCH_IN_NAME = /(?<![a-z])patch(es)?(?![a-z])/i;

/** Whether an object of a kind that gets defaults lacks a field that every version of its API requires. */
function lacksRequiredField({ kind, root }: KubeObject): boolean {
  const spec = root.at('spec');
  if (kind === 'CustomResourceDefinition') return !spec.at('group').isSet;
  if (kind === 'CertificateSigningRequest') return !spec.at('request').isSet;
  if (kind.endsWith('WebhookConfiguration'))
    return !root.at('webhooks').exists || !root.at('webhooks').items().every(hasEndpoint);
  if (!KINDS_WITH_SELECTOR.test(kind)) return false;
  const [template, containers] = [spec.at('template'), listPodContainers(spec.at('template'))];
  // An empty template patches nothing, so the object is an unfinished workload and not a patch.
  if (containers.length === 0) return !template.isMap || template.keys().length > 0;
  return containers.some((container) => !container.at('image').isSet);
}

/**
 * A complete workload can lack a selector by mistake, so this indicates a patch only if there is something to patch.
 */
function lacksSelector({ kind, root }: KubeObject): boolean {
  return (
    KINDS_WITH_SELECTOR.test(kind) &&
    !root.at('spec', 'selector').isSet &&
    !root.at('spec', 'template', 'metadata', 'labels').isSet
  );
}

/**
 * Finds the patches that no kustomization lists, for example because the entry is commented out. They must get no
 * defaults, which would override the base's values.
 */
export function findUnlistedPatches(
  files: readonly ManifestFile[],
  listed: { has(file: ManifestFile): boolean },
): KubeObject[] {
  const kustomizations = files.filter(isKustomization);
  const folders = new Set(kustomizations.map(({ path }) => dirname(resolve(path))));
  const commented = new Set(kustomizations.flatMap(listCommentedPatches));
  const identify = ({ kind, name }: KubeObject): string => `${kind}/${name}`;
  const sameNamed = groupBy(
    files.flatMap(({ objects }) => objects),
    identify,
  );
  return files
    .filter((file) => !listed.has(file) && !isKustomization(file))
    .flatMap((file) => {
      const path = resolve(file.path);
      const isNearKustomization = listAncestors(path).some((folder) => folders.has(folder));
      const isNamedPatch = PATCH_IN_NAME.test(join(basename(dirname(path)), basename(path)));
      return file.objects.filter((object) => {
        if (commented.has(path) || object.root.at('$patch').exists || lacksRequiredField(object)) return true;
        const hasBase = sameNamed.get(identify(object))?.some((other) => other.file !== file) === true;
        return (
          (hasBase && isNearKustomization && isNamedPatch) ||
          ((hasBase || isNearKustomization) && lacksSelector(object))
        );
      });
    });
}

const isOld = ({ apiVersion }: KubeObject): boolean => OLD_API_VERSIONS.includes(apiVersion);

/** Finds the unlisted patches whose files must change together with a listed object or a kustomization. */
export function linkUnlistedPatches(
  files: readonly ManifestFile[],
  listed: ReadonlySet<ManifestFile>,
  kustomizations: readonly Kustomization[],
): UnlistedPatch[] {
  const byFile = [...groupBy(findUnlistedPatches(files, listed), ({ file }) => file).values()];
  const candidates = byFile.filter((patches) => patches.some(isOld));
  if (candidates.length === 0) return [];
  const listKeys = ({ file, apiVersion, kind, name }: KubeObject): string[] =>
    listAncestors(resolve(file.path)).map((folder) => [folder, apiVersion, kind, name].join('\n'));
  const resources = [...new Set(kustomizations.flatMap((kustomization) => kustomization.resources))];
  const bases = new Map(
    resources
      .flatMap(({ objects }) => objects.filter(isOld))
      .flatMap((object) => listKeys(object).map((key) => [key, object] as const)),
  );
  const comments = groupBy(
    kustomizations.flatMap(({ file }) => listCommentedPatches(file).map((path) => ({ path, file }))),
    ({ path }) => path,
  );
  return candidates.flatMap((patches) => {
    const commenters = comments.get(resolve(patches[0].file.path))?.map(({ file }) => file) ?? [];
    const linked = patches.map((patch) => {
      const base = listKeys(patch)
        .map((key) => bases.get(key))
        .find(Boolean);
      return { patch, base, owners: base === undefined ? commenters : [base.file, ...commenters] };
    });
    return linked.some(({ owners }) => owners.length > 0) ? linked : [];
  });
}

import { basename, dirname, join, resolve, sep } from 'node:path';
import { groupBy } from '../../../util/group-by.ts';
import type { KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { listPodContainers } from '../../workloads.ts';
import { convertObject } from '../apis/index.ts';
import { KINDS_WITH_SELECTOR } from '../apis/workloads.ts';
import type { Upgrade } from '../migration.ts';
import type { Family } from './families.ts';
import { isKustomization } from './kustomization.ts';
import { findMergedField } from './operations.ts';

const PATCH_IN_NAME = /(?<![a-z])patch(es)?(?![a-z])/i;

/** Whether an object of a kind that gets defaults lacks a field that every version of its API requires. */
function lacksRequiredField({ kind, root }: KubeObject): boolean {
  const spec = root.at('spec');
  if (kind === 'CustomResourceDefinition') return !spec.at('group').isSet;
  if (kind === 'CertificateSigningRequest') return !spec.at('request').isSet;
  if (kind.endsWith('WebhookConfiguration'))
    return root
      .at('webhooks')
      .items()
      .some((webhook) => !['service', 'url'].some((key) => webhook.at('clientConfig', key).isSet));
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

/** Lists the absolute paths that are commented out below one of a kustomization's `patches` keys. */
function listCommentedPatches({ path, text }: ManifestFile): string[] {
  const blocks = text.split(/^(?=(?:# ?)?\w+:)/m).filter((block) => /^(# ?)?patches\w*:/.test(block));
  return blocks
    .flatMap((block) => [...block.matchAll(/^[ \t]*#[ \t-]*(?:path: *)?["']?([^\s"']+\.(?:ya?ml|json))/gm)])
    .map(([, name = '']) => resolve(dirname(path), name));
}

/**
 * Finds the patches that no kustomization lists, for example because the entry is commented out. They must get no
 * defaults, which would override the base's values.
 */
export function findUnlistedPatches(files: readonly ManifestFile[], families: readonly Family[]): Set<KubeObject> {
  const listed = new Set(families.flatMap((family) => [...family.files]));
  const kustomizations = files.filter(isKustomization);
  const folders = kustomizations.map(({ path }) => join(dirname(resolve(path)), sep));
  const commented = new Set(kustomizations.flatMap(listCommentedPatches));
  const identify = ({ kind, name }: KubeObject): string => `${kind}/${name}`;
  const sameNamed = groupBy(
    files.flatMap(({ objects }) => objects),
    identify,
  );
  const patches = files
    .filter((file) => !listed.has(file) && !isKustomization(file))
    .flatMap((file) => {
      const path = resolve(file.path);
      const isNearKustomization = folders.some((folder) => path.startsWith(folder));
      const isNamedPatch = PATCH_IN_NAME.test(join(basename(dirname(path)), basename(path)));
      return file.objects.filter((object) => {
        if (commented.has(path) || lacksRequiredField(object)) return true;
        const hasBase = sameNamed.get(identify(object))?.some((other) => other.file !== file) === true;
        return (
          (hasBase && isNearKustomization && isNamedPatch) ||
          ((hasBase || isNearKustomization) && lacksSelector(object))
        );
      });
    });
  return new Set(patches);
}

export function convertUnlistedPatch(upgrade: Upgrade, patch: KubeObject): void {
  const merged = findMergedField(patch);
  if (convertObject(upgrade, patch) === undefined || merged === undefined) return;
  const fix = 'No kustomization lists this patch. Rewrite it for the new fields before you use it.';
  upgrade.report('warning', 'patch-outdated', patch, merged.at, merged.message, fix);
}

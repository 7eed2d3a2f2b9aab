import type { Cursor } from '../../edit/cursor.ts';
import { convertListToMap, quoteValues } from './argument-forms.ts';
import { upgradeKubeletConfig, upgradeProxyConfig } from './component-configs.ts';
import type { ConfigContext } from './config-context.ts';
import { removeWithEmptyParents } from './edits.ts';
import { openEmbeddedDocuments } from './embedded.ts';
import { findGeneratedVersion, V1BETA3, V1BETA4 } from './kind-versions.ts';
import {
  dropV1beta2Fields,
  KUBEADM_GROUP,
  listArgumentFields,
  moveTimeouts,
  upgradeSettings,
} from './kubeadm-fields.ts';

const getKind = (patch: Cursor): string | undefined => patch.at('kind').text;

/** Returns the kinds that have a separate patch for each of several kubeadm API versions, with those versions. */
function findVersionVariants(patches: readonly Cursor[]): Map<string | undefined, string[]> {
  const versions = new Map<string | undefined, string[]>();
  for (const patch of patches) {
    const version = patch.at('apiVersion').text;
    if (version?.startsWith(KUBEADM_GROUP))
      versions.set(getKind(patch), [...(versions.get(getKind(patch)) ?? []), version]);
  }
  return new Map([...versions].filter(([, kindVersions]) => new Set(kindVersions).size > 1));
}

function upgradeArgumentForms(context: ConfigContext, patch: Cursor): void {
  for (const args of listArgumentFields(patch)) {
    const name = args.path.join('.');
    if (args.items().length > 0 && context.from < V1BETA4.since) {
      if (convertListToMap(args)) {
        context.reportChange('kind-patch', args, `Turned ${name} into a map, which works with every version.`);
      } else {
        const message = `${name} repeats a name, which kind allows only from Kubernetes 1.${V1BETA4.since}.`;
        context.report('error', 'kind-patch', args, message, 'Set each flag once, in a map.');
      }
    }
    for (const value of quoteValues(args)) context.reportChange('kind-patch', value, `Quoted a value of ${name}.`);
  }
}

function upgradeKubeadmPatch(context: ConfigContext, patch: Cursor, all: readonly Cursor[]): void {
  const version = patch.at('apiVersion');
  if (version.exists) {
    context.reportChange(
      'kind-patch',
      version,
      `Dropped ${version.text} from the patch, so that it matches on every version.`,
    );
    version.remove();
  }
  upgradeSettings(context, patch);
  upgradeArgumentForms(context, patch);
  if (context.from >= V1BETA3.since) dropV1beta2Fields(context, patch);
  const timeout = [patch.at('discovery', 'timeout'), patch.at('apiServer', 'timeoutForControlPlane')].find(
    ({ exists }) => exists,
  );
  if (timeout && context.checkDue(V1BETA4.since, timeout, 'Moving this timeout')) moveTimeouts(context, patch, all);
}

/** A variant keeps its `apiVersion`, because without it all the variants would apply at once. */
function checkVariant(context: ConfigContext, patch: Cursor, versions: readonly string[]): void {
  const { apiVersion } = findGeneratedVersion(context.to);
  if (patch.at('apiVersion').text === apiVersion) {
    upgradeSettings(context, patch);
  } else if (!versions.includes(apiVersion)) {
    const message = `kind ignores this patch, because it generates ${apiVersion} for ${context.targetName}.`;
    const fix = `Keep one of the ${getKind(patch)} patches that name a version, and upgrade the file again.`;
    context.report('error', 'kind-patch', patch.at('apiVersion'), message, fix);
  }
}

/** kind silently ignores a patch whose `apiVersion` is not the one that it generates. */
export function upgradeMergePatches(context: ConfigContext, list: Cursor): void {
  const embedded = list.items().flatMap((item) => openEmbeddedDocuments(context, item) ?? []);
  const patches = embedded.flatMap(({ roots }) => roots).filter((patch) => getKind(patch) !== undefined);
  const variants = findVersionVariants(patches);
  for (const patch of patches) {
    const name = patch.at('metadata', 'name');
    if (name.exists) {
      context.reportChange(
        'kind-patch',
        name,
        'Dropped metadata.name from the patch, because kind does not match patches by name.',
      );
      removeWithEmptyParents(name);
    }
    const versions = patch.at('apiVersion').exists ? variants.get(getKind(patch)) : undefined;
    if (getKind(patch) === 'KubeletConfiguration') upgradeKubeletConfig(context, patch);
    else if (getKind(patch) === 'KubeProxyConfiguration') upgradeProxyConfig(context, patch);
    else if (versions !== undefined) checkVariant(context, patch, versions);
    else upgradeKubeadmPatch(context, patch, patches);
  }
  for (const documents of embedded) documents.save();
}

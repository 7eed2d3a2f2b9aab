import type { Cursor } from '../../edit/cursor.ts';
import { listToMap, quoteValues } from './argument-forms.ts';
import { upgradeKubeletConfig, upgradeProxyConfig } from './component-configs.ts';
import { removeWithEmptied } from './edits.ts';
import { openEmbedded } from './embedded.ts';
import { generatedFor, V1BETA3, V1BETA4 } from './kind-versions.ts';
import { argumentHolders, dropV1beta2Fields, KUBEADM_GROUP, moveTimeouts, upgradeSettings } from './kubeadm-fields.ts';
import type { Scope } from './scope.ts';

const kindOf = (patch: Cursor): string | undefined => patch.at('kind').text;

/** Kinds that are patched once for each of several kubeadm versions, with those versions. */
function variantsOf(patches: readonly Cursor[]): Map<string | undefined, string[]> {
  const versions = new Map<string | undefined, string[]>();
  for (const patch of patches) {
    const version = patch.at('apiVersion').text;
    if (version?.startsWith(KUBEADM_GROUP))
      versions.set(kindOf(patch), [...(versions.get(kindOf(patch)) ?? []), version]);
  }
  return new Map([...versions].filter(([, own]) => new Set(own).size > 1));
}

function upgradeArgumentForms(scope: Scope, patch: Cursor): void {
  for (const holder of argumentHolders(patch)) {
    const name = holder.path.join('.');
    if (holder.items().length > 0 && scope.from < V1BETA4.since) {
      if (listToMap(holder)) {
        scope.changed('kind-patch', holder, `Turned ${name} into a map, which fits every version.`);
      } else {
        const message = `${name} repeats a name, which kind allows only from Kubernetes 1.${V1BETA4.since}.`;
        scope.report('error', 'kind-patch', holder, message, 'Give each flag once, in a map.');
      }
    }
    for (const value of quoteValues(holder)) scope.changed('kind-patch', value, `Quoted a value of ${name}.`);
  }
}

function upgradeKubeadmPatch(scope: Scope, patch: Cursor, all: readonly Cursor[]): void {
  const version = patch.at('apiVersion');
  if (version.exists) {
    scope.changed(
      'kind-patch',
      version,
      `Dropped ${version.text} from the patch, so that it matches on every version.`,
    );
    version.remove();
  }
  upgradeSettings(scope, patch);
  upgradeArgumentForms(scope, patch);
  if (scope.from >= V1BETA3.since) dropV1beta2Fields(scope, patch);
  const timeout = [patch.at('discovery', 'timeout'), patch.at('apiServer', 'timeoutForControlPlane')].find(
    ({ exists }) => exists,
  );
  if (timeout && scope.needs(V1BETA4.since, timeout, 'Moving this timeout')) moveTimeouts(scope, patch, all);
}

/** Without their versions, all the variants would apply at once. */
function checkVariant(scope: Scope, patch: Cursor, versions: readonly string[]): void {
  const { apiVersion } = generatedFor(scope.to);
  if (patch.at('apiVersion').text === apiVersion) {
    upgradeSettings(scope, patch);
  } else if (!versions.includes(apiVersion)) {
    const message = `kind ignores this patch: it writes ${apiVersion} for ${scope.target}.`;
    const fix = `Keep one of the ${kindOf(patch)} patches that name a version, and upgrade the file again.`;
    scope.report('error', 'kind-patch', patch.at('apiVersion'), message, fix);
  }
}

/** kind silently ignores a patch whose `apiVersion` is not the one that it generates. */
export function upgradeMergePatches(scope: Scope, list: Cursor): void {
  const texts = list.items().flatMap((item) => openEmbedded(scope, item) ?? []);
  const patches = texts.flatMap(({ roots }) => roots).filter((patch) => kindOf(patch) !== undefined);
  const variants = variantsOf(patches);
  for (const patch of patches) {
    const name = patch.at('metadata', 'name');
    if (name.exists) {
      scope.changed('kind-patch', name, 'Dropped metadata.name from the patch: kind does not match by it.');
      removeWithEmptied(name);
    }
    const versions = patch.at('apiVersion').exists ? variants.get(kindOf(patch)) : undefined;
    if (kindOf(patch) === 'KubeletConfiguration') upgradeKubeletConfig(scope, patch);
    else if (kindOf(patch) === 'KubeProxyConfiguration') upgradeProxyConfig(scope, patch);
    else if (versions !== undefined) checkVariant(scope, patch, versions);
    else upgradeKubeadmPatch(scope, patch, patches);
  }
  for (const text of texts) text.save();
}

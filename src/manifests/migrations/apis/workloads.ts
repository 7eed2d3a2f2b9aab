import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, ConversionBlocker } from './conversion.ts';

export const KINDS_WITH_SELECTOR = /^(Deployment|DaemonSet|StatefulSet|ReplicaSet)$/;

/** Returns the pod template's labels as strings. A null, which a patch uses to delete a label, stays null. */
export function readTemplateLabels(spec: Cursor): Record<string, string | null> {
  const labels = spec.at('template', 'metadata', 'labels');
  return Object.fromEntries(labels.keys().map((key) => [key, labels.at(key).text ?? null]));
}

/**
 * Sets the `maxSurge` and `maxUnavailable` defaults of an `extensions` Deployment. Returns whether either was missing.
 */
export function writeOldSurgeDefaults(strategy: Cursor): boolean {
  const rolling = strategy.at('rollingUpdate');
  const missing = ['maxSurge', 'maxUnavailable'].filter((key) => !rolling.at(key).isSet);
  if (strategy.at('type').text === 'Recreate' || missing.length === 0) return false;
  if (rolling.isMap) for (const key of missing) rolling.at(key).set(1);
  else rolling.set({ maxSurge: 1, maxUnavailable: 1 }, ['type', 'replicas', 'selector']);
  return true;
}

function writeOldRolloutDefaults({ object: { apiVersion, kind }, spec, addDetail }: Conversion): void {
  const isExtension = apiVersion === 'extensions/v1beta1';
  if (kind === 'Deployment' && isExtension && writeOldSurgeDefaults(spec.at('strategy')))
    addDetail('kept its rollout of one pod at a time');
  const defaultedToOnDelete =
    (kind === 'DaemonSet' && isExtension) || (kind === 'StatefulSet' && apiVersion === 'apps/v1beta1');
  if (defaultedToOnDelete && spec.at('updateStrategy', 'type').setDefault('OnDelete', ['replicas', 'selector']))
    addDetail('kept its update strategy OnDelete');
}

export function convertWorkload(conversion: Conversion): void {
  const { spec, isPartial, getsSelector, addDetail } = conversion;
  for (const key of ['rollbackTo', 'templateGeneration']) spec.at(key).remove();
  if (isPartial || !spec.isMap) return;
  const matchLabels = spec.at('selector').isSet || getsSelector ? {} : readTemplateLabels(spec);
  writeOldRolloutDefaults(conversion);
  if (Object.keys(matchLabels).length === 0) return;
  spec.at('selector').set({ matchLabels }, ['replicas']);
  addDetail('added the selector that it had by default');
}

export function findWorkloadBlockers({ root }: KubeObject): ConversionBlocker[] {
  const spec = root.at('spec');
  if (spec.at('selector').isSet || spec.at('template', 'metadata', 'labels').keys().length > 0) return [];
  const fix = 'Give the pod template labels, and repeat them under spec.selector.matchLabels.';
  return [
    {
      id: 'selector-missing',
      at: spec,
      message: 'apps/v1 needs a selector, and the pod template has no labels to build one from.',
      fix,
    },
  ];
}

import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, Obstacle } from './conversion.ts';

/** The kinds that select their pods. */
export const SELECTING = /^(Deployment|DaemonSet|StatefulSet|ReplicaSet)$/;

/** As text, however they are spelled. A null, which a patch uses to delete a label, stays one. */
export function templateLabels(spec: Cursor): Record<string, string | null> {
  const labels = spec.at('template', 'metadata', 'labels');
  return Object.fromEntries(labels.keys().map((key) => [key, labels.at(key).text ?? null]));
}

/** Writes out what an `extensions` Deployment had by default, and says whether any was missing. */
export function keepSurge(strategy: Cursor): boolean {
  const rolling = strategy.at('rollingUpdate');
  const missing = ['maxSurge', 'maxUnavailable'].filter((key) => !rolling.at(key).isSet);
  if (strategy.at('type').text === 'Recreate' || missing.length === 0) return false;
  if (rolling.isMap) for (const key of missing) rolling.at(key).set(1);
  else rolling.set({ maxSurge: 1, maxUnavailable: 1 }, ['type', 'replicas', 'selector']);
  return true;
}

function keepRollout({ object: { apiVersion, kind }, spec, did }: Conversion): void {
  const isExtension = apiVersion === 'extensions/v1beta1';
  if (kind === 'Deployment' && isExtension && keepSurge(spec.at('strategy'))) did('its rollout of one pod at a time');
  const waitedForDeletes =
    (kind === 'DaemonSet' && isExtension) || (kind === 'StatefulSet' && apiVersion === 'apps/v1beta1');
  if (waitedForDeletes && spec.at('updateStrategy', 'type').setDefault('OnDelete', ['replicas', 'selector']))
    did('its update strategy OnDelete');
}

export function convertWorkload(conversion: Conversion): void {
  const { spec, isPartial, getsSelector, did } = conversion;
  for (const key of ['rollbackTo', 'templateGeneration']) spec.at(key).remove();
  if (isPartial || !spec.isMap) return;
  const matchLabels = spec.at('selector').isSet || getsSelector ? {} : templateLabels(spec);
  keepRollout(conversion);
  if (Object.keys(matchLabels).length === 0) return;
  spec.at('selector').set({ matchLabels }, ['replicas']);
  did('the selector that it had by default');
}

export function workloadObstacles({ root }: KubeObject): Obstacle[] {
  const spec = root.at('spec');
  if (spec.at('selector').isSet || spec.at('template', 'metadata', 'labels').keys().length > 0) return [];
  const fix = 'Give the pod template labels, and repeat them under spec.selector.matchLabels.';
  return [
    {
      id: 'selector-missing',
      at: spec,
      message: 'apps/v1 needs a selector, and the pods have no labels to make one from.',
      fix,
    },
  ];
}

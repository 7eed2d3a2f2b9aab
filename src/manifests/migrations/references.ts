import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { successorOf } from './apis/index.ts';
import { findArgoSpec, isFluxKustomization } from './kustomize/gitops.ts';
import { partsOf } from './kustomize/selection.ts';
import type { Upgrade } from './migration.ts';

function referencesOf(object: KubeObject): Cursor[] {
  const { root, kind } = object;
  const owners = root.at('metadata', 'ownerReferences').items();
  if (isFluxKustomization(object)) return [...owners, ...root.at('spec', 'healthChecks').items()];
  if (!/Autoscaler$|^ScaledObject$/.test(kind)) return owners;
  const described = root
    .at('spec', 'metrics')
    .items()
    .flatMap((metric) => [metric.at('object', 'describedObject'), metric.at('object', 'target')]);
  return [...owners, root.at('spec', 'scaleTargetRef'), root.at('spec', 'targetRef'), ...described];
}

/** Argo CD matches these by group and kind, and `extensions` is the only group that objects leave. */
function followIgnoredDifferences(upgrade: Upgrade, object: KubeObject): void {
  for (const entry of findArgoSpec(object)?.at('ignoreDifferences').items() ?? []) {
    const [at, kind] = [entry.at('group'), entry.at('kind').text ?? ''];
    const next = at.text === 'extensions' ? successorOf('extensions/v1beta1', kind, upgrade.target) : undefined;
    if (next === undefined || !upgrade.isDue(next.since, object, at, `The reference's move to ${next.apiVersion}`))
      continue;
    const { group } = partsOf(next.apiVersion);
    at.set(group);
    const message = `Argo CD ignores differences in each ${kind} of the group extensions.`;
    upgrade.changed('reference-outdated', object, at, message, `It now names the group ${group}.`);
  }
}

/** What names an object by `apiVersion` and `kind` follows it. */
export function followReferences(upgrade: Upgrade, object: KubeObject): void {
  followIgnoredDifferences(upgrade, object);
  for (const reference of referencesOf(object)) {
    const [at, kind] = [reference.at('apiVersion'), reference.at('kind').text ?? ''];
    const old = at.text ?? '';
    const next = successorOf(old, kind, upgrade.target);
    if (next === undefined || !upgrade.isDue(next.since, object, at, `The reference's move to ${next.apiVersion}`))
      continue;
    at.set(next.apiVersion);
    upgrade.changed(
      'reference-outdated',
      object,
      at,
      `It refers to ${old} ${kind}.`,
      `It now refers to ${next.apiVersion}.`,
    );
  }
}

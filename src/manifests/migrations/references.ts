import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findSuccessor } from './apis/index.ts';
import { findArgoSpec, isFluxKustomization } from './kustomize/gitops.ts';
import { splitApiVersion } from './kustomize/selection.ts';
import type { Upgrade } from './migration.ts';

function listReferences(object: KubeObject): Cursor[] {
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

/** Argo CD matches these entries by group and kind, and `extensions` is the only group that kinds have moved out of. */
function updateIgnoredDifferences(upgrade: Upgrade, object: KubeObject): void {
  for (const entry of findArgoSpec(object)?.at('ignoreDifferences').items() ?? []) {
    const [at, kind] = [entry.at('group'), entry.at('kind').text ?? ''];
    const next = at.text === 'extensions' ? findSuccessor('extensions/v1beta1', kind, upgrade.target) : undefined;
    if (
      next === undefined ||
      !upgrade.checkAvailable(next.since, object, at, `Changing the reference to ${next.apiVersion}`)
    )
      continue;
    const { group } = splitApiVersion(next.apiVersion);
    at.set(group);
    const message = `Changed the group of Argo CD's ignoreDifferences entry for ${kind} from extensions to ${group}.`;
    upgrade.reportChange('reference-outdated', object, at, message, 'Argo CD matches the entry by group.');
  }
}

/** Updates references that identify another object by a removed `apiVersion` and its `kind`. */
export function updateReferences(upgrade: Upgrade, object: KubeObject): void {
  updateIgnoredDifferences(upgrade, object);
  for (const reference of listReferences(object)) {
    const [at, kind] = [reference.at('apiVersion'), reference.at('kind').text ?? ''];
    const old = at.text ?? '';
    const next = findSuccessor(old, kind, upgrade.target);
    if (
      next === undefined ||
      !upgrade.checkAvailable(next.since, object, at, `Changing the reference to ${next.apiVersion}`)
    )
      continue;
    at.set(next.apiVersion);
    upgrade.reportChange(
      'reference-outdated',
      object,
      at,
      `Changed a reference from ${old} ${kind} to ${next.apiVersion}.`,
      'The target no longer serves the old API version.',
    );
  }
}

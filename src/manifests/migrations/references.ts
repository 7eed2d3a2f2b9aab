import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findSuccessor } from './apis/index.ts';
import { isFluxKustomization } from './kustomize/gitops.ts';
import type { Upgrade } from './migration.ts';

function listReferences(object: KubeObject): Cursor[] {
  const { root, kind } = object;
  const owners = root.at('metadata', 'ownerReferences').items();
  if (isFluxKustomization(object))
    return [...owners, ...['healthChecks', 'healthCheckExprs'].flatMap((key) => root.at('spec', key).items())];
  // Flagger's canaries and Argo's rollouts name the objects that they roll out.
  if (kind === 'Canary' || kind === 'Rollout')
    return [
      ...owners,
      ...['targetRef', 'autoscalerRef', 'ingressRef', 'workloadRef'].map((key) => root.at('spec', key)),
    ];
  if (!/Autoscaler$|^ScaledObject$/.test(kind)) return owners;
  const described = root
    .at('spec', 'metrics')
    .items()
    .flatMap((metric) => [metric.at('object', 'describedObject'), metric.at('object', 'target')]);
  return [...owners, root.at('spec', 'scaleTargetRef'), root.at('spec', 'targetRef'), ...described];
}

/** Updates references that identify another object by a removed `apiVersion` and its `kind`. */
export function updateReferences(upgrade: Upgrade, object: KubeObject): void {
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

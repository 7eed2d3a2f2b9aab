import type { KubeObject } from '../../edit/manifest-file.ts';
import { ObjectField } from '../../pod-security/object-field.ts';
import { declaresSideEffects, findSideEffectsBlocker, hasEndpoint, writeOldWebhookDefaults } from '../apis/webhooks.ts';
import type { Upgrade } from '../migration.ts';
import { buildResource } from './build.ts';
import type { BaseResource } from './kustomization-context.ts';
import type { ListedResource } from './routes.ts';

/** Whether the configuration lacks `sideEffects` that patches add in every build, as its generator could not write them. */
export function getsSideEffects(resource: ListedResource): boolean {
  const { kind, root } = resource.object;
  if (!kind.endsWith('WebhookConfiguration')) return false;
  if (root.at('webhooks').items().flatMap(findSideEffectsBlocker).length === 0) return false;
  return buildResource(resource).every(({ value }) =>
    new ObjectField(value)
      .at('webhooks')
      .items()
      .every((webhook) => declaresSideEffects(webhook.at('sideEffects').text)),
  );
}

/** A webhook that a merge patch adds has no base to get the old defaults from. */
export function completeAddedWebhooks(upgrade: Upgrade, patch: KubeObject, bases: readonly BaseResource[]): void {
  const known = bases.flatMap(({ object }) => object.root.at('webhooks').items()).map((at) => at.at('name').text);
  for (const webhook of patch.root.at('webhooks').items()) {
    if (known.includes(webhook.at('name').text) || !hasEndpoint(webhook)) continue;
    writeOldWebhookDefaults(webhook);
    for (const { id, at, message, fix } of findSideEffectsBlocker(webhook))
      upgrade.report('error', id, patch, at, message, fix);
  }
}

import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, ConversionBlocker } from './conversion.ts';

const OLD_DEFAULTS = {
  admissionReviewVersions: ['v1beta1'],
  failurePolicy: 'Ignore',
  matchPolicy: 'Exact',
  timeoutSeconds: 30,
};

/** Returns the keys that it wrote. */
export function writeOldWebhookDefaults(webhook: Cursor): string[] {
  return Object.entries(OLD_DEFAULTS).flatMap(([key, value]) => (webhook.at(key).setDefault(value) ? key : []));
}

/** Whether the webhook says where it runs, as a whole one must. */
export function hasEndpoint(webhook: Cursor): boolean {
  const client = webhook.at('clientConfig');
  return client.at('url').isSet || client.at('service', 'name').isSet;
}

export const declaresSideEffects = (value: string | undefined): boolean => value === 'None' || value === 'NoneOnDryRun';

export function findSideEffectsBlocker(webhook: Cursor): ConversionBlocker[] {
  const at = webhook.at('sideEffects');
  if (declaresSideEffects(at.text)) return [];
  const message = `In v1, the webhook ${webhook.at('name').text} must declare its sideEffects, which only its author knows.`;
  const fix =
    'Set sideEffects: None if the webhook changes nothing outside the request, or NoneOnDryRun if it skips such changes on a dry run.';
  return [{ id: 'webhook-side-effects', at, message, fix }];
}

export function convertWebhooks({ object: { root }, isPartial, addDetail, warn }: Conversion): void {
  const written = new Set<string>();
  for (const webhook of isPartial ? [] : root.at('webhooks').items()) {
    for (const key of writeOldWebhookDefaults(webhook)) written.add(key);
    for (const rule of webhook.at('matchPolicy').text === 'Exact' ? webhook.at('rules').items() : []) {
      const [groups = [], versions = []] = ['apiGroups', 'apiVersions'].map((key) =>
        rule
          .at(key)
          .items()
          .map(({ text }) => text ?? ''),
      );
      const isBuiltIn = groups.some((group) => !group.includes('.') || group.endsWith('.k8s.io'));
      if (groups.join() === 'extensions' || (isBuiltIn && versions.every((version) => /alpha|beta/.test(version)))) {
        warn(
          'webhook-rule-outdated',
          rule,
          'This rule names only old API versions, so the webhook may no longer be called.',
          'Add the current group and version, once the webhook understands them.',
        );
      }
    }
  }
  if (written.size > 0) addDetail(`set the old defaults of ${[...written].join(', ')}`);
}

export function findWebhookBlockers({ root }: KubeObject): ConversionBlocker[] {
  const names = new Set<string | undefined>();
  return root
    .at('webhooks')
    .items()
    .flatMap((webhook) => {
      const name = webhook.at('name').text;
      const blockers = findSideEffectsBlocker(webhook);
      if (names.has(name))
        blockers.push({
          id: 'webhook-name-repeated',
          at: webhook.at('name'),
          message: `Two webhooks are named ${name}.`,
          fix: 'Give each webhook a unique name.',
        });
      names.add(name);
      return blockers;
    });
}

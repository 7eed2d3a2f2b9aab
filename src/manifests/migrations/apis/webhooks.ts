import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, ConversionBlocker } from './conversion.ts';

const OLD_DEFAULTS = {
  admissionReviewVersions: ['v1beta1'],
  failurePolicy: 'Ignore',
  matchPolicy: 'Exact',
  timeoutSeconds: 30,
};

export function convertWebhooks({ object: { root }, isPartial, addDetail, warn }: Conversion): void {
  const written = new Set<string>();
  for (const webhook of isPartial ? [] : root.at('webhooks').items()) {
    for (const [key, value] of Object.entries(OLD_DEFAULTS)) if (webhook.at(key).setDefault(value)) written.add(key);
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
      const [name, effects] = [webhook.at('name').text, webhook.at('sideEffects')];
      const blockers: ConversionBlocker[] = [];
      if (effects.text !== 'None' && effects.text !== 'NoneOnDryRun') {
        const fix =
          'Set sideEffects: None if the webhook changes nothing outside the request, or NoneOnDryRun if it skips such changes on a dry run.';
        blockers.push({
          id: 'webhook-side-effects',
          at: effects,
          message: `In v1, the webhook ${name} must declare its sideEffects, which only its author knows.`,
          fix,
        });
      }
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

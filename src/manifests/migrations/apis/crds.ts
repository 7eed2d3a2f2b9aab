import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion, ConversionBlocker } from './conversion.ts';
import { findSchemaBlockers, makeStructural, PRESERVE_UNKNOWN_FIELDS } from './structural-schema.ts';

/** The fields that v1beta1 can set once for all versions, mapped to their names within a version. */
const SHARED = {
  validation: 'schema',
  subresources: 'subresources',
  additionalPrinterColumns: 'additionalPrinterColumns',
};
const APPROVAL = 'api-approved.kubernetes.io';

function listSchemas(spec: Cursor): Cursor[] {
  return [
    spec.at('validation'),
    ...spec
      .at('versions')
      .items()
      .map((version) => version.at('schema')),
  ].map((at) => at.at('openAPIV3Schema'));
}

function moveIntoVersions(spec: Cursor): void {
  const shared = Object.entries(SHARED).filter(([old]) => spec.at(old).isSet);
  if (shared.length > 0) spec.at('versions').convertToBlock();
  const moved = Object.fromEntries(shared.map(([old, name]) => [name, spec.at(old).takeExcerpt()]));
  const versions = spec.at('versions').items();
  if (versions.length === 0) {
    const version = { name: spec.at('version').takeExcerpt(), served: true, storage: true, ...moved };
    // `versions` takes the position of the long schema, so that the short keys after `version` stay above it.
    const replacedKey = spec.at('validation').isSet ? 'validation' : 'version';
    spec.at('versions').remove();
    spec.replaceKeys([replacedKey], { versions: [version] });
  }
  for (const version of versions)
    for (const [name, excerpt] of Object.entries(moved)) version.at(name).setDefault(excerpt);
  for (const old of ['version', ...Object.keys(SHARED)]) spec.at(old).remove();
}

function moveWebhook(conversion: Cursor, isPartial: boolean): void {
  const [client, versions] = [conversion.at('webhookClientConfig'), conversion.at('conversionReviewVersions')];
  if (!client.isSet) return void versions.remove();
  const conversionReviewVersions = versions.takeExcerpt() ?? (isPartial ? undefined : ['v1beta1']);
  conversion.replaceKeys(['webhookClientConfig', 'conversionReviewVersions'], {
    webhook: { conversionReviewVersions, clientConfig: client.takeExcerpt() },
  });
}

function markUnapproved({ object: { root }, spec, warn }: Conversion): void {
  if (!/(^|\.)(k8s|kubernetes)\.io$/.test(spec.at('group').text ?? '')) return;
  if (!root.at('metadata', 'annotations', APPROVAL).setDefault('unapproved')) return;
  warn(
    'group-unapproved',
    spec.at('group'),
    `This group belongs to Kubernetes, so v1 needs the annotation ${APPROVAL}.`,
    'The annotation is now set to "unapproved". If the API has been reviewed, put the URL of the review there.',
  );
}

export function convertCrd(conversion: Conversion): void {
  const { spec, isPartial, addDetail } = conversion;
  const keptUnknown = spec.at('preserveUnknownFields').value !== false;
  if (keptUnknown) spec.at('preserveUnknownFields').remove();
  for (const parent of [spec, ...spec.at('versions').items()]) {
    for (const column of parent.at('additionalPrinterColumns').items()) column.at('JSONPath').rename('jsonPath');
  }
  moveWebhook(spec.at('conversion'), isPartial);
  if (isPartial) return;

  if (keptUnknown) for (const schema of listSchemas(spec)) makeStructural(schema);
  spec.at('scope').setDefault('Namespaced', ['group']);
  moveIntoVersions(spec);
  for (const version of spec.at('versions').items())
    version.at('schema', 'openAPIV3Schema').setDefault({ type: 'object', [PRESERVE_UNKNOWN_FIELDS]: true });
  markUnapproved(conversion);
  addDetail(`gave each version a structural schema${keptUnknown ? ' that keeps unknown fields' : ''}`);
}

export function findCrdBlockers({ root }: KubeObject): ConversionBlocker[] {
  return listSchemas(root.at('spec')).flatMap((schema) => findSchemaBlockers(schema));
}

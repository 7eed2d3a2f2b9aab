import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from './conversion.ts';
import { PRESERVE_UNKNOWN_FIELDS } from './schema-nodes.ts';
import { SchemaConverter } from './structural-schema.ts';

/** The fields that v1beta1 can set once for all versions, mapped to their names within a version. */
const SHARED = {
  validation: 'schema',
  subresources: 'subresources',
  additionalPrinterColumns: 'additionalPrinterColumns',
};
const APPROVAL = 'api-approved.kubernetes.io';

export function listSchemas(spec: Cursor): Cursor[] {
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

/** The version of ConversionReview that v1beta1 sent by default. v1 has no default. */
export const OLD_REVIEW_VERSIONS = ['v1beta1'];

/** Converts `spec.conversion`. A patch gets no review versions here, because its base may set them. */
export function moveWebhook(conversion: Cursor, isPartial: boolean, warn: Conversion['warn']): void {
  const [client, versions] = [conversion.at('webhookClientConfig'), conversion.at('conversionReviewVersions')];
  const usesWebhook = client.isSet || conversion.at('strategy').text === 'Webhook';
  if (!usesWebhook && !isPartial) for (const unused of [client, versions]) unused.remove();
  if (!client.exists && !versions.exists) {
    if (usesWebhook && !isPartial) conversion.at('webhook', 'conversionReviewVersions').setDefault(OLD_REVIEW_VERSIONS);
    return;
  }
  if (client.at('caBundle').text === 'Cg==')
    warn(
      'ca-bundle-placeholder',
      client.at('caBundle'),
      'From 1.31, a CRD whose caBundle is this placeholder is not served until a certificate replaces it, and applying the placeholder again is rejected.',
      'Remove this line, unless your build replaces the value.',
    );
  const conversionReviewVersions = versions.isSet
    ? versions.takeExcerpt()
    : isPartial
      ? undefined
      : OLD_REVIEW_VERSIONS;
  // A patch switches the webhook off with a null.
  const isDeleted = isPartial && client.exists && !client.isSet;
  const webhook = { conversionReviewVersions, clientConfig: isDeleted ? undefined : client.takeExcerpt() };
  const isEmpty = Object.values(webhook).every((value) => value === undefined);
  if (isEmpty && !isDeleted) return void versions.remove();
  conversion.replaceKeys(['webhookClientConfig', 'conversionReviewVersions'], { webhook: isDeleted ? null : webhook });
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

export function renameColumnPath(column: Cursor): void {
  column.at('JSONPath').rename('jsonPath');
}

export function convertCrd(conversion: Conversion): void {
  const { spec, isPartial, addDetail, warn } = conversion;
  const preserves = spec.at('preserveUnknownFields');
  const keptUnknown = preserves.value !== false;
  for (const parent of [spec, ...spec.at('versions').items()])
    parent.at('additionalPrinterColumns').items().forEach(renameColumnPath);
  if (keptUnknown) preserves.remove();
  moveWebhook(spec.at('conversion'), isPartial, warn);
  if (isPartial) return;

  const schemas = new SchemaConverter(keptUnknown, warn);
  for (const schema of listSchemas(spec)) schemas.convert(schema, true);
  // A CRD that was created through v1beta1 keeps `true` when this is applied, and the server then rejects any default.
  if (schemas.hasAddedDefault) preserves.set(false, ['names', 'group']);
  if (!spec.at('scope').text) spec.at('scope').set('Namespaced', ['group']);
  moveIntoVersions(spec);
  for (const version of spec.at('versions').items())
    version.at('schema', 'openAPIV3Schema').setDefault({ type: 'object', [PRESERVE_UNKNOWN_FIELDS]: true });
  markUnapproved(conversion);
  addDetail(`gave each version a structural schema${keptUnknown ? ' that keeps unknown fields' : ''}`);
  if (schemas.hasAddedDefault) addDetail("gave its ports' protocol the default TCP");
}

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../../lab/component.ts';
import { type ControlPlane, startControlPlane } from '../../lab/control-plane.ts';
import { makeTempDir } from '../../support/folders.ts';
import { object, runUpgradeOnText } from '../../support/upgrades.ts';

const [old, current] = ([17, 34] as const).map((minor) =>
  useComponent(`the 1.${minor} API server`, () => startControlPlane(minor)),
);

function crd(schema: object, settings: object = {}, plural = 'kites') {
  const names = { kind: plural.toUpperCase(), plural };
  const spec = { group: 'toys.example', version: 'v1', names, validation: { openAPIV3Schema: schema }, ...settings };
  return object(
    'apiextensions.k8s.io/v1beta1',
    'CustomResourceDefinition',
    stringify({ spec }),
    `${plural}.toys.example`,
  );
}
const withField = (field: object, settings?: object, plural?: string) =>
  crd({ type: 'object', properties: { spec: field } }, settings, plural);
const mapList = (properties: object, item: object = {}) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': Object.keys(properties),
  items: { type: 'object', properties, ...item },
});
const STRING = { type: 'string' };
const PORTS = mapList({ port: { type: 'integer' }, protocol: STRING }, { required: ['port'] });

const send = (lab: ControlPlane, args: string[], text: string) =>
  lab.attempt([...args, '-f', join(makeTempDir({ 'a.yaml': text }), 'a.yaml')]);

/** Returns the ids of the upgrade's warnings and errors, and whether 1.34 accepts the result. */
async function upgradeAndTry(text: string) {
  expect((await send(old(), ['apply', '--server-dry-run', '--validate=false'], text)).stderr).toBe('');
  const upgraded = runUpgradeOnText(text);
  const { failed } = await send(current(), ['create', '--dry-run=server'], upgraded.text);
  const hasError = (problems: typeof upgraded.problems) => problems.some(({ severity }) => severity === 'error');
  // A second run must not report success for what the first one left to the user.
  expect([hasError(upgraded.problems), hasError(runUpgradeOnText(upgraded.text).problems)]).toEqual([failed, failed]);
  return { ids: upgraded.problems.map(({ id }) => id), isAccepted: !failed };
}

describe('a CRD that 1.17 accepts', () => {
  const dropped = ['list-type-dropped'];
  test.each([
    ['ports without a default protocol', withField(PORTS), []],
    ['such ports and pruning', withField(PORTS, { preserveUnknownFields: false }), []],
    ['another optional key', withField(mapList({ name: STRING })), dropped],
    ['a nullable key', withField(mapList({ name: { ...STRING, nullable: true } }, { required: ['name'] })), dropped],
    ['nullable items', withField(mapList({ name: STRING }, { required: ['name'], nullable: true })), dropped],
    [
      'a set of nullable items',
      withField({ type: 'array', 'x-kubernetes-list-type': 'set', items: { ...STRING, nullable: true } }),
      dropped,
    ],
    ['an empty scope and type', withField({ type: '' }, { scope: '' }), []],
    ['a $schema', crd({ $schema: 'http://json-schema.org/schema#' }), []],
    ['additionalProperties at the root', crd({ additionalProperties: true }), []],
    ['a choice of undeclared fields', withField({ oneOf: [{ properties: { a: { minimum: 1 } } }] }), []],
    ['a typo that the server still ignores', withField({ type: 'array', items: { ...STRING, descripton: 'a' } }), []],
    ['a pattern with flags', withField({ ...STRING, pattern: '(?i)^[(?!]\\(?=\\\\1$' }), []],
  ])('with %s is converted so that 1.34 accepts it', async (_, text, ids) => {
    expect(await upgradeAndTry(text)).toEqual({ ids, isAccepted: true });
  });

  const invalid = 'schema-not-structural';
  test.each([
    ['an unknown type', withField({ type: 'int32' }), invalid],
    ['a root that is a list', crd({ type: 'array', items: STRING }), invalid],
    ['a root that is a map', crd({ additionalProperties: STRING }), invalid],
    ['a kind that is a number', crd({ properties: { kind: { type: 'integer' } } }), invalid],
    ['a title in a choice', withField({ anyOf: [{ title: 'a' }] }), invalid],
    ['a type next to a choice of types', withField({ ...STRING, oneOf: [STRING, { type: 'integer' }] }), invalid],
    ['a choice of undeclared fields at the root', crd({ oneOf: [{ properties: { a: { minimum: 1 } } }] }), invalid],
    ['a lookahead', withField({ ...STRING, pattern: '^(?!kube-).*' }), invalid],
    ['a typo in the schema', withField({ ...STRING, descripton: 'a' }), 'crd-field-unknown'],
    ['a misplaced key', withField(STRING, { shortNames: ['k'] }), 'crd-field-unknown'],
  ])('with %s, which 1.34 rejects, gets an error', async (_, text, id) => {
    expect(await upgradeAndTry(text)).toEqual({ ids: [id], isAccepted: false });
  });
});

test('a converted CRD stores the fields that its schema does not list', async () => {
  const { text } = runUpgradeOnText(withField({ additionalProperties: true }, {}, 'drums'));
  await send(current(), ['create'], text);
  await current().kubectl(['wait', '--for=condition=Established', 'crd/drums.toys.example']);
  const spec = { skin: { colour: 'red' } };
  await current().create({ apiVersion: 'toys.example/v1', kind: 'DRUMS', metadata: { name: 'a' }, spec });
  expect(await current().list('drums')).toMatchObject([{ spec }]);
});

test('a CRD that gains a default can be applied over the old one', async () => {
  const text = withField(PORTS, {}, 'boats');
  await send(old(), ['apply'], text);
  expect((await send(old(), ['apply'], runUpgradeOnText(text).text)).stderr).toBe('');
});

test("kubebuilder's placeholder for a CA gets a warning, because 1.34 does not serve the CRD", async () => {
  const webhookClientConfig = { url: 'https://example.invalid/', caBundle: 'Cg==' };
  const { text, problems } = runUpgradeOnText(
    withField(STRING, { conversion: { strategy: 'Webhook', webhookClientConfig } }, 'tops'),
  );
  await send(current(), ['create'], text);
  await expect
    .poll(() => current().kubectl(['get', 'crd/tops.toys.example', '--output', 'json']), { timeout: 30_000 })
    .toContain('InvalidCABundle');
  expect(problems.map(({ id }) => id)).toEqual(['ca-bundle-placeholder']);
});

import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { useComponent } from '../../lab/component.ts';
import { getLabBinary, MINORS } from '../../lab/programs.ts';
import { makeTempDir } from '../../support/folders.ts';
import { parseYamlDocuments } from '../../support/plans.ts';
import { object, runUpgradeOnFiles, runUpgradeOnText } from '../../support/upgrades.ts';

const kubectl = useComponent('kubectl', () => ({ path: getLabBinary(MINORS[34], 'kubectl') }));

type Files = Record<string, string>;

const build = async (files: Files) =>
  (await execa(kubectl().path, ['kustomize', join(makeTempDir(files), 'config/default')])).stdout;
const switchOn = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(/^#- /gm, '- ')]));

const crd = (spec: object) =>
  object('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', stringify({ spec }), 'kites.toys.example');
const hooks = (...webhooks: object[]) =>
  object('admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration', stringify({ webhooks }));

const SERVICE = { name: 'hooks', namespace: 'system' };
const HOOK = { name: 'kite.toys.example', clientConfig: { service: SERVICE } };
const SPEC = {
  group: 'toys.example',
  names: { kind: 'Kite', plural: 'kites' },
  scope: 'Cluster',
  validation: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties: {} } } } },
  additionalPrinterColumns: [],
  version: 'v1',
};
const TWO_VERSIONS = ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1' }));
const CONVERSION = { strategy: 'Webhook', webhookClientConfig: { service: SERVICE } };
const toFieldSpec = (field: string) => ({
  kind: 'CustomResourceDefinition',
  path: `spec/conversion/webhookClientConfig/service/${field}`,
});

const CRD_KUSTOMIZATION = `resources: [bases/kites.yaml]
configurations: [kustomizeconfig.yaml]
patchesStrategicMerge:
#- patches/conversion.yaml
`;
const DEFAULT_KUSTOMIZATION = `namespace: toys
namePrefix: toys-
resources:
- ../crd
- service.yaml
#- ../webhook
patchesStrategicMerge:
#- selector.yaml
`;
const PROJECT: Files = {
  'config/crd/kustomization.yaml': CRD_KUSTOMIZATION,
  'config/crd/bases/kites.yaml': crd(SPEC),
  'config/crd/patches/conversion.yaml': crd({ conversion: CONVERSION }),
  'config/crd/kustomizeconfig.yaml': stringify({
    nameReference: [{ kind: 'Service', version: 'v1', fieldSpecs: [toFieldSpec('name')] }],
    namespace: [toFieldSpec('namespace')],
  }),
  'config/webhook/kustomization.yaml': 'resources: [manifests.yaml]\n',
  'config/webhook/manifests.yaml': hooks({ ...HOOK, sideEffects: 'None' }),
  'config/default/kustomization.yaml': DEFAULT_KUSTOMIZATION,
  'config/default/service.yaml': object('v1', 'Service', '  namespace: system\n', 'hooks'),
  'config/default/selector.yaml': hooks({ name: HOOK.name, objectSelector: { matchLabels: { a: 'b' } } }),
};

const withSettings = (settings: object, more: Files = {}) => ({
  ...PROJECT,
  'config/default/kustomization.yaml': stringify(settings) + DEFAULT_KUSTOMIZATION,
  ...more,
});
const withOperations = (kind: string, operations: object[], more?: Files) =>
  withSettings({ patches: [{ target: { kind, version: 'v1beta1' }, patch: stringify(operations) }] }, more);
const withCrdOperations = (operations: object[], spec: object = {}) =>
  withOperations('CustomResourceDefinition', operations, { 'config/crd/bases/kites.yaml': crd({ ...SPEC, ...spec }) });
const SCHEMA = '/spec/validation/openAPIV3Schema/properties/spec';
const ADD_FIELD = { op: 'add', path: `${SCHEMA}/properties/tail`, value: { properties: { knots: { type: 'array' } } } };

describe('a kubebuilder project', () => {
  test.each([
    ['as it is scaffolded', PROJECT],
    [
      'with review versions in the patch',
      {
        ...PROJECT,
        'config/crd/patches/conversion.yaml': crd({ conversion: { ...CONVERSION, conversionReviewVersions: ['v1'] } }),
      },
    ],
    [
      'with review versions in the base',
      {
        ...PROJECT,
        'config/crd/bases/kites.yaml': crd({
          ...SPEC,
          conversion: { ...CONVERSION, conversionReviewVersions: ['v1'] },
        }),
      },
    ],
    [
      'with a patch that turns pruning on',
      {
        ...PROJECT,
        'config/crd/kustomization.yaml': `${CRD_KUSTOMIZATION}- prune.yaml\n`,
        'config/crd/prune.yaml': crd({ preserveUnknownFields: false }),
      },
    ],
    [
      'with side effects that a patch declares, and a webhook that it adds',
      {
        ...PROJECT,
        'config/webhook/kustomization.yaml': 'resources: [manifests.yaml]\npatches: [{ path: more.yaml }]\n',
        'config/webhook/manifests.yaml': hooks(HOOK),
        'config/webhook/more.yaml': hooks(
          { name: HOOK.name, sideEffects: 'None' },
          { ...HOOK, name: 'b.toys.example', sideEffects: 'None' },
        ),
      },
    ],
    [
      'with JSON patches to the schema and the columns',
      withCrdOperations([
        ADD_FIELD,
        { op: 'add', path: '/spec/additionalPrinterColumns/-', value: { name: 'A', type: 'date', JSONPath: '.a' } },
        { op: 'add', path: '/spec/subresources', value: { status: {} } },
      ]),
    ],
    [
      'with JSON patches to a schema that two versions share',
      withCrdOperations([ADD_FIELD, { op: 'add', path: `${SCHEMA}/required`, value: ['tail'] }], {
        versions: TWO_VERSIONS,
      }),
    ],
    [
      'with JSON patches to the conversion webhook',
      withCrdOperations([
        { op: 'add', path: '/spec/conversion', value: CONVERSION },
        { op: 'add', path: '/spec/conversion/webhookClientConfig/service/path', value: '/convert' },
      ]),
    ],
    [
      'with a var and a replacement',
      withSettings(
        {
          vars: [
            {
              name: 'VERSION',
              objref: {
                apiVersion: 'apiextensions.k8s.io/v1beta1',
                kind: 'CustomResourceDefinition',
                name: 'kites.toys.example',
              },
              fieldref: { fieldpath: 'spec.version' },
            },
          ],
          commonAnnotations: { version: '$(VERSION)' },
          replacements: [
            {
              source: { kind: 'Service', fieldPath: 'kind' },
              targets: [
                {
                  select: { kind: 'CustomResourceDefinition' },
                  fieldPaths: ['spec.conversion.webhookClientConfig.service.path'],
                  options: { create: true },
                },
              ],
            },
          ],
        },
        { 'config/crd/bases/kites.yaml': crd({ ...SPEC, conversion: CONVERSION }) },
      ),
    ],
  ])('%s builds the same, also with its commented-out parts switched on', async (_, files) => {
    const { files: upgraded, problems } = runUpgradeOnFiles(files);
    expect(problems.map(({ id }) => id)).toEqual(['generator-outdated', 'generator-outdated']);
    for (const prepare of [(all: Files) => all, switchOn]) {
      const expected = runUpgradeOnText(await build(prepare(files))).values;
      expect(parseYamlDocuments(await build(prepare(upgraded)))).toEqual(expected);
    }
  });

  test('gets a webhook that a JSON patch adds with its old defaults', async () => {
    const operation = { op: 'add', path: '/webhooks/-', value: { ...HOOK, name: 'b.example', sideEffects: 'None' } };
    const files = switchOn(withOperations('MutatingWebhookConfiguration', [operation]));
    const expected = runUpgradeOnText(await build(files)).values;
    expect(parseYamlDocuments(await build(runUpgradeOnFiles(files).files))).toEqual(expected);
  });

  test('is converted although its CRDs have not been generated yet', async () => {
    const { 'config/crd/bases/kites.yaml': base, ...committed } = PROJECT;
    const { files, problems } = runUpgradeOnFiles(committed);
    const generated = { ...files, 'config/crd/bases/kites.yaml': runUpgradeOnText(base).text };
    const expected = runUpgradeOnText(await build(switchOn(PROJECT))).values;
    expect(parseYamlDocuments(await build(switchOn(generated)))).toEqual(expected);
    expect(problems).toContainEqual(expect.objectContaining({ id: 'base-not-checked', severity: 'warning' }));
  });

  test.each([
    ['removes the schema', [{ op: 'remove', path: '/spec/validation' }]],
    ['adds a version', [{ op: 'add', path: '/spec/versions', value: TWO_VERSIONS }]],
    ['adds a choice of types', [{ op: 'add', path: `${SCHEMA}/oneOf`, value: [{ type: 'object' }] }]],
    ['turns pruning on in an overlay', [{ op: 'add', path: '/spec/preserveUnknownFields', value: false }]],
    [
      'writes below a key that v1 would lack',
      [
        { op: 'add', path: '/spec/conversion', value: { strategy: 'None' } },
        { op: 'add', path: '/spec/conversion/webhookClientConfig', value: { service: SERVICE } },
      ],
    ],
  ])('whose JSON patch %s is left unchanged, with its commented-out patches', async (_, operations) => {
    const files = withCrdOperations(operations);
    await build(files);
    const result = runUpgradeOnFiles(files);
    expect(result.files).toEqual(files);
    expect(result.problems).toContainEqual(
      expect.objectContaining({ id: 'patch-not-portable', file: 'config/default/kustomization.yaml' }),
    );
    expect(result.problems).toContainEqual(
      expect.objectContaining({ id: 'kustomization-unchanged', file: 'config/default/kustomization.yaml' }),
    );
  });
});

test('with --from, a commented-out patch keeps the version that its base keeps', () => {
  const files = { ...PROJECT, 'config/webhook/manifests.yaml': hooks(HOOK) };
  const path = 'config/default/selector.yaml';
  expect(runUpgradeOnFiles(files, { from: 21 }).files[path]).toBe(PROJECT[path]);
});

test('a commented-out patch that would turn pruning on gets a warning', () => {
  const file = 'config/crd/patches/conversion.yaml';
  const { problems } = runUpgradeOnFiles({ ...PROJECT, [file]: crd({ preserveUnknownFields: false }) });
  expect(problems).toContainEqual(expect.objectContaining({ id: 'build-differs', file }));
});

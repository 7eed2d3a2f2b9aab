import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../../lab/component.ts';
import { getLabBinary, MINORS } from '../../lab/programs.ts';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir, readAllFiles } from '../../support/folders.ts';
import { parseYamlDocuments } from '../../support/plans.ts';
import { OLD_OBJECTS, object, POD_TEMPLATE_YAML, runUpgradeOnText } from '../../support/upgrades.ts';

const kubectl = useComponent('kubectl', () => ({ path: getLabBinary(MINORS[34], 'kubectl') }));
const build = async (cwd: string) => (await execa(kubectl().path, ['kustomize', join(cwd, 'overlays/prod')])).stdout;
const upgrade = (cwd: string, path: string) => kubeusher(cwd, ['upgrade', path, '--to', '1.34', '--write', '--json']);

const target = (kind: string) => `target: { group: extensions, version: v1beta1, kind: ${kind}, name: web }`;

const tree = (overlay: string, more: Record<string, string> = {}, base = '') => ({
  'base/kustomization.yaml': `resources: [web.yaml, ingress.yaml, scaler.yaml]\n${base}`,
  'base/web.yaml': OLD_OBJECTS[17][0],
  'base/ingress.yaml': OLD_OBJECTS[20][0],
  'base/scaler.yaml': OLD_OBJECTS[23][0],
  'overlays/prod/kustomization.yaml': `resources: [../../base]\nnamePrefix: prod-\n${overlay}`,
  ...Object.fromEntries(Object.entries(more).map(([name, text]) => [`overlays/prod/${name}`, text])),
});

const builtin = (kind: string, body: string) => object('builtin', kind, `${body}\n`);
const operations = (selector: string, ...list: string[]) =>
  `patches:\n  - ${selector}\n    patch: |-\n${list.map((operation) => `      - { ${operation} }\n`).join('')}`;
const NEW_HOST = `patch: '[{"op":"add","path":"/spec/rules/0/host","value":"prod.example"}]'`;
const REPLACEMENT = `source: { kind: Ingress, group: extensions }
targets: [{ select: { group: extensions, kind: Deployment }, fieldPaths: [spec.template.spec.containers.0.image] }]
`;
const LABELS = '/spec/template/metadata/labels';
const CURRENT = object(
  'apps/v1',
  'Deployment',
  `spec:\n  selector: { matchLabels: { app: web } }\n${POD_TEMPLATE_YAML}`,
  'api',
);
const withCurrent = (overlay: string) => ({
  ...tree(overlay),
  'base/web.yaml': `${OLD_OBJECTS[17][0]}---\n${CURRENT}`,
});

const MERGE = tree('patchesStrategicMerge: [patch.yaml]\n', {
  'patch.yaml': object(
    'extensions/v1beta1',
    'Deployment',
    'spec:\n  strategy:\n    type: Recreate\n  template:\n    metadata:\n      labels:\n        app: shop\n',
  ),
});

test.each([
  ['a merge patch that changes what had a default', MERGE],
  [
    'JSON patches, in a file and inline',
    tree(
      `patchesJson6902:\n  - ${target('Ingress')}\n    path: ops.json\npatches:\n  - ${target('Deployment')}\n    patch: |-\n      - op: replace # more\n        path: /spec/replicas\n        value: 9\n`,
      {
        'ops.json': JSON.stringify([
          { op: 'replace', path: '/spec/rules/0/http/paths/0/backend/servicePort', value: 'https' },
          { op: 'replace', path: '/spec/backend/serviceName', value: 'other' },
          {
            op: 'add',
            path: '/spec/rules/0/http/paths/-',
            value: { path: '/b', backend: { serviceName: 'b', servicePort: 81 } },
          },
        ]),
      },
    ),
  ],
  [
    'an inline merge patch',
    tree(
      `patches:\n  - patch: |-\n${object('extensions/v1beta1', 'Deployment', 'spec:\n  replicas: 7').replace(/^/gm, '      ')}\n`,
    ),
  ],
  ['labels that give the selector', tree('', {}, 'commonLabels: { team: a }\n')],
  [
    'a transformer in a file',
    tree('transformers: [t.yaml]\n', { 't.yaml': builtin('PatchTransformer', `${target('Ingress')}\n${NEW_HOST}`) }),
  ],
  [
    'an inline transformer',
    tree(
      `transformers:\n  - |-\n${builtin('PatchTransformer', `${target('Ingress')}\npatch: |-\n  - { op: add, path: /spec/backend/serviceName, value: b }`).replace(/^/gm, '    ')}`,
    ),
  ],
  [
    'a folder of transformers',
    tree('transformers: [t]\n', {
      't/kustomization.yaml': 'resources: [t.yaml]\n',
      't/t.yaml': builtin(
        'AnnotationsTransformer',
        'annotations: { a: b }\nfieldSpecs: [{ group: extensions, kind: Ingress, path: metadata/annotations, create: true }]',
      ),
    }),
  ],
  [
    'a component, whose patch has an unusual file name',
    tree('components: [more]\n', {
      'more/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{ path: p.patch }]\n',
      'more/p.patch': object('extensions/v1beta1', 'Deployment', 'spec:\n  replicas: 7\n'),
    }),
  ],
  ['replacements in a file', tree('replacements: [{ path: r.yaml }]\n', { 'r.yaml': REPLACEMENT })],
  [
    'a pattern for a target',
    tree(operations(target('Ingress|Deployment'), 'op: add, path: /metadata/annotations, value: { a: b }')),
  ],
  [
    'a target that names one of two Deployments',
    withCurrent(operations('target: { group: apps, name: a.i }', 'op: add, path: /spec/replicas, value: 9')),
  ],
  [
    'JSON patches to the labels and the type of strategy',
    {
      ...tree(
        operations(
          target('Deployment'),
          'op: replace, path: /spec/strategy/type, value: Recreate',
          `op: replace, path: ${LABELS}/app, value: other`,
          `op: add, path: ${LABELS}/tier, value: a`,
        ),
      ),
      'base/web.yaml': `${OLD_OBJECTS[17][0]}  strategy: { type: RollingUpdate }\n`,
    },
  ],
  [
    'a JSON patch to the whole strategy',
    tree(operations(target('Deployment'), 'op: add, path: /spec/strategy, value: { rollingUpdate: { maxSurge: 3 } }')),
  ],
  ['labels for templates', tree('labels:\n  - pairs: { app: shop }\n    includeTemplates: true\n')],
])('with %s, building the upgraded tree gives the same result as upgrading the old build', async (_, files) => {
  const cwd = makeTempDir(files);
  const before = await build(cwd);
  const { json } = await upgrade(cwd, '.');
  expect(json.findings.filter(({ severity }: { severity: string }) => severity !== 'info')).toEqual([]);
  // kustomize renames a Service in a backend only if it is among the resources, so the two ways must agree.
  expect(parseYamlDocuments(await build(cwd))).toEqual(expect.arrayContaining(runUpgradeOnText(before).values));
  expect((await upgrade(cwd, '.')).json.changed).toEqual([]);
});

test.each(['base', 'overlays/prod', 'base/web.yaml'])('given only %s, nothing changes', async (path) => {
  const cwd = makeTempDir(MERGE);
  const { exitCode, finding } = await upgrade(cwd, path);
  expect([exitCode, finding('kustomization-unchanged').message, readAllFiles(cwd)]).toEqual([
    1,
    expect.stringContaining('was not given'),
    MERGE,
  ]);
});

test.each([
  [
    'patches a moved field',
    tree(operations('target: { kind: HorizontalPodAutoscaler }', 'op: remove, path: /spec/metrics/0')),
    6,
    '/spec/metrics/0',
  ],
  [
    'would start to select a moved object',
    withCurrent(operations('target: { group: apps }', 'op: add, path: /spec/replicas, value: 9')),
    4,
    'also select Deployment/web',
  ],
  [
    'would also select other objects in the new API group',
    withCurrent(
      operations('target: { group: extensions, kind: Deployment }', 'op: add, path: /spec/replicas, value: 9'),
    ),
    4,
    'also select Deployment/api',
  ],
  [
    'would not update the new selector',
    tree(operations(target('Deployment'), 'op: replace, path: /spec/template/metadata, value: { labels: { a: b } }')),
    6,
    'pods do not match',
  ],
  [
    'replaces a label of the new selector',
    tree(
      'replacements:\n  - source: { kind: Ingress }\n    targets: [{ select: { kind: Deployment }, fieldPaths: [spec.template.metadata.labels.app] }]\n',
    ),
    5,
    'would not follow',
  ],
])('an overlay that %s leaves the whole family unchanged', async (_, files, line, words) => {
  const cwd = makeTempDir(files);
  await build(cwd);
  expect([(await upgrade(cwd, '.')).finding('patch-not-portable'), readAllFiles(cwd)]).toMatchObject([
    { file: 'overlays/prod/kustomization.yaml', line, message: expect.stringContaining(words) },
    files,
  ]);
});

test.each([
  ['build-differs', tree('commonLabels: { team: a }\n')],
  ['transformer-not-checked', tree('transformers: [t.yaml]\n', { 't.yaml': object('example.com/v1', 'Sed', '') })],
])('an overlay whose build may change is upgraded with the warning %s', async (id, files) => {
  const { exitCode, finding } = await upgrade(makeTempDir(files), '.');
  expect([exitCode, finding(id).severity]).toEqual([0, 'warning']);
});

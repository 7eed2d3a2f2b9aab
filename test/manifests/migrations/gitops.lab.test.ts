import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { useComponent } from '../../lab/component.ts';
import { getLabBinary, MINORS } from '../../lab/programs.ts';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../../support/folders.ts';
import { OLD_OBJECTS, object, runUpgradeOnText } from '../../support/upgrades.ts';

const kubectl = useComponent('kubectl', () => ({ path: getLabBinary(MINORS[34], 'kubectl') }));
const build = async (folder: string) => (await execa(kubectl().path, ['kustomize', folder])).stdout;
const upgrade = (cwd: string, path = '.') => kubeusher(cwd, ['upgrade', path, '--to', '1.34', '--write', '--json']);

const INGRESS = OLD_OBJECTS[20][0];
const TARGET = { group: 'extensions', version: 'v1beta1', kind: 'Ingress', name: 'web' };
const OPERATIONS = [
  { op: 'add', path: '/spec/rules/0/host', value: 'staging.example' },
  { op: 'replace', path: '/spec/rules/0/http/paths/0/backend/serviceName', value: 'staging' },
];
const MERGE = {
  apiVersion: 'extensions/v1beta1',
  kind: 'Ingress',
  metadata: { name: 'web' },
  spec: { backend: { serviceName: 'staging', servicePort: 81 } },
};
const PATCHES = { patches: [{ target: TARGET, patch: stringify(OPERATIONS) }] };
const APP = { 'apps/web/ingress.yaml': INGRESS, 'apps/web/kustomization.yaml': 'resources: [ingress.yaml]\n' };

const custom = (apiVersion: string, kind: string, spec: object) => object(apiVersion, kind, stringify({ spec }));
const flux = (spec: object) =>
  custom('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', { path: './apps/web', ...spec });
const argo = (spec: object, kind = 'Application') => custom('argoproj.io/v1alpha1', kind, spec);
const SOURCE = { path: 'apps/web', kustomize: PATCHES };

interface PatchSettings {
  patches?: object[];
  patchesStrategicMerge?: object[];
  patchesJson6902?: { patch: object }[];
}

/** The controllers add the object's patches to a kustomization of the folder or the rendered chart, and build that. */
function applyPatches(resource: string, settings: PatchSettings) {
  const patches = [
    ...(settings.patches ?? []),
    ...(settings.patchesStrategicMerge ?? []).map((patch) => ({ patch: stringify(patch) })),
    ...(settings.patchesJson6902 ?? []).map((entry) => ({ ...entry, patch: stringify(entry.patch) })),
  ];
  return build(
    makeTempDir({ 'a.yaml': resource, 'kustomization.yaml': stringify({ resources: ['a.yaml'], patches }) }),
  );
}

function deploy(cwd: string) {
  const { spec } = parse(read(cwd, 'clusters/staging/web.yaml'));
  const settings = spec.source?.kustomize ?? spec.template?.spec.sources[0].kustomize ?? spec;
  return applyPatches(read(cwd, 'apps/web/ingress.yaml'), settings);
}

describe('what Flux and Argo CD deploy', () => {
  test.each([
    ["Flux's patches", flux(PATCHES), APP],
    ['a merge patch', flux({ patches: [{ patch: stringify(MERGE) }] }), APP],
    [
      "Flux's older lists",
      flux({ patchesStrategicMerge: [MERGE], patchesJson6902: [{ target: TARGET, patch: OPERATIONS }] }),
      APP,
    ],
    ['a folder without a kustomization', flux(PATCHES), { 'apps/web/ingress.yaml': INGRESS }],
    ['a path in another repository', flux({ ...PATCHES, path: './' }), APP],
    ['an Application', argo({ source: SOURCE }), APP],
    [
      'an ApplicationSet',
      argo({ template: { spec: { sources: [{ ...SOURCE, path: '{{path}}' }] } } }, 'ApplicationSet'),
      APP,
    ],
  ])('stays the same with %s', async (_, deployer, app) => {
    const cwd = makeTempDir({ ...app, 'clusters/staging/web.yaml': deployer });
    const before = await deploy(cwd);
    expect(before).toContain('serviceName: staging');
    const { exitCode, json } = await upgrade(cwd);
    expect(parse(await deploy(cwd))).toEqual(runUpgradeOnText(before).value);
    expect([exitCode, json.findings.filter(({ severity }: { severity: string }) => severity !== 'info')]).toEqual([
      0,
      [],
    ]);
    expect((await upgrade(cwd)).json.changed).toEqual([]);
  });

  test('is not changed without the object that patches it', async () => {
    const files = { ...APP, 'clusters/staging/web.yaml': flux(PATCHES), '.git/HEAD': '' };
    const cwd = makeTempDir(files);
    const { exitCode, finding } = await upgrade(cwd, 'apps');
    expect([exitCode, readAllFiles(cwd)]).toEqual([1, files]);
    expect(finding('kustomization-unchanged').message).toContain('clusters/staging/web.yaml was not given');
  });

  test('from another repository gets an error for an old target', async () => {
    const text = flux(PATCHES);
    const cwd = makeTempDir({ 'a.yaml': text });
    const { exitCode, finding } = await upgrade(cwd);
    expect([exitCode, finding('target-outdated').severity, read(cwd, 'a.yaml')]).toEqual([1, 'error', text]);
  });

  test.each([
    ['patches', PATCHES],
    ['a merge patch', { patches: [{ patch: stringify(MERGE) }] }],
    ['a target without a version', { patches: [{ target: { kind: 'Ingress' }, patch: stringify(OPERATIONS) }] }],
    ['the older lists', { patchesStrategicMerge: [MERGE], patchesJson6902: [{ target: TARGET, patch: OPERATIONS }] }],
  ])("from an upgraded chart stays the same with a post-renderer's %s", async (_, kustomize) => {
    const release = custom('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { postRenderers: [{ kustomize }] });
    const cwd = makeTempDir({ 'release.yaml': release });
    const render = (chart: string) =>
      applyPatches(chart, parse(read(cwd, 'release.yaml')).spec.postRenderers[0].kustomize);
    const before = await render(INGRESS);
    expect(before).toContain('serviceName: staging');
    expect((await upgrade(cwd)).exitCode).toBe(0);
    expect(parse(await render(runUpgradeOnText(INGRESS).text))).toEqual(runUpgradeOnText(before).value);
  });

  test('is still health-checked and ignored under its new API version', async () => {
    const cwd = makeTempDir({
      'argo.yaml': argo({ ignoreDifferences: [{ group: 'extensions', kind: 'DaemonSet' }] }),
      'flux.yaml': flux({ healthChecks: [{ apiVersion: 'apps/v1beta2', kind: 'Deployment', name: 'web' }] }),
    });
    await upgrade(cwd);
    expect(parse(read(cwd, 'argo.yaml')).spec.ignoreDifferences[0].group).toBe('apps');
    expect(parse(read(cwd, 'flux.yaml')).spec.healthChecks[0].apiVersion).toBe('apps/v1');
  });
});

describe('a patch that no kustomization lists', () => {
  const crd = (body: string) =>
    object('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', body, 'bolts.example.org');
  const CRD = crd(
    'spec:\n  group: example.org\n  version: v1\n  scope: Cluster\n  names: { kind: Bolt, plural: bolts }\n',
  );
  const deployment = (spec: object) => custom('extensions/v1beta1', 'Deployment', spec);
  const DEPLOYMENT = OLD_OBJECTS[17][0];
  const IMAGE = { spec: { containers: [{ name: 'web', image: 'web:2' }] } };
  const LOOKS_COMPLETE = deployment({ template: { metadata: { labels: { tier: 'a' } }, ...IMAGE } });
  const hooks = (body: string) =>
    object(
      'admissionregistration.k8s.io/v1beta1',
      'ValidatingWebhookConfiguration',
      `webhooks:\n  - name: a.example.org\n${body}`,
    );

  test.each([
    ['an annotation', CRD, 'more.yaml', crd('  annotations: { a: b }\n'), ''],
    ['replicas', DEPLOYMENT, 'more.yaml', deployment({ replicas: 5 }), ''],
    ['an image', DEPLOYMENT, 'more.yaml', deployment({ template: IMAGE }), ''],
    [
      "a webhook's selector",
      hooks('    sideEffects: None\n    failurePolicy: Fail\n    clientConfig: { url: "https://example.invalid/" }\n'),
      'more.yaml',
      hooks('    objectSelector: { matchLabels: { a: b } }\n'),
      '',
    ],
  ])('gets its new version and no defaults: %s', async (_, base, name, patch, comment) => {
    const cwd = makeTempDir({
      'base.yaml': base,
      [name]: patch,
      'kustomization.yaml': `resources: [base.yaml]\n${comment}`,
    });
    const { exitCode } = await upgrade(cwd);
    expect(parse(read(cwd, name))).toEqual({ ...parse(patch), apiVersion: parse(read(cwd, 'base.yaml')).apiVersion });
    expect([exitCode, read(cwd, 'base.yaml')]).toEqual([0, runUpgradeOnText(base).text]);
  });

  test.each([
    ['named as a patch', 'tier_patch.yaml', ''],
    ['commented out', 'more.yaml', 'patches:\n# - path: more.yaml\n'],
  ])('builds the same when it is switched on, if it looks complete but is %s', async (_, name, comment) => {
    const cwd = makeTempDir({
      'base.yaml': DEPLOYMENT,
      [name]: LOOKS_COMPLETE,
      'kustomization.yaml': `resources: [base.yaml]\n${comment}`,
    });
    const switchOn = () => applyPatches(read(cwd, 'base.yaml'), { patches: [{ patch: read(cwd, name) }] });
    const before = await switchOn();
    await upgrade(cwd);
    expect(parse(await switchOn())).toEqual(runUpgradeOnText(before).value);
  });

  test('is distinguished from a complete object that no kustomization lists', async () => {
    const cwd = makeTempDir({
      'base.yaml': DEPLOYMENT,
      'copy.yaml': DEPLOYMENT,
      'kustomization.yaml': 'resources: [base.yaml]\n',
    });
    await upgrade(cwd);
    expect(read(cwd, 'copy.yaml')).toBe(runUpgradeOnText(DEPLOYMENT).text);
  });
});

import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { OLD_OBJECTS, object, runUpgradeOnFiles, runUpgradeOnText } from '../../support/upgrades.ts';

const OLD = { group: 'extensions', version: 'v1beta1', kind: 'Ingress', name: 'web' };
const NEW = { ...OLD, group: 'networking.k8s.io', version: 'v1' };
const HOST = { op: 'add', path: '/spec/rules/0/host', value: 'a.example' };
const entry = (target: object, ...operations: object[]) => ({ target, patch: stringify(operations) });
const MERGE = object('apps/v1beta1', 'StatefulSet', 'spec:\n  replicas: 3\n');
const listProblems = ({ problems }: { problems: { severity: string; id: string }[] }) =>
  problems.map(({ severity, id }) => `${severity} ${id}`);

describe('a patch whose base is not in the files', () => {
  const project = (sources: object) => ({
    'kustomization.yaml': stringify({ ...sources, patches: [{ path: 'a.yaml' }, entry(OLD, HOST)] }),
    'a.yaml': MERGE,
    'empty.yaml': '# The script writes here.\n',
    'chart/kustomization.yaml': 'helmCharts: [{ name: web }]\n',
  });

  test.each([
    ['a missing file', { resources: ['all.yaml'] }],
    ['an empty file', { resources: ['empty.yaml'] }],
    ['a chart', { helmCharts: [{ name: 'web' }] }],
    ["a base's chart", { resources: ['chart'] }],
    ['a generator', { generators: ['plugin.yaml'] }],
    ['whatever uses the component', { kind: 'Component' }],
  ])('is converted without defaults, and gets a warning, if the base is %s', (_, sources) => {
    const result = runUpgradeOnFiles(project(sources));
    expect(result.files['a.yaml']).toBe(MERGE.replace('v1beta1', 'v1'));
    expect(parse(result.files['kustomization.yaml']).patches[1].target).toEqual(NEW);
    expect(listProblems(result)).toEqual(['warning base-not-checked', 'warning base-not-checked']);
  });

  test.each(['https://example.invalid/web?ref=v1', '../submodule'])('is an error if the base is %s', (resource) => {
    const files = project({ resources: [resource] });
    const result = runUpgradeOnFiles(files);
    expect(result.files).toEqual(files);
    expect(result.problems.filter(({ severity }) => severity === 'error')).toMatchObject([
      { id: 'target-outdated', file: 'a.yaml', line: 1 },
      { id: 'target-outdated', file: 'kustomization.yaml', line: 5 },
    ]);
  });

  test('waits with --from while the cluster serves the old version', () => {
    const result = runUpgradeOnFiles(project({ resources: ['all.yaml'] }), { from: 21 });
    expect(result.files['a.yaml']).toContain('apps/v1\n');
    expect(parse(result.files['kustomization.yaml']).patches[1].target).toEqual(OLD);
    expect(listProblems(result)).toEqual(['warning base-not-checked', 'warning change-deferred']);
  });

  test('does not start to select an object that is in the files', () => {
    const files = {
      'kustomization.yaml': stringify({ resources: ['a.yaml', 'all.yaml'], patches: [entry(OLD, HOST)] }),
      'a.yaml': runUpgradeOnText(OLD_OBJECTS[20][0]).text,
    };
    const result = runUpgradeOnFiles(files);
    expect([result.files, listProblems(result)]).toEqual([files, ['error target-outdated']]);
  });
});

describe('a patch that was left behind by its base', () => {
  const upgradeWith = (patch: object) =>
    runUpgradeOnFiles({
      'kustomization.yaml': stringify({ resources: ['a.yaml'], patches: [patch] }),
      'a.yaml': runUpgradeOnText(OLD_OBJECTS[17][5]).text,
    });

  test.each([[{}], [{ target: { kind: 'StatefulSet' } }]])('gets its version: %j', (settings) => {
    const { files, problems } = upgradeWith({ ...settings, patch: MERGE });
    expect([parse(files['kustomization.yaml']).patches[0].patch, problems]).toEqual([
      MERGE.replace('v1beta1', 'v1'),
      [],
    ]);
  });

  test('is an error if its target selects nothing, because changing that would change the build', () => {
    const result = upgradeWith(entry({ kind: 'StatefulSet', version: 'v1beta1' }, HOST));
    expect(listProblems(result)).toEqual(['error target-outdated']);
  });
});

describe("a HelmRelease's post-renderer", () => {
  const release = (...patches: object[]) =>
    object(
      'helm.toolkit.fluxcd.io/v2',
      'HelmRelease',
      stringify({ spec: { postRenderers: [{ kustomize: { patches } }] } }),
    );
  const SCALER = { kind: 'HorizontalPodAutoscaler' };
  const METRICS = { op: 'add', path: '/spec/metrics', value: [{ resource: { targetAverageUtilization: 1 } }] };
  const DELETION = { patch: object('policy/v1beta1', 'PodSecurityPolicy', '$patch: delete\n') };
  const UPGRADE = { op: 'replace', path: '/apiVersion', value: 'networking.k8s.io/v1' };

  test("follows an autoscaler's metric", () => {
    const at = (field: string) => ({ op: 'replace', path: `/spec/metrics/0/resource/${field}`, value: 70 });
    const { text, problems } = runUpgradeOnText(
      release(entry({ ...SCALER, version: 'v2beta1' }, at('targetAverageUtilization'))),
    );
    expect([text, problems]).toEqual([
      release(entry({ ...SCALER, version: 'v2' }, at('target/averageUtilization'))),
      [],
    ]);
  });

  test.each([
    ['selects several kinds', [entry({ group: 'extensions' }, HOST)], ['error target-outdated']],
    ['has a twin for the new version', [entry(OLD, HOST), entry(NEW, HOST)], ['error target-outdated']],
    ['writes old metrics', [entry(SCALER, METRICS)], ['error target-outdated']],
    ['patches a removed kind', [entry({ kind: 'PodSecurityPolicy' }, HOST)], ['error target-outdated']],
    ['deletes an old object', [DELETION], ['warning base-not-checked']],
    ['upgrades an old object', [entry(OLD, UPGRADE)], ['warning base-not-checked']],
    ['selects both versions', [entry({ kind: 'Ingress', version: 'v1|v1beta1' }, HOST)], []],
    [
      'selects a custom kind',
      [entry({ kind: 'Kite', version: 'v1beta1' }, HOST), entry({ version: 'v1beta1' }, HOST)],
      [],
    ],
    ['writes new metrics', [entry(SCALER, { ...METRICS, value: [] })], []],
  ])('is left unchanged if it %s', (_, patches, problems) => {
    const result = runUpgradeOnText(release(...patches));
    expect([result.text, listProblems(result)]).toEqual([release(...patches), problems]);
  });

  test('waits with --from, because the chart may still render the old version', () => {
    const text = release(entry(OLD, HOST));
    const result = runUpgradeOnText(text, { from: 21 });
    expect([result.text, listProblems(result)]).toEqual([text, ['warning change-deferred']]);
  });

  test('is converted inside an inline patch of a kustomization', () => {
    const nest = (target: object) =>
      stringify({ resources: ['a.yaml'], patches: [{ patch: release(entry(target, HOST)) }] });
    const { files } = runUpgradeOnFiles({ 'kustomization.yaml': nest(OLD), 'a.yaml': release() });
    expect(files['kustomization.yaml']).toBe(nest(NEW));
  });
});

test('an inline patch that cannot be read gets an error', () => {
  const patch = `${MERGE}  {{ include "more" . }}\n`;
  const { problems } = runUpgradeOnFiles({ 'kustomization.yaml': stringify({ patches: [{ patch }] }) });
  expect(problems).toMatchObject([{ id: 'embedded-manifest-outdated', severity: 'error', line: 3 }]);
});

test('a commented-out target gets a warning', () => {
  const commented = stringify([{ path: 'ops.yaml', target: OLD }]).replace(/^(?=.)/gm, '# ');
  const { problems } = runUpgradeOnFiles({ 'kustomization.yaml': `resources: []\npatches:\n${commented}` });
  expect(problems).toMatchObject([{ id: 'patch-outdated', severity: 'warning', line: 3 }]);
});

test('a patch that upgrades a base itself keeps the base from being upgraded twice', () => {
  const operation = { op: 'replace', path: '/apiVersion', value: 'networking.k8s.io/v1' };
  const files = {
    'kustomization.yaml': stringify({ resources: ['a.yaml'], patches: [entry(OLD, operation)] }),
    'a.yaml': OLD_OBJECTS[20][0],
  };
  const result = runUpgradeOnFiles(files);
  expect([result.files, listProblems(result)]).toEqual([files, expect.arrayContaining(['error patch-not-portable'])]);
});

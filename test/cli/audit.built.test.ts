import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, kubeusher } from '../support/cli.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { getSharedPath } from '../support/shared-data.ts';

const deployment = (spec: string, metadata = '{ name: web }') => `apiVersion: apps/v1
kind: Deployment
metadata: ${metadata}
spec:
  template:
    spec:
      ${spec.replaceAll('\n', '\n      ')}
`;
const CONTAINERS = 'containers: [{ name: web, image: web }]';
const PLAIN = deployment(CONTAINERS);
const HOST = deployment(`${CONTAINERS}\nhostPID: true`, '{ name: agent, namespace: ops }');
const HARDENING = deployment(`securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
containers: [{ name: web, securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } } }]`);

test('without --level, audit reports the level of each namespace and what limits it', async () => {
  const folder = makeTempDir({ 'a.yaml': PLAIN, 'deep/b.yml': HOST, 'values.yaml': 'replicas: 2\n' });
  const { exitCode, json } = await kubeusher(folder, ['audit', '.', '--json']);
  expect([exitCode, json.namespaces, json.findings]).toEqual([0, { default: 'baseline', ops: 'privileged' }, []]);
  const { stdout } = await kubeusher(folder, ['audit', '.']);
  expect(stdout).toMatch(/ops: privileged\n +deep\/b.yml:8: Deployment\/agent violates/);
});

test('with --level, audit reports one error for each rejected object', async () => {
  const folder = makeTempDir({ 'a.yaml': `${PLAIN}---\n${HOST}` });
  const auditAt = (level: string) => kubeusher(folder, ['audit', 'a.yaml', '--level', level, '--json']);
  expect(await auditAt('baseline')).toMatchObject({
    exitCode: 1,
    json: { findings: [{ object: 'Deployment/agent', line: 16 }] },
  });
  expect((await auditAt('restricted')).json.findings).toHaveLength(2);
  expect(await auditAt('privileged')).toMatchObject({ exitCode: 0, json: { findings: [] } });
});

test('it reads stdin, at the policy version that is asked for', async () => {
  const args = [BIN, 'audit', '-', '--level', 'baseline', '--kubernetes', '1.30', '--json'];
  const { stdout } = await execa(process.execPath, args, { input: HOST, reject: false });
  expect(JSON.parse(stdout).findings[0].message).toContain('"baseline:v1.30"');
});

test('a bad file is a finding among other files, and bad input on its own; a template is a warning', async () => {
  const folder = makeTempDir({ 'a.yaml': PLAIN, 'bad.yaml': 'kind: [\n', 'pod.yaml.j2': 'kind: {{ kind }}\n' });
  const { exitCode, json } = await kubeusher(folder, ['audit', '.', '--json']);
  expect([exitCode, json.namespaces]).toEqual([1, { default: 'baseline' }]);
  expect(json.findings.map(({ id }: { id: string }) => id)).toEqual(['invalid-yaml', 'template-not-audited']);
  for (const args of [['bad.yaml'], ['absent.yaml'], ['a.yaml', '--level', 'strict'], ['a.yaml', '--kubernetes', 'x']])
    expect((await kubeusher(folder, ['audit', ...args])).exitCode).toBe(2);
});

const auditKustomization = async (
  kustomization: string,
  extraFiles: Record<string, string> = {},
  ...flags: string[]
) => {
  const folder = makeTempDir({
    'kustomization.yaml': `resources: [web.yaml]\n${kustomization}`,
    'web.yaml': PLAIN,
    ...extraFiles,
  });
  return (await kubeusher(folder, ['audit', '.', '--json', ...flags])).json;
};
const HOST_OPERATION = "'[{ op: add, path: /spec/template/spec/hostPID, value: true }]'";

test('a violation that a patch fixes is not reported for its base', async () => {
  expect(
    await auditKustomization('namespace: shop\npatches: [{ path: a.patch }]', { 'a.patch': HARDENING }),
  ).toMatchObject({
    namespaces: { shop: 'restricted' },
    findings: [],
  });
});

test.each([
  ['a merge patch', 'patches: [{ path: a.yaml }]', { 'a.yaml': deployment('hostPID: true') }, 'a.yaml', 7],
  ['an inline one', `patches:\n- patch: |\n${deployment('hostPID: true').replace(/^/gm, '    ')}`, {}, undefined, 10],
  ['a JSON patch', 'patches: [{ target: { name: w.b }, path: a }]', { a: HOST_OPERATION.slice(1, -1) }, 'a', 1],
  [
    'a transformer, which selects by a label that was added',
    'commonLabels: { tier: a }\ntransformers: [a.yaml]',
    {
      'a.yaml': `apiVersion: builtin\nkind: PatchTransformer\ntarget: { labelSelector: "tier in (a,b),!x" }\npatch:\n  ${HOST_OPERATION}`,
    },
    'a.yaml',
    5,
  ],
])(
  'a violation that %s introduces is reported at its line',
  async (_, kustomization, extraFiles, file = 'kustomization.yaml', line) => {
    expect((await auditKustomization(kustomization, extraFiles, '--level', 'baseline')).findings).toMatchObject([
      { id: 'podsecurity-violation', object: 'Deployment/web', file, line },
    ]);
  },
);

test('an overlay is audited with the base that it lists', async () => {
  const folder = makeTempDir({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': PLAIN,
    'prod/kustomization.yaml': `resources: [../base]\npatches: [{ target: { kind: Deployment }, patch: ${HOST_OPERATION} }]`,
  });
  const readLevel = async (path: string) =>
    (await kubeusher(folder, ['audit', path, '--json'])).json.namespaces.default;
  expect([await readLevel('base'), await readLevel('prod')]).toEqual(['baseline', 'privileged']);
});

test('a patch for another object does not count, and a partly audited patch is reported', async () => {
  const elsewhere = await auditKustomization(`patches: [{ target: { labelSelector: a=b }, patch: ${HOST_OPERATION} }]`);
  expect(elsewhere).toMatchObject({ namespaces: { default: 'baseline' }, findings: [] });
  const replacement = 'replacements: [{ targets: [{ select: {}, fieldPaths: [spec.template.spec.hostPID] }] }]';
  const partly = await auditKustomization(`patches: [{ path: a.yaml }]\n${replacement}`, { 'a.yaml': HOST });
  expect(partly).toMatchObject({
    namespaces: { ops: 'privileged' },
    findings: ['a.yaml', 'kustomization.yaml'].map((file) => ({ id: 'patch-partly-audited', file })),
  });
});

test('--sarif writes the findings with encoded URIs, or says why it cannot', async () => {
  const folder = makeTempDir({ 'my app/#1.yaml': HOST });
  const auditToSarif = (file: string) =>
    kubeusher(folder, ['audit', '.', '--level', 'baseline', '--sarif', file, '--json']);
  expect((await auditToSarif('out/a.sarif')).exitCode).toBe(1);
  const physicalLocation = { artifactLocation: { uri: 'my%20app/%231.yaml' }, region: { startLine: 8 } };
  expect(JSON.parse(read(folder, 'out/a.sarif'))).toMatchObject({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kubeusher', rules: [{ id: 'podsecurity-violation' }] } },
        results: [{ ruleId: 'podsecurity-violation', ruleIndex: 0, level: 'error', locations: [{ physicalLocation }] }],
      },
    ],
  });
  for (const file of ['out', 'out/a.sarif/b'])
    expect(await auditToSarif(file)).toMatchObject({ exitCode: 2, json: { findings: [{ id: 'unwritable-file' }] } });
  expect(readdirSync(folder).sort()).toEqual(['my app', 'out']);
});

test('an infrastructure namespace needs the level privileged', async (context) => {
  const file = getSharedPath(context, 'cases/infra-namespace.yaml');
  const { json } = await kubeusher(makeTempDir(), ['audit', file, '--json']);
  expect(json.namespaces).toEqual({ 'platform-infra': 'privileged' });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../../src/model/finding.ts';
import { BIN, kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { OLD_OBJECTS, object, POD_TEMPLATE_YAML, runUpgradeOnText } from '../support/upgrades.ts';

const OLD = [OLD_OBJECTS[17][0], ...OLD_OBJECTS[20]].join('---\n');
const NEW = runUpgradeOnText(OLD).text;
const upgrade = (cwd: string, ...args: string[]) => kubeusher(cwd, ['upgrade', '--to', '1.34', ...args]);

test('by default it writes nothing and prints a diff that patch applies', async () => {
  const files = { 'apps/a.yaml': OLD, 'apps/deep/b.yml': OLD.trimEnd().replaceAll('\n', '\r\n') };
  const cwd = makeTempDir(files);
  const { exitCode, stdout } = await upgrade(cwd, 'apps');
  expect([exitCode, readAllFiles(cwd)]).toEqual([0, files]);
  await execa('git', ['apply', '-p0'], { cwd, input: stdout });
  expect(readAllFiles(cwd)).toEqual({ 'apps/a.yaml': NEW, 'apps/deep/b.yml': NEW.trimEnd().replaceAll('\n', '\r\n') });
});

test('--check fails until --write has run, which keeps the encoding; a bad file does not stop the others', async () => {
  const cwd = makeTempDir({
    'a.yaml': Buffer.from(`\uFEFF${OLD}`, 'utf16le'),
    'broken.yaml': 'kind: [',
    'tsconfig.json': '{ // no\n',
  });
  expect((await upgrade(cwd, 'a.yaml', '--check', '--sarif', 'out.sarif')).exitCode).toBe(1);
  expect(JSON.parse(read(cwd, 'out.sarif')).runs[0].results[0].ruleId).toBe('removed-api-version');
  const { exitCode, json } = await upgrade(cwd, '.', 'absent.yaml', '--write', '--json');
  expect([exitCode, json.changed, json.findings.slice(0, 3).map(({ file }: { file: string }) => file)]).toEqual([
    1,
    ['a.yaml'],
    ['absent.yaml', 'broken.yaml', 'a.yaml'],
  ]);
  expect(readFileSync(join(cwd, 'a.yaml'))).toEqual(Buffer.from(`\uFEFF${NEW}`, 'utf16le'));
  expect((await upgrade(cwd, 'a.yaml', '--check')).exitCode).toBe(0);
});

test('with - as the path, stdout has the result and nothing else', async () => {
  for (const input of [OLD, NEW]) {
    expect(
      (await execa(process.execPath, [BIN, 'upgrade', '-', '--to', '1.34'], { input, stripFinalNewline: false }))
        .stdout,
    ).toBe(NEW);
  }
});

test.each([[['absent.yaml']], [['.', '--write', '--check']], [['.', '--from', '1.35']], [['.']], [[]]])(
  '%j is bad usage',
  async (args) => {
    expect((await upgrade(makeTempDir(), ...args)).exitCode).toBe(2);
  },
);

test('--enforce gives a namespace the level that its workloads need once they are patched', async () => {
  const patch = '[{ op: add, path: /spec/template/spec/hostNetwork, value: true }]';
  const cwd = makeTempDir({
    'kustomization.yaml': `namespace: web\nresources: [a.yaml]\npatches: [{ target: { group: extensions }, patch: "${patch}" }]\n`,
    'a.yaml': [
      OLD_OBJECTS[17][0],
      object('v1', 'Namespace', ''),
      object('policy/v1beta1', 'PodSecurityPolicy', ''),
    ].join('---\n'),
  });
  await upgrade(cwd, '.', '--enforce', '--write');
  expect(read(cwd, 'a.yaml')).toContain('pod-security.kubernetes.io/enforce: privileged');
});

describe('in a generated folder', () => {
  async function folder() {
    const spec = 'distro: k3s\nkubernetes: "1.21"\npodSecurity: baseline\nmanifests: [apps]\n';
    const cwd = makeTempDir({ 'kubeusher.yaml': spec, 'apps/a.yaml': OLD_OBJECTS[20][0] });
    await kubeusher(cwd, ['generate', '--os', 'debian-11']);
    edit(join(cwd, 'nodes/control-plane-1/config.yaml'), (text) => text.replace('node-name', 'debug: true\nnode-name'));
    return cwd;
  }

  test.each([[[]], [['.']]])(
    "%j upgrades the spec, the lock, the files and the user's manifests, and keeps edits",
    async (paths) => {
      const cwd = await folder();
      const before = readAllFiles(cwd);
      expect([(await upgrade(cwd, ...paths)).stdout, readAllFiles(cwd)]).toEqual([
        expect.stringContaining('+kubernetes: "1.34"'),
        before,
      ]);
      expect((await upgrade(cwd, ...paths, '--write', '--json')).finding('minor-skipped')).toBeDefined();
      const after = readAllFiles(cwd);
      expect(after['kubeusher.lock']).toContain('tag: v1.34.');
      expect(after['nodes/control-plane-1/config.yaml']).toMatch(/debug: true[\s\S]*admission-control-config-file/);
      expect([after['manifests/10-pod-security-policies.yaml'], after['apps/a.yaml']]).toEqual([
        undefined,
        expect.stringContaining('networking.k8s.io/v1\n'),
      ]);
      expect((await upgrade(cwd, ...paths, '--check')).exitCode).toBe(0);
    },
  );

  test('--from is refused for the folder, and accepted for its manifests alone', async () => {
    const cwd = await folder();
    const before = readAllFiles(cwd);
    const { exitCode, stderr } = await upgrade(cwd, '--from', '1.21', '--write');
    expect([exitCode, stderr, readAllFiles(cwd)]).toEqual([
      2,
      expect.stringContaining('--from does not apply to generated files'),
      before,
    ]);
    expect((await upgrade(cwd, 'apps', '--from', '1.21', '--json')).json.changed).toEqual(['apps/a.yaml']);
  });

  test('a downgrade is refused', async () => {
    expect((await kubeusher(await folder(), ['upgrade', '--to', '1.20'])).exitCode).toBe(2);
  });

  test("generate reports the user's manifests that the cluster would reject", async () => {
    const hostNetworkDeployment = object(
      'apps/v1',
      'Deployment',
      `spec:\n${POD_TEMPLATE_YAML}      hostNetwork: true\n`,
    );
    const cwd = makeTempDir({
      'kubeusher.yaml': 'distro: k3s\npodSecurity: baseline\nmanifests: [a.yaml]\n',
      'a.yaml': `${hostNetworkDeployment}---\n${OLD_OBJECTS[20][0]}`,
    });
    const { exitCode, finding } = await kubeusher(cwd, ['generate', '--json', '--os', 'debian-13']);
    expect([exitCode, finding('podsecurity-violation'), finding('removed-api-version')]).toMatchObject([
      0,
      { severity: 'warning', object: 'Deployment/web', line: 14 },
      { severity: 'warning', fix: expect.stringContaining('upgrade --to') },
    ]);
  });

  test('generate checks the built output of a kustomization, and skips exempt namespaces', async () => {
    const hostNetworkDeployment = object(
      'apps/v1',
      'Deployment',
      `spec:\n${POD_TEMPLATE_YAML}      hostNetwork: true\n`,
    );
    const patch = (field: string) => object('apps/v1', 'Deployment', `spec:\n  template:\n    spec:\n      ${field}\n`);
    const overlay = 'resources: [../base]\npatches: [{ path: patch.yaml }]\n';
    const files = {
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': hostNetworkDeployment,
      'fixes/kustomization.yaml': overlay,
      'fixes/patch.yaml': patch('hostNetwork: false'),
      'fixes/unlisted.yaml': hostNetworkDeployment,
      'worsens/kustomization.yaml': overlay,
      'worsens/patch.yaml': patch('hostPID: true'),
      'system/kustomization.yaml': 'namespace: kube-system\nresources: [../base]\n',
    };
    const listViolations = async (folder: string) => {
      const spec = `distro: k3s\npodSecurity: baseline\nmanifests: [${folder}]\n`;
      const cwd = makeTempDir({ ...files, 'kubeusher.yaml': spec });
      return (await kubeusher(cwd, ['generate', '--json', '--os', 'debian-13'])).json.findings.filter(
        ({ id, severity }: Finding) => id === 'podsecurity-violation' && severity !== 'info',
      );
    };
    expect(await Promise.all(['fixes', 'worsens', 'system'].map(listViolations))).toMatchObject([
      [],
      [{ object: 'Deployment/web', message: expect.stringContaining('hostNetwork=true, hostPID=true') }],
      [],
    ]);
  });
});

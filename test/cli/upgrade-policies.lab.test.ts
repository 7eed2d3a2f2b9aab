import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { BIN, kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { BINDING, documents, NAMESPACE, policy, ROLE, workload } from '../support/policies.ts';
import { requireTmux, startInTerminal } from '../support/terminal.ts';
import { object } from '../support/upgrades.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const POLICIES = documents(policy(), ROLE, BINDING);
const SHOP = { 'a-policy.yaml': POLICIES, 'namespace.yaml': NAMESPACE, 'web.yaml': workload() };
const HOST_PID_WORKLOAD = workload('web', 'hostPID: true');
const HOST_PID_POLICIES = documents(policy('  hostPID: true\n'), ROLE, BINDING);
const ARGS = ['upgrade', '.', '--to', '1.34', '--write'];
const upgrade = (cwd: string, ...args: string[]) => kubeusher(cwd, [...ARGS, '--json', ...args]);

describe('enforce: privileged', () => {
  test.each([
    ['there is no policy', {}, [], false],
    ['there is no policy, and --enforce is given', {}, ['--enforce'], true],
    ['a policy allowed the pods', { 'policy.yaml': HOST_PID_POLICIES }, ['--from', '1.24'], true],
    [
      'a policy allowed the pods, and --no-enforce is given',
      { 'policy.yaml': HOST_PID_POLICIES },
      ['--no-enforce'],
      false,
    ],
    ['the policy refused the pods', { 'policy.yaml': POLICIES }, ['--from', '1.24'], false],
    ['the pods could not use the policy', { 'policy.yaml': policy('  hostPID: true\n') }, ['--from', '1.24'], false],
    [
      'the policy refused what an overlay builds',
      {
        'policy.yaml': HOST_PID_POLICIES,
        'kustomization.yaml': `resources: [web.yaml]\npatches: [{ target: { name: web }, patch: '[{ op: add, path: /spec/template/spec/hostIPC, value: true }]' }]\n`,
      },
      ['--from', '1.24'],
      false,
    ],
  ])('where %s (%#)', async (_, extraFiles, args, isWritten) => {
    const cwd = makeTempDir({ 'namespace.yaml': NAMESPACE, 'web.yaml': HOST_PID_WORKLOAD, ...extraFiles });
    const { exitCode, finding } = await upgrade(cwd, ...args);
    if (isWritten) expect(read(cwd, 'namespace.yaml')).toContain(`${ENFORCE}: privileged`);
    else
      expect([read(cwd, 'namespace.yaml'), finding('namespace-not-labelled')?.severity]).toEqual([
        NAMESPACE,
        'warning',
      ]);
    expect(exitCode).toBe(0);
  });
});

describe("a generated folder's Pod Security level", () => {
  async function generateFolder(manifests: string, version = '1.35') {
    const spec = `distro: k3s\nkubernetes: "${version}"\npodSecurity: restricted\nmanifests: [apps]\n`;
    const cwd = makeTempDir({ 'kubeusher.yaml': spec, 'apps/shop.yaml': manifests });
    await kubeusher(cwd, ['generate', '--os', 'debian-12']);
    return cwd;
  }

  test('is lowered for a namespace only by --enforce, which says so', async () => {
    const manifests = documents(NAMESPACE, HOST_PID_WORKLOAD);
    const cwd = await generateFolder(manifests);
    const args = ['upgrade', '--to', '1.36', '--write', '--json'];
    const { exitCode, finding } = await kubeusher(cwd, args);
    expect([exitCode, read(cwd, 'apps/shop.yaml')]).toEqual([0, manifests]);
    expect(finding('namespace-not-labelled').message).toContain("below the spec's level, restricted");
    expect((await kubeusher(cwd, [...args, '--enforce'])).finding('namespace-level-lowered')).toBeDefined();
    expect(read(cwd, 'apps/shop.yaml')).toContain(`${ENFORCE}: privileged`);
  });

  test.each([[[]], [['apps', '--from', '1.24']]])(
    'is not lowered where a policy allowed the pods, given %j',
    async (args) => {
      const cwd = await generateFolder(documents(NAMESPACE, HOST_PID_POLICIES, HOST_PID_WORKLOAD), '1.24');
      await kubeusher(cwd, ['upgrade', ...args, '--to', '1.25', '--write']);
      expect(read(cwd, 'apps/shop.yaml')).toContain('runAsUser: 1500');
      expect(read(cwd, 'apps/shop.yaml')).not.toContain('pod-security.kubernetes.io');
    },
  );

  test("replaces the folder's own policies without asking", async () => {
    const cwd = await generateFolder(NAMESPACE, '1.22');
    const file = join(cwd, 'manifests/10-pod-security-policies.yaml');
    expect(existsSync(file)).toBe(true);
    expect([(await upgrade(cwd)).exitCode, existsSync(file)]).toEqual([0, false]);
  });
});

describe("where a policy's enforcement would end", () => {
  test.each([[['--write']], [['--check']], [[]]])(
    'the policy stays, and %j exits 1, until the user chooses',
    async (args) => {
      const cwd = makeTempDir(SHOP);
      const { exitCode, json, finding } = await kubeusher(cwd, ['upgrade', '.', '--to', '1.25', '--json', ...args]);
      expect([exitCode, read(cwd, 'a-policy.yaml'), json.changed]).toEqual([
        1,
        POLICIES,
        ['namespace.yaml', 'web.yaml'],
      ]);
      expect(finding('enforce-choice-needed')).toMatchObject({ severity: 'error', file: 'a-policy.yaml', line: 1 });
    },
  );

  test('the policy stays in the output for stdin too', async () => {
    const pipe = (...args: string[]) =>
      execa(process.execPath, [BIN, 'upgrade', '-', '--to', '1.25', ...args], {
        input: documents(...Object.values(SHOP)),
        reject: false,
      });
    expect(await pipe()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(POLICIES) });
    expect(await pipe('--enforce')).toMatchObject({
      exitCode: 0,
      stdout: expect.not.stringContaining('PodSecurityPolicy'),
    });
  });

  test('--no-enforce only warns, and a later --enforce ends as if it had been given at once', async () => {
    const [cwd, direct] = [makeTempDir(SHOP), makeTempDir(SHOP)];
    expect([(await upgrade(cwd, '--no-enforce')).exitCode, read(cwd, 'a-policy.yaml')]).toEqual([0, '']);
    expect(read(cwd, 'namespace.yaml')).not.toContain(ENFORCE);
    await Promise.all([upgrade(cwd, '--enforce'), upgrade(direct, '--enforce')]);
    const lines = (folder: string) => read(folder, 'namespace.yaml').split('\n').sort();
    expect(lines(cwd)).toEqual(lines(direct));
    expect(lines(cwd)).toContain(`    ${ENFORCE}: baseline`);
  });

  describe('upgrade asks in a terminal', () => {
    useComponent('tmux', requireTmux);
    test.each([
      ['Yes', [], 0, '', true],
      ['No', ['Down'], 0, '', false],
      ['Later', ['Down', 'Down'], 1, POLICIES, false],
    ])('and accepts the answer %s', async (label, keys, exitCode, policies, enforces) => {
      const cwd = makeTempDir(SHOP);
      const terminal = await startInTerminal(cwd, ARGS);
      await terminal.sees('Should the namespaces enforce');
      expect(readAllFiles(cwd)).toEqual(SHOP);
      await terminal.press(...keys).sees(`❯ ${label}`);
      await terminal.press('Enter').sees(`exit code ${exitCode}`);
      expect([read(cwd, 'a-policy.yaml'), read(cwd, 'namespace.yaml').includes(ENFORCE)]).toEqual([policies, enforces]);
    });
  });
});

describe('a policy and its RBAC grants are kept', () => {
  test('beside a file with a typo, and the run after the fix ends as a clean one does', async () => {
    const files = { ...SHOP, 'api.yaml': workload('api', 'hostPID: true'), 'a-policy.yaml': HOST_PID_POLICIES };
    const [cwd, clean] = [makeTempDir({ ...files, 'api.yaml': `${files['api.yaml']} oops: [\n` }), makeTempDir(files)];
    const { exitCode, finding } = await upgrade(cwd, '--enforce');
    expect([exitCode, read(cwd, 'a-policy.yaml')]).toEqual([1, HOST_PID_POLICIES]);
    expect(finding('psp-kept').message).toContain('api.yaml');
    writeFiles(cwd, { 'api.yaml': files['api.yaml'] });
    await Promise.all([upgrade(cwd, '--enforce'), upgrade(clean, '--enforce')]);
    expect(readAllFiles(cwd)).toEqual(readAllFiles(clean));
    expect(read(cwd, 'api.yaml')).toMatch(/runAsUser: 1500[\s\S]*ALL/);
  });

  const add = (files: Record<string, string | Uint8Array>) => (cwd: string) => writeFiles(cwd, files);
  const API = workload('api');
  test.each([
    ['is a broken link', (cwd: string) => symlinkSync('absent', join(cwd, 'api.yaml'))],
    ['is not text', add({ 'api.yaml': Buffer.from(`${API}# caf\xe9\n`, 'latin1') })],
    ['is a template', add({ 'api.yaml': API.replace('image: web', 'image: {{ .Values.image }}') })],
    ['is encrypted', add({ 'api.yaml': `${API}sops: { mac: "ENC[AES256_GCM,data:x]" }\n` })],
    [
      'is a link to a file outside the folder',
      (cwd: string) => symlinkSync(join(makeTempDir({ 'a.yaml': API }), 'a.yaml'), join(cwd, 'api.yaml')),
    ],
    [
      'cannot be given its defaults for certain',
      add({
        'api.yaml': API,
        'patch.yaml': workload('api', 'securityContext: { fsGroup: 7 }'),
        'kustomization.yaml': 'resources: [api.yaml]\npatches: [{ path: patch.yaml }]\n',
      }),
    ],
  ])('beside a workload whose file %s', async (_, prepare) => {
    const cwd = makeTempDir(SHOP);
    prepare(cwd);
    const { exitCode, finding } = await upgrade(cwd, '--enforce');
    expect([exitCode, read(cwd, 'a-policy.yaml'), finding('psp-removed')]).toEqual([1, POLICIES, undefined]);
    expect(finding('psp-kept').message).toContain('api.yaml');
  });

  test('when their kustomization lists a workload that was not given', async () => {
    const cwd = makeTempDir({ ...SHOP, 'kustomization.yaml': 'resources: [a-policy.yaml, web.yaml]\n' });
    const { exitCode } = await kubeusher(cwd, ['upgrade', 'a-policy.yaml', '--to', '1.34', '--write', '--enforce']);
    expect([exitCode, read(cwd, 'a-policy.yaml')]).toEqual([1, POLICIES]);
  });

  test("when a workload's file cannot be written, and no finding says that they were removed", async () => {
    const failsRename = `const fs = require('node:fs'), real = fs.renameSync;
      fs.renameSync = (from, to) => real(to.endsWith('web.yaml') ? from + '-absent' : from, to);`;
    const cwd = makeTempDir({ ...SHOP, 'fail.cjs': failsRename });
    const { exitCode, json } = await kubeusher(cwd, [...ARGS, '--enforce', '--json'], {
      NODE_OPTIONS: '--require ./fail.cjs',
    });
    expect([exitCode, read(cwd, 'a-policy.yaml'), json.changed]).toEqual([1, POLICIES, ['namespace.yaml']]);
    expect(json.findings.map(({ id }: { id: string }) => id)).toEqual([
      'unwritable-file',
      'psp-kept',
      'namespace-labelled',
    ]);
  });

  test.each([
    ['{{ .Values.account }}', ''],
    ['web-account', policy()],
  ])('beside a template only if its account, %s, may be the one that is granted', async (account, left) => {
    const cwd = makeTempDir({
      'policy.yaml': policy(),
      'rbac.yaml': documents(ROLE, BINDING.replace(/kind: Group, .*"/, 'kind: ServiceAccount, name: web-account')),
      'web.yaml': workload('web', 'serviceAccountName: web-account'),
      'api.yaml.tpl': workload('api', `serviceAccountName: ${account}`),
    });
    await upgrade(cwd, '--enforce');
    expect(read(cwd, 'policy.yaml')).toBe(left);
  });

  test('only for files that may hold pods', async () => {
    const cwd = makeTempDir({
      ...SHOP,
      'secret.yaml': object('v1', 'Secret', 'sops: { mac: x }\n'),
      'names.tpl': '{{ .name }}',
    });
    expect([(await upgrade(cwd, '--enforce')).exitCode, read(cwd, 'a-policy.yaml')]).toEqual([0, '']);
  });
});

test('wherever upgrade is killed, no policy is removed before every workload has its defaults, and the next run finishes', async () => {
  const files = {
    'a.yaml': documents(policy(), workload('first')),
    'b.yaml': documents(ROLE, workload('second')),
    'c.yaml': documents(BINDING, NAMESPACE),
    'd.yaml': workload('third'),
  };
  const clean = makeTempDir(files);
  await upgrade(clean, '--enforce');
  const preload = `--require ${JSON.stringify(fileURLToPath(new URL('bad-input/kill-at.cjs', import.meta.url)))}`;
  let count = 1;
  for (; ; count++) {
    const cwd = makeTempDir(files);
    const env = { NODE_OPTIONS: preload, KILL_IN: 'renameSync', KILL_AT: String(count) };
    if ((await kubeusher(cwd, [...ARGS, '--enforce'], env)).exitCode !== undefined) break;
    const left = Object.keys(files)
      .map((path) => read(cwd, path))
      .join('');
    if (![policy(), ROLE, BINDING].every((text) => left.includes(text)))
      expect(left.match(/runAsUser: 1500/g)).toHaveLength(3);
    expect([(await upgrade(cwd, '--enforce')).exitCode, readAllFiles(cwd)]).toEqual([0, readAllFiles(clean)]);
  }
  expect(count).toBeGreaterThan(4);
});

test("a namespace's name stays one word in the commands to paste", async () => {
  const [name, other] = ["a b; touch it's", '$(touch x)'];
  const cwd = makeTempDir({
    'a.yaml': documents(
      POLICIES,
      workload().replace('namespace: shop', `namespace: "${name}"`),
      object('v1', 'Namespace', '', JSON.stringify(other)),
    ),
  });
  const { json } = await upgrade(cwd, '--enforce');
  const commands = json.findings.flatMap(({ fix }: { fix: string }) => /kubectl label .*/.exec(fix) ?? []);
  const script = `kubectl() { printf '%s\\n' "$@"; }\n${commands.join('\n')}`;
  const { stdout } = await execa('sh', ['-c', script], { cwd, reject: false });
  expect(stdout.split('\n')).toEqual(expect.arrayContaining([name, other]));
});

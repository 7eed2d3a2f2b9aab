import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { readMergeBases } from '../../src/engine/folder/merge-bases.ts';
import type { Spec } from '../../src/model/spec.ts';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import { listLeaks, MARK, readShareableFiles, SPECS_WITH_SECRETS, writeWithInlineSecrets } from '../support/secrets.ts';

const NODE_CONFIG = '/etc/rancher/k3s/config.yaml';
const withArgument = (value: string): Spec => ({
  distro: 'k3s',
  config: { 'kube-apiserver-arg': [`oidc-client-secret=${value}`] },
});
const generate = (folder: string, ...args: string[]) =>
  kubeusher(folder, ['generate', '--os', 'debian-13', '--json', ...args]);

afterEach(() => vi.unstubAllEnvs());

test.for(['k3s', 'kind'])('a secret in a file and the same one in the spec give %s the same bytes', async (distro) => {
  const [folder, host] = [makeTempDir(), new ScriptedHost()];
  const [file, spec] = [
    distro === 'kind' ? 'kind.yaml' : 'nodes/a/config.yaml',
    SPECS_WITH_SECRETS[distro](() => `${MARK}#1`),
  ];
  writeWithInlineSecrets(folder, spec);
  // The scripted kind accepts only its usual arguments, so the path of the filled-in copy is replaced.
  host.when(/^kind create .* --config \//, ({ argv }, options) =>
    host.run({ argv: argv.with(argv.indexOf('--config') + 1, 'kind.yaml') }, options),
  );
  edit(join(folder, file), (text) => text.replace(/^# .*/, '$&\n\n#   My own    note.'));
  expect((await applyOn(host, buildHostFacts('debian-13'), folder)).errors).toEqual([]);
  const changes = [...host.changes];

  // Restore what release 0.1.0 left: the secret is in the cluster, and inline in the spec and the files.
  const secrets = readAllFiles(join(folder, '.kubeusher/local/secrets'));
  const bases = readMergeBases(folder);
  rmSync(join(folder, '.kubeusher/base'), { recursive: true });
  writeFiles(join(folder, '.kubeusher/base'), Object.fromEntries(bases));
  for (const path of ['kubeusher.yaml', file, `.kubeusher/base/${file}`])
    edit(join(folder, path), (text) =>
      text.replace(/\$\(secretFile:.*?secrets\/(.*?)\)/g, (_, name) => secrets[name].trim()),
    );
  rmSync(join(folder, '.kubeusher/local/secrets'), { recursive: true });
  if (distro === 'k3s') expect(host.files.get(NODE_CONFIG)).toBe(read(folder, file));
  host.modes.set(NODE_CONFIG, 0o644);

  const again = await applyOn(host, buildHostFacts('debian-13'), folder);
  // apply restricts the file's mode, and after that reruns only the connectivity test.
  const withoutConnectivityTest = (all: string[]) => all.filter((change) => !change.includes('proof'));
  expect([again.errors, withoutConnectivityTest(host.changes)]).toEqual([[], withoutConnectivityTest(changes)]);
  if (distro === 'k3s') expect(host.modes.get(NODE_CONFIG)).toBe(0o600);
  expect(again.findings.find(({ id }) => id === 'secret-moved')?.fix).toMatch(/committed.*rotate/);
  expect(listLeaks(readShareableFiles(folder))).toEqual([]);
  expect(read(folder, file)).toContain('My own    note');
});

test('a variable is filled in as text, in a file that only root can read, and a new value restarts the service', async () => {
  const [folder, host] = [
    makeTempDir({ 'kubeusher.yaml': stringify(withArgument('$(secretVariable:OIDC)')) }),
    new ScriptedHost(),
  ];
  const apply = () => applyOn(host, buildHostFacts('debian-13'), folder);
  expect([(await apply()).errors.map(({ id }) => id), host.changes]).toEqual([['credentials-missing'], []]);

  vi.stubEnv('OIDC', 'one: #two\ndebug: true');
  expect((await apply()).errors).toEqual([]);
  expect(host.loadedConfig).toContain('  - |-\n    oidc-client-secret=one: #two\n    debug: true\n');
  expect(host.modes.get(NODE_CONFIG)).toBe(0o600);

  vi.stubEnv('OIDC', 'rotated');
  await apply();
  expect(host.loadedConfig).toContain('oidc-client-secret=rotated');
});

test("rke's state stays in the folder when it is given a filled-in copy, and the copy is removed after a failure", async () => {
  const [folder, host] = [
    makeTempDir({ 'kubeusher.yaml': stringify(SPECS_WITH_SECRETS.rke(() => MARK)) }),
    new ScriptedHost(),
  ];
  let copy = '';
  host.when(/^rke up/, ({ argv }) => {
    copy = argv[argv.indexOf('--config') + 1];
    for (const name of ['cluster.rkestate', 'kube_config_cluster.yml']) writeFileSync(join(dirname(copy), name), name);
    return { exitCode: 1 };
  });
  await applyOn(host, buildHostFacts('debian-13'), folder);
  expect(readAllFiles(folder)).toMatchObject({
    'cluster.rkestate': 'cluster.rkestate',
    'kube_config_cluster.yml': 'kube_config_cluster.yml',
  });
  expect([copy.endsWith('/cluster.yml'), existsSync(copy)]).toEqual([true, false]);
});

test("a new secret reuses neither an earlier secret's file nor the name of a file that a clone lacks", async () => {
  const folder = makeTempDir({ 'kubeusher.yaml': stringify(withArgument('first-one')) });
  const addArgument = (text: string) =>
    edit(join(folder, 'kubeusher.yaml'), (spec) => spec.replace(/ *- oidc.*\n/, `$&    - ${text}\n`));
  await generate(folder);
  addArgument('api-token=second-one');
  await generate(folder);
  const secrets = join(folder, '.kubeusher/local/secrets');
  expect(readAllFiles(secrets)).toEqual({
    'kube-apiserver-arg': 'first-one\n',
    'kube-apiserver-arg-2': 'second-one\n',
  });
  rmSync(secrets, { recursive: true });
  addArgument('db-password=third-one');
  await generate(folder);
  expect(readAllFiles(secrets)).toEqual({ 'kube-apiserver-arg-3': 'third-one\n' });
});

test('a secret that a YAML alias repeats is removed everywhere, and comments are kept', async () => {
  const nodes = `nodes:\n  - name: a\n    config: &shared\n      kubelet-arg: [api-token=${MARK}] # mine\n  - name: b\n    config: *shared\n`;
  const folder = makeTempDir({ 'kubeusher.yaml': `distro: k3s\n${nodes}` });
  expect((await generate(folder)).exitCode).toBe(0);
  expect(listLeaks(readShareableFiles(folder))).toEqual([]);
  expect(read(folder, 'kubeusher.yaml')).toContain('# mine');
  expect((await generate(folder)).json.written).toEqual([]);
});

test('a copy in another folder finds the same secret file', async () => {
  const root = makeTempDir({ 'a/kubeusher.yaml': stringify(withArgument('$(secretFile:oidc)')), 'a/oidc': MARK });
  await generate(root, '-f', 'a', '-o', 'b');
  expect(read(root, 'b/kubeusher.yaml')).toContain('$(secretFile:../a/oidc)');
});

test('git ignores each file of the folder from which the spec takes a secret', async () => {
  const spec = {
    ...withArgument('$(secretFile:private/oidc)'),
    proxy: { url: 'http://proxy.example.com:3128', credentials: { file: './login [old]' } },
    mirrors: { 'docker.io': { url: 'https://mirror.example.com', credentials: { file: '../outside' } } },
  };
  const folder = makeTempDir({
    'kubeusher.yaml': stringify(spec),
    'login [old]': `me:${MARK}`,
    '.gitignore': 'mine\n',
  });
  mkdirSync(join(folder, 'private'));
  writeFileSync(join(folder, 'private/oidc'), MARK);
  expect((await generate(folder)).exitCode).toBe(0);
  expect(listLeaks(readShareableFiles(folder))).toEqual([]);
  expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toMatch(/^mine\n(?![\s\S]*outside)/);
});

test.for([
  `config:\n  etcd-s3-secret-key: *${MARK}`,
  `config:\n  etcd-s3-secret-key: |${MARK}`,
  `config:\n  etcd-s3-secret-key: !a!${MARK} b`,
  `config: {token:${MARK}}`,
  `token=${MARK}: 1`,
  `nodes: [{host: "root:${MARK}@a"}]`,
  `manifests: https://me:${MARK}@example.com/a.yaml`,
  `manifests: ["https://example.com/${'a'.repeat(10)}?private_token=${MARK}\\n${'a'.repeat(80)}\\nb"]`,
])('the message about %j does not quote the secret', async (text) => {
  const { exitCode, stdout, stderr } = await generate(makeTempDir({ 'kubeusher.yaml': `distro: k3s\n${text}\n` }));
  expect([exitCode, listLeaks({ stdout, stderr })]).toEqual([2, []]);
});

test('a commented-out secret is moved out of the spec, and an ordinary comment is kept', async () => {
  const spec = `# password: ask the team\ndistro: k3s\nconfig:\n  node-label:\n    - |-\n      #a=b\n  # etcd-s3-secret-key: ${MARK}\n`;
  const folder = makeTempDir({ 'kubeusher.yaml': spec });
  expect((await generate(folder)).finding('secret-moved').fix).toContain('rotate');
  expect(listLeaks(readShareableFiles(folder))).toEqual([]);
  expect(read(folder, 'kubeusher.yaml')).toMatch(
    /# password: ask the team[\s\S]*# etcd-s3-secret-key: \$\(secretFile:/,
  );
  expect((await generate(folder)).json.written).toEqual([]);
});

test('a spec that --force backs up has its secret moved to a private file', async () => {
  const root = makeTempDir({ 'new.yaml': 'distro: k3s\n', 'out/kubeusher.yaml': stringify(withArgument(MARK)) });
  await generate(root, '-f', 'new.yaml', '-o', 'out', '--force');
  expect(read(root, 'out/kubeusher.yaml.yours')).toContain('oidc-client-secret=$(secretFile:');
  expect(read(root, 'out/.kubeusher/local/secrets/kube-apiserver-arg')).toBe(`${MARK}\n`);
  expect(listLeaks(readShareableFiles(join(root, 'out')))).toEqual([]);
});

test('a mistyped reference is refused, and never used as the secret', async () => {
  const { exitCode, finding } = await generate(
    makeTempDir({ 'kubeusher.yaml': stringify(withArgument('$(secretfile:a)')) }),
  );
  expect([exitCode, finding('invalid-config').fix]).toEqual([2, expect.stringContaining('$(secretFile:PATH)')]);
});

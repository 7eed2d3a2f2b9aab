import { chmodSync, existsSync, lstatSync, mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read, readAllFiles, writeFiles } from '../support/folders.ts';

const CONFIG = 'k3s/nodes/control-plane-1/config.yaml';
const generate = (cwd: string, ...args: string[]) => kubeusher(cwd, ['generate', '--json', ...args]);

async function generateFolder(...args: string[]) {
  const cwd = makeTempDir();
  expect((await generate(cwd, '--distro', 'k3s', '--os', 'debian-13', ...args)).exitCode).toBe(0);
  return { cwd, regenerate: (...more: string[]) => generate(cwd, '-f', 'k3s/kubeusher.yaml', ...more) };
}

describe('the settings', () => {
  test('flags override the spec, which overrides the preset, and defaults are written out with the comments kept', async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': '# ours\nname: edge # the site\nkubernetes: 1.30\ncni: calico\n' });
    await generate(cwd, '--preset', 'k3s-single', '--cni', 'cilium', '--workers', '1', '--os', 'rocky-9');
    expect(read(cwd, 'kubeusher.yaml')).toContain('# ours\nname: edge # the site\n');
    expect(parse(read(cwd, 'kubeusher.yaml'))).toMatchObject({
      distro: 'k3s',
      kubernetes: '1.30',
      cni: 'cilium',
      podSecurity: 'baseline',
      network: { podCidr: '10.42.0.0/16' },
      nodes: [{ host: 'local' }, { name: 'worker-1', role: 'worker' }],
    });
  });

  test('the spec, the lock and the facts alone give the same bytes again', async () => {
    const first = makeTempDir();
    await generate(first, '--preset', 'kind-ci', '--cni', 'flannel', '-o', '.');
    const all = readAllFiles(first);
    const second = makeTempDir(
      Object.fromEntries(Object.entries(all).filter(([path]) => /^(kubeusher\.|facts\/)/.test(path))),
    );
    await generate(second);
    expect({
      ...readAllFiles(second),
      '.kubeusher/base/kubeusher.yaml': all['.kubeusher/base/kubeusher.yaml'],
    }).toEqual(all);
    expect((await generate(first)).json.written).toEqual([]);
  });

  test("the output of detect serves as facts, and a node's own facts override an assumption", async () => {
    const cwd = makeTempDir({
      'tree/etc/os-release': 'ID=rocky\nID_LIKE=rhel\nVERSION_ID=9.4\n',
      'tree/sys/fs/selinux/enforce': '1',
    });
    writeFiles(cwd, { 'facts.json': (await kubeusher(cwd, ['detect', '--root', 'tree', '--json'])).stdout });
    await generate(cwd, '--distro', 'k3s', '--facts', 'facts.json');
    expect(read(cwd, CONFIG)).toContain('selinux: true');
    writeFiles(cwd, { 'k3s/facts/control-plane-1.json': JSON.stringify(buildHostFacts('debian-13')) });
    expect((await generate(cwd, '--distro', 'k3s', '--os', 'rocky-9')).finding('assumption-unused')).toBeDefined();
    expect(read(cwd, CONFIG)).not.toContain('selinux');
  });

  test("manifest paths still point to the user's files from another folder", async () => {
    const cwd = makeTempDir({ 'in/spec.yaml': 'distro: existing\nmanifests: [apps]\n', 'in/apps/a.yaml': '' });
    expect((await generate(cwd, '-f', 'in/spec.yaml', '-o', 'out')).finding('manifest-missing')).toBeUndefined();
    expect(parse(read(cwd, 'out/kubeusher.yaml')).manifests).toEqual(['../in/apps']);
  });

  test('a copy in another folder takes the lock and the facts along', async () => {
    const { cwd, regenerate } = await generateFolder();
    edit(join(cwd, 'k3s/kubeusher.lock'), (text) => text.replace(/v1\.\d+\.\d+/, (tag) => tag.replace(/\d+$/, '0')));
    await regenerate();
    await regenerate('-o', 'copy');
    for (const file of ['README.md', 'facts/control-plane-1.json'])
      expect(read(cwd, 'copy', file)).toBe(read(cwd, 'k3s', file));
  });

  test("another spec does not overwrite a folder's own settings, and an overridden preset is reported", async () => {
    const cwd = makeTempDir({ 'other.yaml': 'distro: k3s\n' });
    const generateFromOther = (...more: string[]) =>
      generate(cwd, '-f', 'other.yaml', '-o', 'out', '--os', 'debian-13', ...more);
    await generateFromOther();
    await generate(cwd, '-f', 'out', '--ingress', 'none');
    expect((await generateFromOther()).finding('edit-conflict').file).toBe('out/kubeusher.yaml');
    await generateFromOther('--force');
    expect([read(cwd, 'out/kubeusher.yaml'), read(cwd, 'out/kubeusher.yaml.yours')]).toEqual([
      expect.stringContaining('ingress: default'),
      expect.stringContaining('ingress: none'),
    ]);
    expect((await generate(cwd, '-o', 'out', '--preset', 'kind-laptop')).finding('preset-unused')).toBeDefined();
  });

  test('kind-laptop mounts a folder inside its own, and does not bring back what was removed', async () => {
    const cwd = makeTempDir({ 'src/mine.txt': 'mine' });
    const readSpec = () => parse(read(cwd, 'laptop/kubeusher.yaml'));
    expect((await generate(cwd, '--preset', 'kind-laptop')).exitCode).toBe(0);
    expect(readSpec()).toMatchObject({ addons: { registry: {}, hello: {} }, mounts: [{ path: 'src' }] });
    const bare = { ...readSpec(), ingress: 'default', addons: undefined, mounts: undefined };
    writeFiles(cwd, { 'laptop/kubeusher.yaml': JSON.stringify(bare) });
    expect((await generate(cwd, '--preset', 'kind-laptop')).exitCode).toBe(0);
    expect(readSpec()).toEqual(bare);
  });

  test.each([
    [['--ingress', 'none'], ['registry']],
    [['--distro', 'k3s'], ['hello']],
    [
      ['--addon', 'metrics-server', 'metallb'],
      ['registry', 'hello', 'metrics-server', 'metallb'],
    ],
  ])('kind-laptop with %j has the add-ons %j', async (flags, addons) => {
    const cwd = makeTempDir();
    expect((await generate(cwd, '--preset', 'kind-laptop', '--os', 'debian-13', ...flags)).exitCode).toBe(0);
    expect(Object.keys(parse(read(cwd, 'laptop/kubeusher.yaml')).addons).sort()).toEqual(addons.sort());
  });

  test('an impossible combination writes nothing, unless forced', async () => {
    const cwd = makeTempDir();
    const args = ['--distro', 'kind', '--cni', 'bridge', '--workers', '1'];
    expect([(await generate(cwd, ...args)).exitCode, readAllFiles(cwd)]).toEqual([1, {}]);
    expect([(await generate(cwd, ...args, '--force')).exitCode, existsSync(join(cwd, 'kind/kind.yaml'))]).toEqual([
      1,
      true,
    ]);
  });
});

describe("the user's edits", () => {
  test('survive new settings, with their line endings, mode and link', async () => {
    const { cwd, regenerate } = await generateFolder();
    edit(join(cwd, CONFIG), (text) => text.replace('node-name', 'debug: true\nnode-name').replaceAll('\n', '\r\n'));
    chmodSync(join(cwd, CONFIG), 0o640);
    renameSync(join(cwd, CONFIG), join(cwd, 'elsewhere.yaml'));
    symlinkSync(join(cwd, 'elsewhere.yaml'), join(cwd, CONFIG));
    expect((await regenerate('--ingress', 'none')).exitCode).toBe(0);
    expect(read(cwd, 'elsewhere.yaml')).toMatch(/debug: true\r\n[\s\S]*- traefik\r\n/);
    expect([lstatSync(join(cwd, CONFIG)).isSymbolicLink(), statSync(join(cwd, CONFIG)).mode & 0o777]).toEqual([
      true,
      0o640,
    ]);
  });

  test('that conflict are shown and stop every write; --force keeps them', async () => {
    const { cwd, regenerate } = await generateFolder();
    edit(join(cwd, CONFIG), (text) => text.replace('10.42.0.0/16', '10.60.0.0/16'));
    edit(join(cwd, 'k3s/kubeusher.yaml'), (text) => text.replace('10.42.0.0/16', '10.70.0.0/16'));
    const before = readAllFiles(cwd);
    const refused = await regenerate();
    expect(refused.finding('edit-conflict')).toMatchObject({
      file: CONFIG,
      line: 3,
      evidence: expect.stringMatching(/10\.60[\s\S]*10\.70/),
    });
    expect([refused.exitCode, readAllFiles(cwd)]).toEqual([1, before]);
    expect((await regenerate('--force')).exitCode).toBe(1);
    expect([read(cwd, CONFIG), read(cwd, 'k3s/kubeusher.lock')]).toEqual([
      before[CONFIG],
      expect.stringContaining('10.70.0.0/16'),
    ]);
  });

  test('keep a file that is no longer generated; an unedited one is removed', async () => {
    const { cwd, regenerate } = await generateFolder('--cni', 'cilium', '--ingress', 'nginx');
    edit(join(cwd, 'k3s/helm/cilium.values.yaml'), (text) => `${text}debug: true\n`);
    expect((await regenerate('--cni', 'default', '--ingress', 'default')).finding('file-unused').file).toBe(
      'k3s/helm/cilium.values.yaml',
    );
    expect(Object.keys(readAllFiles(cwd)).filter((path) => path.includes('helm/'))).toEqual([
      'k3s/helm/cilium.values.yaml',
    ]);
  });

  test("a project's own README, .gitignore and config are not overwritten", async () => {
    const cwd = makeTempDir({ 'README.md': 'Ours\n', '.gitignore': 'dist' });
    await generate(cwd, '--distro', 'k3s', '-o', '.');
    expect([read(cwd, 'README.md'), read(cwd, '.gitignore')]).toEqual([
      'Ours\n',
      expect.stringMatching(/^dist\n\.kubeusher\/local\/\n/),
    ]);
    const other = makeTempDir({ 'kind.yaml': 'kind: Cluster\n' });
    expect([(await generate(other, '--distro', 'kind', '-o', '.')).exitCode, Object.keys(readAllFiles(other))]).toEqual(
      [1, ['kind.yaml']],
    );
  });

  test('a write that fails halfway changes nothing', async () => {
    const { cwd, regenerate } = await generateFolder();
    // This blocks the last file to be staged, so the others are already staged when the write fails.
    mkdirSync(join(cwd, 'k3s/.kubeusher/base/README.md.kubeusher-new'));
    const before = readAllFiles(cwd);
    const { exitCode, json } = await regenerate('--ingress', 'nginx');
    expect([exitCode, json.findings[0].id, readAllFiles(cwd)]).toEqual([2, 'unwritable-file', before]);
    expect(existsSync(join(cwd, 'k3s/helm'))).toBe(false);
  });
});

describe('bad input gets one message, exit code 2 and no file', () => {
  test.each([
    ['distro: k3s\ncnii: flannel\n', 2, 'Did you mean cni?'],
    ['distro: k3z\n', 1, 'Did you mean k3s?'],
    ['distro: k3s\nnodes:\n  - name: ../up\n', 3, 'letters, digits'],
    ['distro: k3s\nnodes:\n  - host: -oProxyCommand=x\n', 3, 'an ssh destination'],
    ['distro: k3s\nnodes:\n  - os: rockey-9\n', 3, 'Did you mean rocky-9?'],
    ['distro: k3s\nconfig:\n  tls-sans: [a]\n', 3, 'Did you mean tls-san?'],
    ['distro: k3s\nconfig:\n  token: hunter2\n', 3, 'token-file'],
    ['distro: k3s\nskip: [swap]\n', 2, 'swap-on'],
    ['distro: k3s\n\tname: x\n', 2, 'Indent with spaces'],
    ['distro: k3s\nnetwork: { podCidr: 10.42.0.1/16 }\n', 2, '10.42.0.0/16'],
    ['version: 2\ndistro: k3s\n', 1, 'newer kubeusher'],
    ['name: x\n', 1, 'distro: k3s'],
  ])('%j', async (text, line, fix) => {
    const cwd = makeTempDir({ 'kubeusher.yaml': text });
    const { exitCode, json, stderr } = await generate(cwd);
    expect(json).toEqual({
      formatVersion: 1,
      findings: [expect.objectContaining({ file: 'kubeusher.yaml', line, fix: expect.stringContaining(fix) })],
    });
    expect([exitCode, Object.keys(readAllFiles(cwd))]).toEqual([2, ['kubeusher.yaml']]);
    expect(stderr).not.toMatch(/\n\s+at |hunter2/);
  });

  test.each([
    [['generate'], '--distro'],
    [['generate', '--distro', 'k3s', '--workers', '-1'], 'whole number'],
    [['generate', '--distro', 'k3s', '--facts', 'absent.json'], 'detect --json'],
    [['generate', '--distro', 'k3s', '--name', '$(x)'], 'letters, digits'],
    [['generate', '--distor', 'k3s'], 'Did you mean --distro?'],
    [['generate', '--distro', 'k3s', '-o', '/proc/nowhere'], 'Cannot write this file'],
    [['genrate'], 'Did you mean generate?'],
    [['detect', '--root', 'absent'], 'absent'],
    [['apply'], '-f'],
  ])('%j', async (args, expected) => {
    const { exitCode, json, stderr } = await kubeusher(makeTempDir(), [...args, '--json']);
    expect([exitCode, json.findings.length, stderr]).toEqual([2, 1, expect.stringContaining(expected)]);
  });

  test('the wizard without a terminal names generate', async () => {
    expect(await kubeusher(makeTempDir(), [])).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringContaining('kubeusher generate'),
    });
  });
});

test.each([
  ['CRLF and a BOM', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['no-break spaces and a quoted version', (text: string) => `version: "1"\n${text.replaceAll(' ', '\u00a0')}`],
  ['capitals', (text: string) => text.toUpperCase()],
])('a spec saved with %s gives the same config', async (_, save) => {
  const text = 'distro: k3s\nkubernetes: 1.30\npodSecurity: baseline\n';
  const [clean, saved] = [makeTempDir({ 'kubeusher.yaml': text }), makeTempDir()];
  writeFileSync(join(saved, 'kubeusher.yaml'), save(text));
  for (const cwd of [clean, saved]) await generate(cwd, '--os', 'rocky-9');
  expect(readAllFiles(join(saved, '.kubeusher'))).toEqual(readAllFiles(join(clean, '.kubeusher')));
});

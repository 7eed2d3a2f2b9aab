import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { PRESETS } from '../../src/spec/presets.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';

const HARDENED = parse(PRESETS.find(({ id }) => id === 'rke2-hardened')?.text ?? '');

function formatSpec(...names: string[]) {
  const nodes = names.map((name, index) => {
    const role = name.startsWith('s') ? 'control-plane' : 'worker';
    return `  - { name: ${name}, role: ${role}, address: 192.0.2.${11 + index}, os: rocky-9 }\n`;
  });
  return `${stringify(HARDENED)}nodes:\n${nodes.join('')}`;
}

const git = (cwd: string, ...args: string[]) =>
  execaSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd }).stdout;

async function generate(folder: string, ...args: string[]) {
  expect(await kubeusher(folder, ['generate', '-o', '.', ...args])).toMatchObject({ exitCode: 0 });
}

async function makeRepository(spec: string) {
  const folder = makeTempDir({ 'kubeusher.yaml': spec });
  await generate(folder);
  for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Generate']]) git(folder, ...args);
  return folder;
}

async function check(folder: string) {
  const { exitCode, json } = await kubeusher(makeTempDir(), ['generate', '--check', '--json', '-f', folder]);
  return { exitCode, stale: json.stale, edited: json.edited };
}

const UP_TO_DATE = { exitCode: 0, stale: [], edited: [] };
const addWorker = (folder: string) =>
  edit(join(folder, 'kubeusher.yaml'), (text) =>
    text.replace(/.*name: w1.*\n/, '$&  - { name: w2, role: worker, address: 192.0.2.22, os: rocky-9 }\n'),
  );

test('four hardened Rocky nodes take under 2,000 lines, and one more worker changes under 250', async () => {
  const folder = await makeRepository(formatSpec('s1', 's2', 's3', 'w1'));
  const countLines = (numstat: string) =>
    numstat
      .match(/^\d+\t\d+/gm)
      ?.flatMap((pair) => pair.split('\t'))
      .reduce((sum, count) => sum + Number(count), 0);
  expect(countLines(git(folder, 'show', '--numstat', '--format='))).toBeLessThan(2000);
  addWorker(folder);
  await generate(folder);
  git(folder, 'add', '--all');
  expect(countLines(git(folder, 'diff', '--cached', '--numstat', '--no-renames'))).toBeLessThan(250);
});

describe('generate --check', () => {
  test('lists what is missing, outdated and no longer generated, and writes nothing', async () => {
    const folder = await makeRepository(formatSpec('s1', 'w1'));
    edit(join(folder, 'kubeusher.yaml'), (text) => text.replace('name: w1', 'name: w2').replace('.12', '.13'));
    rmSync(join(folder, 'proof.yaml'));
    const listTimes = () =>
      ['.', ...readdirSync(folder, { recursive: true })].map((path) => [
        path,
        statSync(join(folder, `${path}`)).mtimeMs,
      ]);
    const before = listTimes();
    const { exitCode, stdout } = await kubeusher(folder, ['generate', '--check']);
    expect([exitCode, listTimes()]).toEqual([1, before]);
    for (const line of [
      'proof.yaml (missing)',
      'nodes/w2/config.yaml (missing)',
      'nodes/w1/config.yaml (no longer generated)',
      'nodes/s1/firewall.sh (outdated)',
    ])
      expect(stdout).toContain(line);
    await generate(folder);
    expect(await check(folder)).toEqual(UP_TO_DATE);
  });

  test('creates no folder, and moves no secret', async () => {
    const cwd = makeTempDir({ 'spec.yaml': 'distro: k3s\nconfig: { etcd-s3-secret-key: Zq7MaRk9xZq7MaRk9x }\n' });
    const { exitCode, stdout } = await kubeusher(cwd, [
      'generate',
      '--check',
      '-f',
      'spec.yaml',
      '-o',
      'out',
      '--os',
      'rocky-9',
    ]);
    expect([exitCode, readdirSync(cwd)]).toEqual([1, ['spec.yaml']]);
    expect(stdout).not.toMatch(/Zq7MaRk9x|^ {2}\.kubeusher\/local.*missing/m);
  });

  test('lists an edited file apart, and as stale too if it conflicts with a change', async () => {
    const folder = await makeRepository(formatSpec('s1', 'w1'));
    const path = 'nodes/w1/firewall.sh';
    edit(join(folder, path), (text) => text.replace('allow_from 192.0.2.11 10250/tcp', 'allow 10250/tcp'));
    expect(await check(folder)).toEqual({ ...UP_TO_DATE, edited: [path] });
    edit(join(folder, 'kubeusher.yaml'), (text) => text.replace('192.0.2.11', '192.0.2.99'));
    expect(await check(folder)).toEqual({ exitCode: 1, stale: expect.arrayContaining([path]), edited: [path] });
  });

  test('notices merge bases that were not committed', async () => {
    const folder = await makeRepository(formatSpec('s1'));
    rmSync(join(folder, '.kubeusher/base/nodes'), { recursive: true });
    expect(await check(folder)).toEqual({ exitCode: 1, stale: ['.kubeusher/base/nodes/_all.yaml'], edited: [] });
  });

  test.each([
    ['hardened RKE2', formatSpec('s1', 'w1')],
    ['kind on this machine', 'distro: kind\n'],
    [
      'a spec with a secret',
      'distro: k3s\nnodes: [{ name: a, os: debian-13 }]\nconfig: { etcd-s3-secret-key: Zq7MaRk9xZq7MaRk9x }\n',
    ],
  ])('passes in a clone of %s, also with CRLF and a byte order mark', async (_, spec) => {
    const clone = makeTempDir();
    git(clone, 'clone', '--config', 'core.autocrlf=true', await makeRepository(spec), '.');
    expect(await check(clone)).toEqual(UP_TO_DATE);
    for (const path of git(clone, 'ls-files').split('\n'))
      edit(join(clone, path), (text) => `\uFEFF${text.replace(/\r?\n/g, '\r\n')}`);
    expect(await check(clone)).toEqual(UP_TO_DATE);
  });

  test('fails for a spec that cannot be planned, and refuses --force', async () => {
    const folder = makeTempDir({ 'kubeusher.yaml': 'distro: rke\nkubernetes: "1.36"\n' });
    expect(await check(folder)).toEqual({ exitCode: 1, stale: [], edited: [] });
    expect(await kubeusher(folder, ['generate', '--check', '--force'])).toMatchObject({ exitCode: 2 });
  });
});

describe("the README's upgrade", () => {
  const PINNED = 'distro: k3s\nkubernetes: "1.34"\nnodes: [{ name: a, os: debian-13 }]\n';

  test('is still there after another generate', async () => {
    const folder = await makeRepository(PINNED);
    await generate(folder, '--kubernetes', '1.35');
    const files = readAllFiles(folder);
    expect(files['README.md']).toMatch(/^## Upgrading from v1\.34\.\S+ to v1\.35\./m);
    expect(await check(folder)).toEqual(UP_TO_DATE);
    await generate(folder);
    expect(readAllFiles(folder)).toEqual(files);
  });

  test('appears when the lock is deleted for a newer patch release, and goes with its line in the lock', async () => {
    const folder = await makeRepository(PINNED.replace('1.34', 'v1.34.1+k3s1'));
    edit(join(folder, 'kubeusher.yaml'), (text) => text.replace('v1.34.1+k3s1', '1.34'));
    rmSync(join(folder, 'kubeusher.lock'));
    await generate(folder);
    expect(read(folder, 'README.md')).toContain('## Upgrading from v1.34.1+k3s1 to');
    edit(join(folder, 'kubeusher.lock'), (text) => text.replace(/^upgradeFrom.*\n/m, ''));
    await generate(folder);
    expect(read(folder, 'README.md')).not.toContain('## Upgrading');
  });
});

test("a released README keeps each node's block while one of them is edited", async () => {
  const folder = makeTempDir();
  cpSync(join(import.meta.dirname, '../released/0.1.0/k3s/folder'), folder, { recursive: true });
  const [generated, mine] = ['sudo sh nodes/w1/install-k3s.sh', 'sudo nice sh nodes/w1/install-k3s.sh'];
  edit(join(folder, 'README.md'), (text) => text.replace(generated, mine));
  await generate(folder);
  expect(read(folder, 'README.md')).toContain(mine);
  expect(await check(folder)).toEqual({ ...UP_TO_DATE, edited: ['README.md'] });
  edit(join(folder, 'README.md'), (text) => text.replace(mine, generated));
  await generate(folder);
  expect(read(folder, 'README.md')).toContain('On every worker:');
});

test('a released folder is migrated with its edits, and is then up to date', async () => {
  const folder = makeTempDir();
  cpSync(join(import.meta.dirname, '../released/0.1.0/k3s/folder'), folder, { recursive: true });
  const [script, config] = ['nodes/a/install-selinux-policy.sh', 'nodes/w1/config.yaml'];
  edit(join(folder, script), (text) => text.replace('\nbegin\n', '\nbegin\nlogger installing\n'));
  edit(join(folder, config), (text) => `${text}debug: true\n`);
  expect(await check(folder)).toMatchObject({
    exitCode: 1,
    stale: expect.arrayContaining([script]),
    edited: [script, config],
  });
  await generate(folder);
  expect(read(folder, script)).toContain('\nbegin\nlogger installing\n');
  expect(read(folder, script)).not.toContain('apt-get');
  expect(readdirSync(join(folder, '.kubeusher/base/nodes'))).toEqual(['_all.yaml']);
  expect(await check(folder)).toEqual({ ...UP_TO_DATE, edited: [script, config] });
});

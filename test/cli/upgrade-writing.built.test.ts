import { spawnSync } from 'node:child_process';
import { linkSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { BIN, kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { OLD_OBJECTS, object, runUpgradeOnText } from '../support/upgrades.ts';

const OLD = OLD_OBJECTS[20][0];
const NEW = runUpgradeOnText(OLD).text;
const SHRINKING = object('batch/v1beta1', 'CronJob', 'spec: { schedule: "@daily" }\n');
const WRITE = ['--to', '1.34', '--write'];
const upgrade = (cwd: string, ...paths: string[]) => kubeusher(cwd, ['upgrade', ...paths, ...WRITE, '--json']);

describe('a file that SOPS has encrypted', () => {
  const SOPS = 'sops:\n  mac: ENC[AES256_GCM,data:AAAA,type:str]\n  version: 3.9.0\n';
  const SECRET = object('v1', 'Secret', `stringData:\n  a: ENC[AES256_GCM,data:BBBB,type:str]\n${SOPS}`);

  test.each([
    ['a.yaml', `${SECRET}---\n${OLD}${SOPS}`, 'error', 1],
    ['a.json', JSON.stringify({ apiVersion: 'batch/v1beta1', kind: 'CronJob', sops: { mac: 'ENC[]' } }), 'error', 1],
    ['a.yaml', SECRET, 'warning', 0],
  ])('is reported and left alone (%#)', async (name, text, severity, code) => {
    const cwd = makeTempDir({ [name]: text, 'b.yaml': OLD });
    const { exitCode, finding } = await upgrade(cwd, '.');
    expect(readAllFiles(cwd)).toEqual({ [name]: text, 'b.yaml': NEW });
    expect([exitCode, finding('sops-encrypted')]).toMatchObject([code, { severity, file: name }]);
  });

  test('also blocks changes to the patches that target it', async () => {
    const files = {
      'a.yaml': OLD + SOPS,
      'patch.yaml': OLD,
      'kustomization.yaml': 'resources: [a.yaml]\npatches: [{ path: patch.yaml }]\n',
    };
    const cwd = makeTempDir(files);
    expect([(await upgrade(cwd, '.')).exitCode, readAllFiles(cwd)]).toEqual([1, files]);
  });
});

describe('a symbolic link', () => {
  test.each([
    ['a file', '../other/a.yaml', 'apps/a.yaml'],
    ['a folder', '../other', 'apps/more'],
  ])('to %s outside is not written through, unless that is given too', async (_, target, link) => {
    const cwd = makeTempDir({ 'other/a.yaml': OLD, 'apps/b.yaml': OLD });
    symlinkSync(target, join(cwd, link));
    const { exitCode, json, finding } = await upgrade(cwd, 'apps');
    expect([read(cwd, 'other/a.yaml'), exitCode, json.changed]).toEqual([OLD, 1, ['apps/b.yaml']]);
    expect(finding('link-leaves-folder')).toBeDefined();
    expect([(await upgrade(cwd, 'apps', 'other')).exitCode, read(cwd, 'other/a.yaml')]).toEqual([0, NEW]);
  });

  test('is no problem if it is the given folder, or if its file needs no change', async () => {
    const cwd = makeTempDir({ 'real/a.yaml': OLD, 'current.yaml': NEW });
    symlinkSync('real', join(cwd, 'apps'));
    symlinkSync('../current.yaml', join(cwd, 'real/b.yaml'));
    expect([(await upgrade(cwd, 'apps')).exitCode, read(cwd, 'real/a.yaml')]).toEqual([0, NEW]);
  });

  test('out of a generated folder keeps all of that folder as it is', async () => {
    const cwd = makeTempDir({ 'home/kubeusher.yaml': 'distro: k3s\nkubernetes: "1.33"\n' });
    await kubeusher(cwd, ['generate', '-f', 'home', '--os', 'debian-12']);
    renameSync(join(cwd, 'home/README.md'), join(cwd, 'README.md'));
    symlinkSync('../README.md', join(cwd, 'home/README.md'));
    const before = readAllFiles(cwd);
    expect([(await upgrade(cwd, '-f', 'home')).exitCode, readAllFiles(cwd)]).toEqual([1, before]);
  });
});

describe.each([
  ['grows', OLD],
  ['shrinks', SHRINKING],
])('a file with a hard link that %s', (_, before) => {
  const after = runUpgradeOnText(before).text;
  function createHardLinkedFile() {
    const cwd = makeTempDir({ 'a.yaml': before });
    linkSync(join(cwd, 'a.yaml'), join(cwd, 'twin'));
    return cwd;
  }

  test('keeps the link', async () => {
    const cwd = createHardLinkedFile();
    await upgrade(cwd, '.');
    expect([readAllFiles(cwd), statSync(join(cwd, 'a.yaml')).nlink]).toEqual([{ 'a.yaml': after, twin: after }, 2]);
  });

  test.each(['writeFileSync', 'ftruncateSync', 'unlinkSync'])(
    'is intact after a kill at %s, and the upgrade can be finished',
    async (call) => {
      const cwd = createHardLinkedFile();
      const preload = `--require ${JSON.stringify(fileURLToPath(new URL('bad-input/kill-at.cjs', import.meta.url)))}`;
      const killed = await kubeusher(cwd, ['upgrade', '.', ...WRITE], {
        NODE_OPTIONS: preload,
        KILL_IN: call,
        KILL_AT: '1',
      });
      expect(killed.exitCode).toBeUndefined();
      expect([before, after]).toContain(`${read(cwd, 'twin').trimEnd()}\n`);
      const advice = (await upgrade(cwd, '.')).finding('write-cut-off')?.fix.split('$ ')[1];
      if (advice !== undefined) await execa('sh', ['-c', advice], { cwd });
      expect([readAllFiles(cwd), statSync(join(cwd, 'a.yaml')).nlink]).toEqual([{ 'a.yaml': after, twin: after }, 2]);
    },
  );
});

test('a file with a hard link stays as it was if the disk fills up while it is overwritten', async ({ skip }) => {
  // The file fills one page now, and two after the upgrade. The disk has room only for its temporary copy.
  const before = `${OLD}#`.padEnd(4095, '-').concat('\n');
  const cwd = makeTempDir({ 'a.yaml': before, 'disk/.keep': '' });
  if (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', cwd]).status !== 0)
    skip('This user may not create a mount namespace.');
  const script = `mount -t tmpfs -o size=12k none disk && cp a.yaml disk && ln disk/a.yaml disk/twin || exit 99
    "$0" "$1" upgrade disk ${WRITE.join(' ')}; code=$?; cp -a disk after; exit $code`;
  const { exitCode, stdout } = await execa('unshare', ['-rm', 'sh', '-c', script, process.execPath, BIN], {
    cwd,
    reject: false,
  });
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('the disk is full')]);
  expect([readdirSync(join(cwd, 'after')), read(cwd, 'after/twin')]).toEqual([['a.yaml', 'twin'], before]);
});

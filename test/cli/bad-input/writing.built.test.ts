import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, type TestContext, test } from 'vitest';
import { BIN, kubeusher } from '../../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles, writeFiles } from '../../support/folders.ts';
import { DEPLOYMENT, INGRESS, K3S_CONFIG, KIND_SPEC } from './samples.ts';

const KILL_AT = fileURLToPath(new URL('kill-at.cjs', import.meta.url));

/** Returns the files of a generated folder that the user has edited. */
async function buildEditedFolder() {
  const folder = makeTempDir({ 'kubeusher.yaml': KIND_SPEC });
  await kubeusher(folder, ['generate']);
  edit(join(folder, 'kind.yaml'), (text) => `${text}featureGates:\n  Mine: true\n`);
  return readAllFiles(folder);
}

const WRITING_COMMANDS = {
  generate: { files: buildEditedFolder, args: ['generate', '--kubernetes', '1.34'] },
  import: { files: async () => ({ 'k3s.yaml': K3S_CONFIG }), args: ['import', 'k3s.yaml', '-o', '.'] },
  upgrade: {
    files: async () => ({ 'a.yaml': DEPLOYMENT, 'b.yaml': INGRESS }),
    args: ['upgrade', '.', '--to', '1.34', '--write'],
  },
};

/** Runs a script in its own mount namespace. In the script, `k` runs kubeusher. */
function runInMountNamespace({ skip }: TestContext, cwd: string, script: string) {
  if (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', cwd]).status !== 0)
    skip('This user may not create a mount namespace.');
  return runShell(cwd, script, ['unshare', '-rm']);
}

function runShell(cwd: string, script: string, prefix: string[] = []) {
  const [program, ...args] = [...prefix, 'sh', '-c', `k() { "$NODE" "$BIN" "$@"; }\n${script}`];
  return execa(program, args, { cwd, env: { NODE: process.execPath, BIN }, reject: false, stdin: 'ignore' });
}

describe.each(Object.entries(WRITING_COMMANDS))('%s', (_, { files, args }) => {
  test.for([
    ['a full disk', 'cat /dev/zero > filler 2>/dev/null', 'the disk is full'],
    ['a read-only folder', 'mount -o remount,ro,bind "$PWD"', 'read-only'],
  ])('changes nothing on %s, and says why', async ([, setup, cause], context) => {
    const before = await files();
    const folder = makeTempDir();
    writeFiles(join(folder, 'before'), before);
    const { exitCode, all } = await runInMountNamespace(
      context,
      folder,
      `mkdir disk && mount -t tmpfs -o size=256k none disk && cp -a before/. disk && cd disk || exit 99
       ${setup}
       k ${args.join(' ')} 2>&1; code=$?
       cp -a . ../after; rm -f ../after/filler; exit $code`,
    ).then((result) => ({ ...result, all: result.stdout + result.stderr }));
    expect(all).toContain(cause);
    expect([1, 2]).toContain(exitCode);
    expect(readAllFiles(join(folder, 'after'))).toEqual(before);
  });

  test('is completed by the next run, wherever it was killed', async () => {
    const before = await files();
    const uninterrupted = makeTempDir(before);
    await kubeusher(uninterrupted, args);
    const after = readAllFiles(uninterrupted);
    const killAndRerun = async (calls: string, count: number) => {
      const folder = makeTempDir(before);
      const env = { NODE_OPTIONS: `--require ${JSON.stringify(KILL_AT)}`, KILL_IN: calls, KILL_AT: String(count) };
      if ((await kubeusher(folder, args, env)).exitCode !== undefined) return false;
      const left = readAllFiles(folder);
      for (const path of Object.keys(after))
        expect([before, after].map((all) => Reflect.get(all, path))).toContain(left[path]);
      // Once the spec has the new settings, the flags are not needed again.
      const again = await kubeusher(
        folder,
        args[0] === 'generate' && calls !== 'writeFileSync' && count > 1 ? ['generate'] : args,
      );
      expect([again.stderr, readAllFiles(folder)]).toEqual(['', after]);
      return true;
    };
    expect(await killAndRerun('writeFileSync', 2)).toBe(true);
    let count = 1;
    while (await killAndRerun('renameSync,unlinkSync', count)) count++;
    expect(count).toBeGreaterThan(2);
  });

  test('finishes when its output pipes are closed', async () => {
    const before = await files();
    const [uninterrupted, folder] = [makeTempDir(before), makeTempDir(before)];
    await kubeusher(uninterrupted, args);
    const child = execa(process.execPath, [BIN, ...args], { cwd: folder, reject: false });
    child.stdout.destroy();
    child.stderr.destroy();
    await child;
    expect([child.exitCode, readAllFiles(folder)]).toEqual([0, readAllFiles(uninterrupted)]);
  });
});

test('if a file cannot be replaced, the files replaced before it are restored', async (context) => {
  const before = await buildEditedFolder();
  const folder = makeTempDir(before);
  const script = 'mount --bind README.md README.md && k generate --kubernetes 1.34';
  const { exitCode, stderr } = await runInMountNamespace(context, folder, script);
  expect(stderr).toMatch(/README.md: Cannot write this file: it is a mount point.*\n.*Nothing was changed/);
  expect([exitCode, readAllFiles(folder)]).toEqual([2, before]);
});

test('output that a full disk cuts short is an error', async (context) => {
  const folder = makeTempDir({ 'a.yaml': `${INGRESS}---\n`.repeat(100) });
  const script = 'mkdir disk && mount -t tmpfs -o size=4k none disk && k upgrade - --to 1.34 < a.yaml > disk/new.yaml';
  const { exitCode, stderr } = await runInMountNamespace(context, folder, script);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The output is not complete: the disk is full')]);
});

test('a deleted working directory is reported as the cause', async () => {
  const { exitCode, stderr } = await runShell(
    makeTempDir(),
    'mkdir d; cd d; rmdir ../d; k generate --distro k3s --os rocky-9',
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('The current folder no longer exists')]);
});

test('a replaced file keeps its owner, and its temporary copy is never readable by more users', async () => {
  const folder = makeTempDir({ 'a.yaml': INGRESS });
  const [file, args] = [join(folder, 'a.yaml'), ['upgrade', 'a.yaml', '--to', '1.34', '--write']];
  chmodSync(file, 0o640);
  if (process.getuid?.() === 0) chownSync(file, 1234, 1234);
  const { uid, gid, mode } = statSync(file);
  await kubeusher(folder, args, {
    NODE_OPTIONS: `--require ${JSON.stringify(KILL_AT)}`,
    KILL_IN: 'writeFileSync',
    KILL_AT: '1',
  });
  expect(statSync(`${file}.kubeusher-new`).mode & 0o777).toBe(0o600);
  await kubeusher(folder, args);
  expect(statSync(file)).toMatchObject({ uid, gid, mode });
  expect(read(file)).toContain('networking.k8s.io/v1');
});

describe('symbolic links', () => {
  test.each([
    ['loop', 'generate -f kubeusher.yaml -o loop'],
    ['loop', 'generate -f kubeusher.yaml -o loop/below'],
    ['kind.yaml', 'generate'],
    ['facts', 'generate'],
    ['kubeusher.lock', 'generate'],
    ['.kubeusher', 'generate'],
    ['loop', 'import k3s.yaml -o loop'],
    ['loop', 'import loop'],
    ['loop.yaml', 'upgrade loop.yaml --to 1.34 --write'],
    ['loop', 'detect --root loop'],
  ])('a loop at %s is reported by %s', async (link, line) => {
    const before = { 'kubeusher.yaml': KIND_SPEC, 'k3s.yaml': K3S_CONFIG };
    const folder = makeTempDir(before);
    symlinkSync(link, join(folder, link));
    const { exitCode, stderr } = await kubeusher(folder, line.split(' '));
    expect([exitCode, stderr, readAllFiles(folder)]).toEqual([2, expect.stringContaining('links form a loop'), before]);
  });

  test('a link back to its own folder has each file upgraded once', async () => {
    const folder = makeTempDir({ 'apps/a.yaml': INGRESS });
    symlinkSync('..', join(folder, 'apps/up'));
    const { json } = await kubeusher(folder, ['upgrade', 'apps', '--to', '1.34', '--write', '--json']);
    expect([json.changed, lstatSync(join(folder, 'apps/up')).isSymbolicLink()]).toEqual([['apps/a.yaml'], true]);
  });

  test.each(['.kubeusher/base/kind.yaml', '.kubeusher/base', '.kubeusher'])(
    'a link at %s does not have a file outside the folder overwritten',
    async (link) => {
      const theirs = { 'kind.yaml': 'mine\n', 'base/kind.yaml': 'mine\n' };
      const [outside, folder] = [makeTempDir(theirs), makeTempDir({ 'kubeusher.yaml': KIND_SPEC })];
      mkdirSync(join(folder, '.kubeusher/base'), { recursive: true });
      rmSync(join(folder, link), { recursive: true, force: true });
      symlinkSync(link.endsWith('.yaml') ? join(outside, 'kind.yaml') : outside, join(folder, link));
      const { exitCode, stderr } = await kubeusher(folder, ['generate']);
      expect([exitCode, stderr, readAllFiles(outside)]).toEqual([2, expect.stringContaining('symbolic link'), theirs]);
    },
  );
});

import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BIN, kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const FIRST_RUN = ['generate', '--ingress', 'nginx'];

async function generateFolder() {
  const folder = makeTempDir({ 'kubeusher.yaml': 'distro: k3s\nkubernetes: "1.33"\n' });
  await kubeusher(folder, ['generate', '--os', 'rocky-9']);
  return folder;
}

function start(cwd: string, args: string[], ...nodeOptions: string[]) {
  const child = execa(process.execPath, [...nodeOptions, BIN, ...args], { cwd, reject: false });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, firstOutput: Promise.race([once(child.stderr, 'data').then(String), child.then(() => 'ended')]) };
}

async function startAndPauseMidWrite(folder: string) {
  const run = start(folder, FIRST_RUN, '--require', join(import.meta.dirname, 'pause-at-rename.cjs'));
  expect(await run.firstOutput).toBe('paused\n');
  return run;
}

test.each([
  ['generate', '--cni', 'cilium'],
  ['upgrade', '--to', '1.34', '--write'],
  ['upgrade', '.', '--to', '1.34', '--write'],
])('%s %s waits for a run that is writing, and the result is that of running them in sequence', async (...args) => {
  const [folder, sequential] = [await generateFolder(), await generateFolder()];
  for (const each of [FIRST_RUN, args]) await kubeusher(sequential, each);
  const first = await startAndPauseMidWrite(folder);
  const second = start(folder, args);
  expect(await second.firstOutput).toContain('Another kubeusher is running');
  first.child.stdin.end();
  expect([(await first.child).exitCode, (await second.child).exitCode]).toEqual([0, 0]);
  expect([readAllFiles(folder), readdirSync(folder)]).toEqual([readAllFiles(sequential), readdirSync(sequential)]);
});

test('runs that start together in a new folder all succeed', async () => {
  const cwd = makeTempDir();
  const args = ['generate', '--distro', 'k3s', '--os', 'rocky-9', '--workers', '20'];
  const runs = await Promise.all([1, 2, 3, 4].map(() => kubeusher(cwd, args)));
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
});

test('the lock of a killed run, or an old one from another machine, does not block', async () => {
  const folder = await generateFolder();
  const { child } = await startAndPauseMidWrite(folder);
  child.kill('SIGKILL');
  await child;
  const foreign = join(folder, '.kubeusher-writing_0_elsewhere_1');
  mkdirSync(foreign);
  utimesSync(foreign, 0, 0);
  expect(await kubeusher(folder, FIRST_RUN)).toMatchObject({ exitCode: 0, stderr: '' });
  expect(readdirSync(folder).filter((name) => name.includes('writing'))).toEqual([]);
});

test('Ctrl-C ends the wait', async () => {
  const folder = await generateFolder();
  await startAndPauseMidWrite(folder);
  const { child, firstOutput } = start(folder, ['generate']);
  await firstOutput;
  child.kill('SIGINT');
  expect((await child).exitCode).toBe(130);
});

test('a refused run leaves no folder behind', async () => {
  const cwd = makeTempDir();
  const { exitCode } = await kubeusher(cwd, 'generate --distro kind --cni bridge --workers 1 -o a/b'.split(' '));
  expect([exitCode, readdirSync(cwd)]).toEqual([1, []]);
});

test('apply does not overwrite a file that changed after it made its plan', async () => {
  const { apply, folder, api } = createScriptedCluster({
    distro: 'k3s',
    nodes: [{ name: 'a', role: 'control-plane', host: 'admin@a' }],
  });
  const spec = join(folder, 'kubeusher.yaml');
  // apply opens its log and takes the nodes' locks after the plan, and before it writes.
  vi.spyOn(api, 'beforeCall').mockImplementation(async () => {
    if (existsSync(join(folder, '.kubeusher/local'))) edit(spec, (text) => `${text}# meanwhile\n`);
  });
  const { errors } = await apply();
  expect([errors, api.history]).toMatchObject([[{ id: 'folder-changed', file: spec }], []]);
  expect(read(spec)).toContain('# meanwhile');
});

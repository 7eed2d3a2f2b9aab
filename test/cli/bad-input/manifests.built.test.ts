import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, kubeusher } from '../../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../../support/folders.ts';
import { runUpgradeOnText } from '../../support/upgrades.ts';
import { buildAliasBomb, DEPLOYMENT, INGRESS, KUBEADM_CONFIG } from './samples.ts';

const buildNestedList = (depth: number, inner: string) => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;

test.each([
  ['limit of 100 levels', `${DEPLOYMENT}a: ${buildNestedList(5000, '1')}`],
  ['limit of 100 levels', `${DEPLOYMENT}a: &a ${buildNestedList(60, '1')}\nb: ${buildNestedList(60, '*a')}`],
  ['limit of 2,000,000 keys and values', DEPLOYMENT + buildAliasBomb('[]', 12)],
  ['limit of 2,000,000 keys and values', `${DEPLOYMENT}${buildAliasBomb('x', 6)}---\n`.repeat(200)],
  ['limit of 64 MiB of text', DEPLOYMENT + buildAliasBomb('x'.repeat(100_000), 5)],
  ['not valid YAML', `${DEPLOYMENT}${' '.repeat(300_000)}${'\n'.repeat(300_000)}a: [`],
  ['code fence', `\`\`\`yaml\n${DEPLOYMENT}\`\`\`\n`],
  ['merge conflict', DEPLOYMENT.replace('  name: web\n', '<<<<<<< HEAD\n  name: a\n=======\n  name: b\n>>>>>>> b\n')],
  ['no-break space', DEPLOYMENT.replace('apiVersion: ', 'apiVersion:\u00a0')],
  ['no-break space', DEPLOYMENT.replace(/^ +/gm, (spaces) => '\u00a0'.repeat(spaces.length)).replace('- ', '')],
  ['carriage return alone', DEPLOYMENT.replace('\nkind', '\rkind')],
])('a manifest stays as it is, with the cause "%s" (%#)', (cause, text) => {
  const result = runUpgradeOnText(text);
  expect(result.problems).toMatchObject([{ severity: 'error', message: expect.stringContaining(cause) }]);
  expect(result.text === text).toBe(true);
});

test('an argument that is given twice, or as null, means the same in a list', () => {
  const { value } = runUpgradeOnText(`${KUBEADM_CONFIG}    audit-log-path: /last\n`);
  expect(value.apiServer.extraArgs).toEqual([{ name: 'audit-log-path', value: '/last' }]);
  const empty = runUpgradeOnText(KUBEADM_CONFIG.replace('/var/log/audit.log', '~')).value;
  expect(empty.apiServer.extraArgs).toEqual([{ name: 'audit-log-path', value: '' }]);
});

test('a comment after the | of a removed key stays', () => {
  expect(runUpgradeOnText(KUBEADM_CONFIG.replace('4m0s', '|- # slow disks\n    4m0s')).text).toContain('# slow disks');
});

test('a comment after the > of an edited patch stays', () => {
  const patch = 'apiVersion: kubeadm.k8s.io/v1beta2\n\n  kind: ClusterConfiguration\n';
  const { text } = runUpgradeOnText(
    `kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nkubeadmConfigPatches:\n- > # why\n  ${patch}`,
  );
  expect(text).toContain('- "kind: ClusterConfiguration\\n" # why\n');
});

test('a kill between a base and its patch is reported, and the suggested command finishes the upgrade', async () => {
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': DEPLOYMENT,
    'prod/kustomization.yaml': 'resources: [../base]\npatchesStrategicMerge: [more.yaml]\n',
    // Only the old base shows that this patch must change the selector too.
    'prod/more.yaml':
      'apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {metadata: {labels: {a: b}}}}\n',
  };
  const [uninterrupted, folder, args] = [
    makeTempDir(files),
    makeTempDir(files),
    ['upgrade', '.', '--to', '1.34', '--write'],
  ];
  await kubeusher(uninterrupted, args);
  const preload = `--require ${JSON.stringify(fileURLToPath(new URL('kill-at.cjs', import.meta.url)))}`;
  await kubeusher(folder, args, { NODE_OPTIONS: preload, KILL_IN: 'renameSync', KILL_AT: '2' });
  const { exitCode, finding } = await kubeusher(folder, [...args, '--json']);
  expect([exitCode, finding('write-cut-off').fix]).toEqual([
    1,
    expect.stringContaining('mv prod/more.yaml.kubeusher-new prod/more.yaml'),
  ]);
  renameSync(join(folder, 'prod/more.yaml.kubeusher-new'), join(folder, 'prod/more.yaml'));
  expect(readAllFiles(folder)).toEqual(readAllFiles(uninterrupted));
});

test.each(['audit -', 'upgrade - --to 1.34'])('%s refuses an endless pipe', async (line) => {
  const script = `yes "# more" | "$0" "$1" ${line}`;
  const { exitCode, stderr } = await execa('sh', ['-c', script, process.execPath, BIN], { reject: false });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('limit of 64 MiB')]);
});

/** Returns once the CLI reads stdin: the write is larger than a pipe's buffer, so it cannot finish before that. */
async function startReadingStdin(args: string[], cwd: string, nodeArgs: string[] = []) {
  const child = spawn(process.execPath, [...nodeArgs, BIN, ...args], { cwd, stdio: ['pipe', 'ignore', 'ignore'] });
  const exited = once(child, 'exit');
  await new Promise((resolve) => child.stdin.on('error', resolve).write(`# ${'x'.repeat(2 ** 21)}\n`, resolve));
  return { child, exited };
}

test('stdin is read to its end even if it does not block, as when the output is a terminal', async () => {
  const folder = makeTempDir({ 'touch-stdin.cjs': 'process.stdin.isTTY;' });
  const { child, exited } = await startReadingStdin(['audit', '-'], folder, ['--require', './touch-stdin.cjs']);
  child.stdin.end(DEPLOYMENT);
  expect(await exited).toEqual([0, null]);
});

test('Ctrl-C ends the wait for stdin', async () => {
  const { child, exited } = await startReadingStdin(['audit', '-'], makeTempDir());
  child.kill('SIGINT');
  expect(await exited).toEqual([130, null]);
});

test('Ctrl-C during upgrade keeps it from writing', async () => {
  const interrupts = `const fs = require('node:fs'), real = fs.openSync;
    fs.openSync = (path, ...rest) => (path === 'a.yaml' && process.kill(process.pid, 'SIGINT'), real(path, ...rest));`;
  const folder = makeTempDir({ 'a.yaml': INGRESS, 'interrupt.cjs': interrupts });
  const env = { NODE_OPTIONS: '--require ./interrupt.cjs' };
  const { exitCode } = await kubeusher(folder, ['upgrade', 'a.yaml', '--to', '1.34', '--write'], env);
  expect([exitCode, read(folder, 'a.yaml')]).toEqual([130, INGRESS]);
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';

const MIRROR = 'mirrors: { docker.io: { url: "https://mirror.example" } }';

async function git(cwd: string, ...args: string[]) {
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return (await execa('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd, env })).stdout;
}

async function generateFolder(spec: string, files: Record<string, string> = {}) {
  const folder = makeTempDir({ 'kubeusher.yaml': spec, ...files });
  expect((await kubeusher(folder, ['generate', '--os', 'rocky-9'])).exitCode).toBe(0);
  return folder;
}

async function cloneWithCrlf(origin: string) {
  const clone = makeTempDir();
  await git(origin, 'init');
  await git(origin, 'add', '.');
  await git(origin, 'commit', '-m', 'Add the cluster');
  await git(origin, 'clone', '-c', 'core.autocrlf=true', '.', clone);
  return clone;
}

function listFilesWithCrlf(folder: string) {
  const files = Object.entries(readAllFiles(folder)).filter(([path]) => !path.startsWith('.git'));
  return files.filter(([, text]) => text.includes('\r\n')).map(([path]) => path);
}

test.each([
  `distro: kubeadm\ncni: canal\ningress: nginx\n${MIRROR}\n`,
  `distro: kind\ncni: flannel\npodSecurity: baseline\n${MIRROR}\n`,
  'distro: rke\n',
])('a clone with core.autocrlf keeps LF, and generate changes nothing in it: %j', async (spec) => {
  const clone = await cloneWithCrlf(await generateFolder(spec, { 'notes.txt': 'Not generated\n' }));
  expect(listFilesWithCrlf(clone)).toEqual(['notes.txt']);
  expect((await kubeusher(clone, ['generate', '--json'])).json.written).toEqual([]);
  expect(await git(clone, 'status', '--porcelain')).toBe('');
});

test("a project's own .gitattributes gains the missing lines, which come last and so win", async () => {
  const folder = await generateFolder('distro: k3s\n', { '.gitattributes': '* text eol=crlf' });
  expect(read(folder, '.gitattributes')).toMatch(/^\* text eol=crlf\n\/nodes/);
  expect(listFilesWithCrlf(await cloneWithCrlf(folder))).toEqual([]);
});

test('generate repairs the scripts in a clone that had no .gitattributes', async () => {
  const origin = await generateFolder('distro: kubeadm\n');
  rmSync(join(origin, '.gitattributes'), { force: true });
  const clone = await cloneWithCrlf(origin);
  const hostFiles = listFilesWithCrlf(clone).filter((path) => /^nodes\/.*(?<!\.yaml)$/.test(path));
  expect(hostFiles).toContain('nodes/control-plane-1/swap-off.sh');
  expect((await kubeusher(clone, ['generate'])).exitCode).toBe(0);
  for (const path of hostFiles) expect(read(clone, path)).toBe(read(origin, path));
});

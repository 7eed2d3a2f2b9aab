import { expect, test } from 'vitest';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import { createStandIns } from './fixtures.ts';

const CONTEXT = 'arn:aws:eks:eu-west-1:111122223333:cluster/private-prod';
const listShareableFiles = (folder: string) =>
  Object.entries(readAllFiles(folder)).filter(([path]) => !path.startsWith('.kubeusher/local/'));
const findFilesMatching = (folder: string, pattern: RegExp) =>
  listShareableFiles(folder).flatMap(([path, text]) => (pattern.test(text) ? path : []));

test.each(['kind', 'k3s'])(
  "a folder for %s contains neither the workstation's context nor its proxy",
  async (distro) => {
    const home = makeTempDir({ '.kube/config': `current-context: ${CONTEXT}\n` });
    const docker = 'echo "Cannot connect to unix:///home/private-user/docker.sock" >&2; exit 1';
    const env = { HOME: home, PATH: createStandIns({ docker }), HTTPS_PROXY: 'http://private-proxy:3128' };
    const cwd = makeTempDir();
    const generate = () => kubeusher(cwd, ['generate', '--distro', distro, '-o', '.', '--force', '--json'], env);
    await generate();
    expect(read(cwd, 'facts/control-plane-1.json')).toContain('"kubeContext": null');
    expect(findFilesMatching(cwd, /private-(prod|user|proxy)/)).toEqual([]);
    expect((await generate()).json.written).toEqual([]);
  },
);

test("kind's facts name neither the workstation, nor its user, nor their other clusters", async () => {
  const folder = makeTempDir({ 'kubeusher.yaml': 'distro: kind\n' });
  const facts = buildHostFacts('debian-13', {
    hostname: 'private-laptop',
    user: { name: 'private-user' },
    clusters: [{ distro: 'kind', name: 'private-customer' }],
  });
  const host = new ScriptedHost();
  expect((await applyOn(host, facts, folder)).errors).toEqual([]);
  const first = listShareableFiles(folder);
  expect(findFilesMatching(folder, /private-(laptop|user|customer)/)).toEqual([]);
  await applyOn(host, { ...facts, diskFreeMiB: 99_000 }, folder);
  expect(listShareableFiles(folder)).toEqual(first);
});

test('a stored facts file with a context still loads, and the context is removed', async () => {
  const cwd = makeTempDir({
    'kubeusher.yaml': 'distro: k3s\nnodes: [{ name: a, host: ops@192.0.2.1 }]\n',
    'facts/a.json': JSON.stringify(buildHostFacts('rocky-9', { kubeContext: CONTEXT })),
  });
  expect((await kubeusher(cwd, ['generate'])).exitCode).toBe(0);
  expect(JSON.parse(read(cwd, 'facts/a.json'))).toMatchObject({ os: { id: 'rocky' }, kubeContext: null });
});

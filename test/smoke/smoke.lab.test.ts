import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';
import { requireTmux, startInTerminal } from '../support/terminal.ts';
import { CheckFailedError, getRunPaths, type Programs } from './checks.ts';
import { parseOptions } from './options.ts';
import { buildPageManifest } from './page.ts';
import { createRealPrograms } from './programs.ts';
import { runChecks } from './run.ts';

const SCRIPT = fileURLToPath(new URL('../../scripts/smoke.js', import.meta.url));
// No test may run the smoke test on this machine. The tests that start the script name a remote host, and have no ssh
// on their PATH.
const REMOTE = ['--distro', 'k3s', '--host', 'admin@a'];

/** Runs the real `generate`, `apply` and `destroy` on an in-memory host, whose ingress serves the applied page. */
function setUpInMemory(args = REMOTE, cwd = makeTempDir()) {
  const { workstation, remotes, api } = createScriptedCluster({ distro: 'k3s' });
  const run = join(makeTempDir(), 'run');
  const { folder } = getRunPaths(run);
  const calls: string[] = [];
  let page: string | undefined;
  const programs: Programs = {
    async kubeusher(name, ...rest) {
      calls.push(name);
      if (name === 'detect') return remotes.get(rest[1])?.facts;
      const result =
        name === 'generate'
          ? await kubeusher(cwd, [name, ...rest])
          : await applyOn(workstation, buildHostFacts('debian-13'), folder, { remotes, command: name });
      if (result.exitCode !== 0)
        throw new CheckFailedError(`kubeusher ${name} failed: ${result.stderr ?? result.printed}`);
      if (name !== 'generate')
        page = name === 'apply' ? /kubeusher smoke \S+/.exec(read(folder, 'page.yaml'))?.[0] : undefined;
      return result;
    },
    get: async () => ({ hasResponded: page !== undefined, text: page ?? 'Connection refused' }),
    pollMs: 0,
  };
  async function start(overrides: Partial<Programs> = {}) {
    let printed = '';
    const write = (text: string) => (printed += text);
    const exitCode = await runChecks(parseOptions(args, cwd), run, { ...programs, ...overrides }, { write });
    const summary = printed.slice(printed.indexOf('Smoke test of'));
    return { exitCode, summary, marks: summary.match(/^[✔✖!-](?= )/gm)?.join('') };
  }
  /** Calls `alter` after the command's nth call, whose output it may replace. */
  const alterOutput = (command: string, nth: number, alter: (output) => unknown): Partial<Programs> => ({
    async kubeusher(name, ...rest) {
      const output = await programs.kubeusher(name, ...rest);
      return name === command && calls.filter((call) => call === name).length === nth
        ? (alter(output) ?? output)
        : output;
    },
  });
  return { start, alterOutput, programs, calls, run, folder, api };
}

describe('the checks', () => {
  test('pass on a cluster that works, and leave nothing', async () => {
    const { start, calls, run } = setUpInMemory();
    const { exitCode, summary, marks } = await start();
    expect([exitCode, marks, existsSync(run)], summary).toEqual([0, '✔'.repeat(8), false]);
    expect(summary).toContain('http://192.0.2.10/ served the test page');
    expect(calls.filter((call) => call !== 'detect')).toEqual(['generate', 'generate', 'apply', 'apply', 'destroy']);
  });

  const setStepState = (id: string, state: string) => (output) => ({
    ...output,
    steps: output.steps.map((step) => (step.id === id ? { ...step, state } : step)),
  });
  test.for([
    ['did not run the connectivity test', 'apply', 1, setStepState('proof', 'skipped')],
    ['AppArmor went from on to off', 'detect', 2, () => buildHostFacts('debian-13', { apparmor: { enabled: false } })],
    ['made changes: Add the cluster to your kubeconfig', 'apply', 2, setStepState('kubeconfig', 'done')],
    ['left the cluster on admin@a', 'detect', 3, (facts) => ({ ...facts, clusters: [{ distro: 'k3s', name: null }] })],
    ['firewall went from none to ufw', 'detect', 3, (facts) => ({ ...facts, firewall: 'ufw' })],
  ] as const)('fail with "%s"', async ([message, command, nth, alter]) => {
    const { start, alterOutput } = setUpInMemory();
    const { exitCode, summary } = await start(alterOutput(command, nth, alter));
    expect([exitCode, summary.match(/^✖.*/m)?.[0]]).toEqual([1, expect.stringContaining(message)]);
  });

  test('fail if the second apply writes to the folder', async () => {
    const { start, alterOutput, folder } = setUpInMemory();
    const { summary } = await start(alterOutput('apply', 2, () => writeFileSync(join(folder, 'new'), '')));
    expect(summary).toContain('The second apply made changes: new.');
  });

  test('fail if the page is served after destroy', async () => {
    const { start, folder } = setUpInMemory();
    const { summary } = await start({ get: async () => ({ hasResponded: true, text: read(folder, 'page.yaml') }) });
    expect(summary).toMatch(/^✖ destroy .*the test page, which is still served/m);
  });

  test('stop at an ingress that serves a different page, keep the cluster, and can be resumed', async () => {
    const { start, calls, folder, api } = setUpInMemory();
    const { exitCode, summary, marks } = await start({
      get: async () => ({ hasResponded: true, text: '404 not found' }),
    });
    expect([exitCode, marks, calls.includes('destroy')]).toEqual([1, '✔✔✔✔✖---', false]);
    expect(summary).toContain('served a different page: 404 not found');
    expect(summary).toContain(`destroy -f ${folder}`);
    // Each run has a different page, and the in-memory API compares only names.
    api.state.delete('applied page.yaml');
    expect(await start()).toMatchObject({ exitCode: 0, marks: '✔'.repeat(8) });
  });

  test('are inconclusive for an ingress that only its own node reaches', async () => {
    const { start, programs } = setUpInMemory();
    const get = async (url, host) =>
      host === 'local' ? { hasResponded: false, text: 'Timeout' } : programs.get(url, host);
    const { exitCode, summary, marks } = await start({ get });
    expect([exitCode, marks]).toEqual([0, '✔✔✔✔!✔✔✔']);
    expect(summary).toContain('this machine cannot reach it (Timeout)');
  });

  test('are inconclusive without an ingress, or with a security module that could not be read', async () => {
    const { start, alterOutput } = setUpInMemory([...REMOTE, '--ingress', 'none']);
    const { marks } = await start(
      alterOutput('detect', 2, () => buildHostFacts('debian-13', { selinux: { mode: null } })),
    );
    expect(marks).toBe('✔✔✔✔!!✔✔');
  });

  test("run the user's spec under another name, and leave that file alone", async () => {
    const spec = stringify({
      name: 'shop',
      distro: 'k3s',
      nodes: [{ host: 'admin@a' }, { host: 'admin@w1' }],
      manifests: ['own.yaml'],
    });
    const cwd = makeTempDir({
      'spec.yaml': spec,
      'own.yaml': '{ apiVersion: v1, kind: ConfigMap, metadata: { name: own } }',
    });
    const { start, alterOutput, folder } = setUpInMemory(['-f', 'spec.yaml'], cwd);
    const used: unknown[] = [];
    const { marks, summary } = await start(
      alterOutput('apply', 1, () => void used.push(parse(read(folder, 'kubeusher.yaml')))),
    );
    expect([marks, read(cwd, 'spec.yaml')], summary).toEqual(['✔'.repeat(8), spec]);
    expect(used[0]).toMatchObject({ name: 'smoke', manifests: [expect.stringMatching(/\/own\.yaml$/), 'page.yaml'] });
  });
});

describe('the options', () => {
  test('add an ingress only to a distribution that has none', () => {
    const parseFlags = (...args: string[]) => parseOptions(args, '.').flags;
    expect([
      parseFlags('--distro', 'kubeadm'),
      parseFlags('--distro', 'rke2'),
      parseFlags('--distro', 'kind', '--ingress', 'none'),
    ]).toEqual([['--ingress', 'traefik'], [], ['--ingress', 'none']]);
  });

  test.for([
    [[], 'needs a distribution'],
    [['-f', 'existing.yaml'], 'needs a distribution'],
    [['-f', 'absent.yaml'], 'no such file'],
    [['--distro', 'kind', '--host', 'a'], 'only on the machine that runs kubeusher'],
    [['--distro', 'k3s', '--host', '-oProxyCommand=x'], 'host cannot be'],
  ] as const)('refuse %j', ([args, message]) => {
    expect(() => parseOptions([...args], makeTempDir({ 'existing.yaml': 'distro: existing' }))).toThrow(message);
  });
});

test('get distinguishes an error page from no response', async () => {
  const server = createServer((_, response) => response.writeHead(404).end('nothing here'));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const { get } = createRealPrograms('unused', new AbortController().signal);
  expect(await get(url, 'local')).toEqual({ hasResponded: true, text: 'nothing here' });
  await new Promise((resolve) => server.close(resolve));
  expect(await get(url, 'local')).toEqual({ hasResponded: false, text: expect.stringContaining('curl: (7)') });
});

test('with no terminal and no --yes, the script does not begin', async () => {
  const { exitCode, all } = await execa(process.execPath, [SCRIPT, ...REMOTE], {
    env: { PATH: '/nonexistent' },
    stdin: 'ignore',
    all: true,
    reject: false,
  });
  expect([exitCode, all]).toEqual([2, expect.stringMatching(/disposable machine.*consent-needed/s)]);
});

describe('in a terminal', () => {
  useComponent('tmux', requireTmux);

  test('the script names the machine, and Enter declines', async () => {
    const terminal = await startInTerminal(makeTempDir(), REMOTE, {}, [], [process.execPath, SCRIPT]);
    await terminal.sees('Is admin@a disposable?');
    await terminal.press('Enter').sees(/Nothing was changed.*exit code 0/s);
  });
});

describe.for([17, 34] as const)('on a real 1.%i API server', (minor) => {
  const lab = useComponent('the API server', () => startControlPlane(minor));

  test("the page's objects are accepted, and its pod passes restricted", async () => {
    const [namespace, ...objects] = parseAllDocuments(buildPageManifest('text', minor)).map((document) =>
      document.toJS(),
    );
    namespace.metadata.labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await lab().create(namespace, ...objects);
    await expect
      .poll(() => lab().list('pods', '--namespace', namespace.metadata.name), { timeout: 60_000 })
      .toHaveLength(1);
  });
});

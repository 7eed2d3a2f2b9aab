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
import { applyOn } from '../support/applying.ts';
import { kubeusher } from '../support/cli.ts';
import { hostFacts } from '../support/facts.ts';
import { read, scratch } from '../support/folders.ts';
import { setUp } from '../support/scripted-cluster.ts';
import { inTerminal, requireTmux } from '../support/terminal.ts';
import { CheckFailed, type Programs, pathsIn } from './checks.ts';
import { parseOptions } from './options.ts';
import { pageManifest } from './page.ts';
import { realPrograms } from './programs.ts';
import { runChecks } from './run.ts';

const SCRIPT = fileURLToPath(new URL('../../scripts/smoke.js', import.meta.url));
// No test may start a run on this machine. Those that start the script name a host, and leave it no ssh.
const REMOTE = ['--distro', 'k3s', '--host', 'admin@a'];

/** The real `generate`, `apply` and `destroy`, on a host in memory. Its ingress serves what `apply` was given. */
function inMemory(args = REMOTE, cwd = scratch()) {
  const { workstation, remotes, api } = setUp({ distro: 'k3s' });
  const run = join(scratch(), 'run');
  const { folder } = pathsIn(run);
  const calls: string[] = [];
  let page: string | undefined;
  const programs: Programs = {
    async kubeusher(name, ...rest) {
      calls.push(name);
      if (name === 'detect') return remotes.get(rest[1])?.facts;
      const result =
        name === 'generate'
          ? await kubeusher(cwd, [name, ...rest])
          : await applyOn(workstation, hostFacts('debian-13'), folder, { remotes, command: name });
      if (result.exitCode !== 0) throw new CheckFailed(`kubeusher ${name} failed: ${result.stderr ?? result.printed}`);
      if (name !== 'generate')
        page = name === 'apply' ? /kubeusher smoke \S+/.exec(read(folder, 'page.yaml'))?.[0] : undefined;
      return result;
    },
    get: async () => ({ hasAnswered: page !== undefined, text: page ?? 'Connection refused' }),
    pollMs: 0,
  };
  async function start(changed: Partial<Programs> = {}) {
    let printed = '';
    const write = (text: string) => (printed += text);
    const exitCode = await runChecks(parseOptions(args, cwd), run, { ...programs, ...changed }, { write });
    const summary = printed.slice(printed.indexOf('Smoke test of'));
    return { exitCode, summary, marks: summary.match(/^[✔✖!-](?= )/gm)?.join('') };
  }
  /** Calls `alter` after the command's nth call, whose output it may replace. */
  const altering = (command: string, nth: number, alter: (output) => unknown): Partial<Programs> => ({
    async kubeusher(name, ...rest) {
      const output = await programs.kubeusher(name, ...rest);
      return name === command && calls.filter((call) => call === name).length === nth
        ? (alter(output) ?? output)
        : output;
    },
  });
  return { start, altering, programs, calls, run, folder, api };
}

describe('the checks', () => {
  test('pass on a cluster that works, and leave nothing', async () => {
    const { start, calls, run } = inMemory();
    const { exitCode, summary, marks } = await start();
    expect([exitCode, marks, existsSync(run)], summary).toEqual([0, '✔'.repeat(8), false]);
    expect(summary).toContain('http://192.0.2.10/ gave the page');
    expect(calls.filter((call) => call !== 'detect')).toEqual(['generate', 'generate', 'apply', 'apply', 'destroy']);
  });

  const restate = (id: string, state: string) => (output) => ({
    ...output,
    steps: output.steps.map((step) => (step.id === id ? { ...step, state } : step)),
  });
  test.for([
    ['did not run its proof', 'apply', 1, restate('proof', 'skipped')],
    ['AppArmor went from on to off', 'detect', 2, () => hostFacts('debian-13', { apparmor: { enabled: false } })],
    ['not idle: Add the cluster to your kubeconfig', 'apply', 2, restate('kubeconfig', 'done')],
    ['left the cluster on admin@a', 'detect', 3, (facts) => ({ ...facts, clusters: [{ distro: 'k3s', name: null }] })],
    ['firewall went from none to ufw', 'detect', 3, (facts) => ({ ...facts, firewall: 'ufw' })],
  ] as const)('fail with "%s"', async ([message, command, nth, alter]) => {
    const { start, altering } = inMemory();
    const { exitCode, summary } = await start(altering(command, nth, alter));
    expect([exitCode, summary.match(/^✖.*/m)?.[0]]).toEqual([1, expect.stringContaining(message)]);
  });

  test('fail if the second apply writes to the folder', async () => {
    const { start, altering, folder } = inMemory();
    const { summary } = await start(altering('apply', 2, () => writeFileSync(join(folder, 'new'), '')));
    expect(summary).toContain('The second apply was not idle: new.');
  });

  test('fail if the page is served after destroy', async () => {
    const { start, folder } = inMemory();
    const { summary } = await start({ get: async () => ({ hasAnswered: true, text: read(folder, 'page.yaml') }) });
    expect(summary).toMatch(/^✖ destroy .*the page, which is still served/m);
  });

  test('stop at an ingress that gives another page, keep the cluster, and can be taken up again', async () => {
    const { start, calls, folder, api } = inMemory();
    const { exitCode, summary, marks } = await start({
      get: async () => ({ hasAnswered: true, text: '404 not found' }),
    });
    expect([exitCode, marks, calls.includes('destroy')]).toEqual([1, '✔✔✔✔✖---', false]);
    expect(summary).toContain('gave another page: 404 not found');
    expect(summary).toContain(`destroy -f ${folder}`);
    // Each run has another page, and the API in memory compares only names.
    api.state.delete('applied page.yaml');
    expect(await start()).toMatchObject({ exitCode: 0, marks: '✔'.repeat(8) });
  });

  test('give no tick for an ingress that only its own node reaches', async () => {
    const { start, programs } = inMemory();
    const get = async (url, host) =>
      host === 'local' ? { hasAnswered: false, text: 'Timeout' } : programs.get(url, host);
    const { exitCode, summary, marks } = await start({ get });
    expect([exitCode, marks]).toEqual([0, '✔✔✔✔!✔✔✔']);
    expect(summary).toContain('this machine cannot reach it (Timeout)');
  });

  test('give no tick for no ingress, or for a security module that could not be read', async () => {
    const { start, altering } = inMemory([...REMOTE, '--ingress', 'none']);
    const { marks } = await start(altering('detect', 2, () => hostFacts('debian-13', { selinux: { mode: null } })));
    expect(marks).toBe('✔✔✔✔!!✔✔');
  });

  test("run a spec of the user's under another name, and leave that file alone", async () => {
    const spec = stringify({
      name: 'shop',
      distro: 'k3s',
      nodes: [{ host: 'admin@a' }, { host: 'admin@w1' }],
      manifests: ['own.yaml'],
    });
    const cwd = scratch({
      'spec.yaml': spec,
      'own.yaml': '{ apiVersion: v1, kind: ConfigMap, metadata: { name: own } }',
    });
    const { start, altering, folder } = inMemory(['-f', 'spec.yaml'], cwd);
    const used: unknown[] = [];
    const { marks, summary } = await start(
      altering('apply', 1, () => void used.push(parse(read(folder, 'kubeusher.yaml')))),
    );
    expect([marks, read(cwd, 'spec.yaml')], summary).toEqual(['✔'.repeat(8), spec]);
    expect(used[0]).toMatchObject({ name: 'smoke', manifests: [expect.stringMatching(/\/own\.yaml$/), 'page.yaml'] });
  });
});

describe('the options', () => {
  test('add an ingress only to a distribution that has none', () => {
    const flagsOf = (...args: string[]) => parseOptions(args, '.').flags;
    expect([
      flagsOf('--distro', 'kubeadm'),
      flagsOf('--distro', 'rke2'),
      flagsOf('--distro', 'kind', '--ingress', 'none'),
    ]).toEqual([['--ingress', 'traefik'], [], ['--ingress', 'none']]);
  });

  test.for([
    [[], 'needs a distribution'],
    [['-f', 'existing.yaml'], 'needs a distribution'],
    [['-f', 'absent.yaml'], 'no such file'],
    [['--distro', 'kind', '--host', 'a'], 'only on the machine that runs kubeusher'],
    [['--distro', 'k3s', '--host', '-oProxyCommand=x'], 'host cannot be'],
  ] as const)('refuse %j', ([args, message]) => {
    expect(() => parseOptions([...args], scratch({ 'existing.yaml': 'distro: existing' }))).toThrow(message);
  });
});

test('curl tells a page from no answer', async () => {
  const server = createServer((_, response) => response.writeHead(404).end('nothing here'));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const { get } = realPrograms('unused', new AbortController().signal);
  expect(await get(url, 'local')).toEqual({ hasAnswered: true, text: 'nothing here' });
  await new Promise((resolve) => server.close(resolve));
  expect(await get(url, 'local')).toEqual({ hasAnswered: false, text: expect.stringContaining('curl: (7)') });
});

test('with no terminal and no --yes, the script does not begin', async () => {
  const { exitCode, all } = await execa(process.execPath, [SCRIPT, ...REMOTE], {
    env: { PATH: '/nonexistent' },
    stdin: 'ignore',
    all: true,
    reject: false,
  });
  expect([exitCode, all]).toEqual([2, expect.stringMatching(/can be lost.*consent-needed/s)]);
});

describe('in a terminal', () => {
  useComponent('tmux', requireTmux);

  test('the script names the machine, and Enter declines', async () => {
    const terminal = await inTerminal(scratch(), REMOTE, {}, [], [process.execPath, SCRIPT]);
    await terminal.sees('Can admin@a be lost?');
    await terminal.press('Enter').sees(/Nothing was changed.*exit code 0/s);
  });
});

describe.for([17, 34] as const)('on a real 1.%i API server', (minor) => {
  const lab = useComponent('the API server', () => startControlPlane(minor));

  test("the page's objects are accepted, and its pod passes restricted", async () => {
    const [namespace, ...objects] = parseAllDocuments(pageManifest('text', minor)).map((document) => document.toJS());
    namespace.metadata.labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await lab().create(namespace, ...objects);
    await expect
      .poll(() => lab().list('pods', '--namespace', namespace.metadata.name), { timeout: 60_000 })
      .toHaveLength(1);
  });
});

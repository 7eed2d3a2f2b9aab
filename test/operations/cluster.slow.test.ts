import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { edit, read, readAllFiles } from '../support/folders.ts';
import { type ApplyOnOptions, USER_KUBECONFIG } from '../support/run-apply.ts';
import { buildTestKubeconfig, type ScriptedApi } from '../support/scripted-api.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';
import type { ScriptedHost } from '../support/scripted-host.ts';

const buildNode = (name: string): NodeSpec => ({
  name,
  role: name.startsWith('w') ? 'worker' : 'control-plane',
  host: `admin@${name}`,
});
const HA: Spec = {
  distro: 'k3s',
  kubernetes: '1.34',
  api: { endpoint: '192.0.2.100' },
  nodes: ['a', 'b', 'c', 'w1', 'w2'].map(buildNode),
};
const PAIR: Spec = { distro: 'k3s', kubernetes: '1.34', nodes: ['a', 'w1'].map(buildNode) };

type Lab = ReturnType<typeof createScriptedCluster>;
const listErrorIds = ({ errors }: { errors: { id: string }[] }) => [...new Set(errors.map(({ id }) => id))];
const setNextMinor = (spec: Spec) => Object.assign(spec, { kubernetes: '1.35' });

function upgradeManually({ state }: ScriptedHost, release: string) {
  for (const entry of state) if (entry.startsWith('version ')) state.delete(entry);
  state.add(`version ${release}`);
}

async function startCluster(spec: Spec, getFacts?: Parameters<typeof createScriptedCluster>[1]) {
  const lab = createScriptedCluster(spec, getFacts);
  expect((await lab.apply()).errors).toEqual([]);
  lab.api.history.length = 0;
  return lab;
}

afterEach(() => vi.unstubAllEnvs());

describe('a first apply', () => {
  test('starts control planes one at a time, and workers in parallel', async () => {
    const { apply, hosts, api } = createScriptedCluster(HA);
    const [starting, overlaps] = [new Set<string>(), [] as string[]];
    for (const host of hosts) {
      host.when(/^systemctl restart/, async () => {
        overlaps.push([...starting.add(host.name)].join(' '));
        await new Promise((resolve) => setTimeout(resolve, 50));
        return void starting.delete(host.name);
      });
    }
    expect((await apply()).errors).toEqual([]);
    expect(overlaps).toEqual(['admin@a', 'admin@b', 'admin@c', 'admin@w1', 'admin@w1 admin@w2']);
    expect(api.history.slice(-3).join('\n')).toMatch(
      /apply -f proof\.yaml\n.*delete pods.*\n.*delete namespace kubeusher-proof/,
    );
  });

  test('keeps the token on the nodes, readable only by root, even when a command prints it', async () => {
    const { apply, host, api, folder } = createScriptedCluster(PAIR);
    const token = () => host('w1').files.get('/etc/rancher/k3s/token')?.trim() ?? '';
    const stopFailing = host('w1').when(/^systemctl restart/, () => ({
      exitCode: 1,
      stderr: `error: bad token ${token()}`,
    }));
    const failed = await apply();
    stopFailing();
    const everything = JSON.stringify([
      failed,
      await apply(),
      readAllFiles(folder),
      api.history,
      host('w1').files.get(RECORD_FILE),
    ]);
    expect([everything.includes('bad token [hidden]'), everything.includes(token())]).toEqual([true, false]);
    expect(host('w1').modes.get('/etc/rancher/k3s/token')).toBe(0o600);
  });

  test.for([
    ['192.0.2.100', { server: 'https://192.0.2.100:6443' }],
    ['192.0.2.10', { server: 'https://192.0.2.10:6443', 'tls-server-name': 'kubernetes' }],
    ['none', { server: 'https://127.0.0.1:16443', 'tls-server-name': 'kubernetes' }],
  ] as const)('writes a kubeconfig for the endpoint that is reachable: %s', async ([reachable, cluster]) => {
    const { apply, workstation } = createScriptedCluster(HA);
    const { printed } = await apply({ probeApi: async ({ address }) => address === reachable });
    expect(parse(workstation.files.get(USER_KUBECONFIG) ?? '').clusters[0].cluster).toEqual({
      ...cluster,
      'certificate-authority-data': 'first',
    });
    expect(printed.includes('ssh -fN -L 16443:127.0.0.1:6443 admin@a')).toBe(reachable === 'none');
  });

  test.for<[string, (host: ScriptedHost) => unknown]>([
    ['unreachable-host', (host) => Object.assign(host, { isGone: true })],
    ['root-needed', (host) => host.when(/sudo -k/, { exitCode: 1, stderr: 'sudo: a password is required' })],
    ['cluster-already-present', (host) => host.state.add('active k3s-agent')],
    ['locked', (host) => Object.assign(host, { lockHolder: 'id elsewhere 7 kim@laptop' })],
  ])('changes no node if one node has the error %s', async ([id, introduceFault]) => {
    const { apply, host, api, hosts } = createScriptedCluster(HA);
    introduceFault(host('w2'));
    expect([(await apply()).errors, api.history]).toMatchObject([[{ id, host: 'w2' }], []]);
    expect(
      hosts.filter(({ files, lockHolder }) => files.size > 0 || (lockHolder && !lockHolder.includes('kim'))),
    ).toEqual([]);
  });

  test('takes over an expired lock', async () => {
    const { apply, host, api } = createScriptedCluster(PAIR);
    [host('a').lockHolder, api.lockAge] = ['id elsewhere 7 kim@laptop', 91];
    expect([(await apply()).errors, host('a').lockHolder]).toEqual([[], undefined]);
  });

  test('looks for credentials before the first step, and sends them only to the nodes', async () => {
    const { apply, host, api, folder } = createScriptedCluster({
      ...PAIR,
      mirrors: { 'docker.io': { url: 'https://mirror.example', credentials: { variable: 'LOGIN' } } },
    });
    expect([listErrorIds(await apply()), api.history]).toEqual([['credentials-missing'], []]);
    vi.stubEnv('LOGIN', 'kim:$& "quoted"');
    const [result, encoded] = [await apply(), btoa('kim:$& "quoted"')];
    expect(host('w1').files.get('/etc/rancher/k3s/registries.yaml')).toContain(encoded);
    expect(JSON.stringify([result, await apply({ dryRun: true }), readAllFiles(folder)])).not.toContain(encoded);
  });
});

test('rke gets the ssh settings of the nodes, and they are saved in the spec', async () => {
  const { apply, api, host, folder } = createScriptedCluster({ ...PAIR, distro: 'rke', kubernetes: '1.30' }, () => [
    'fedora',
    { selinux: { mode: 'disabled' }, firewall: 'none', services: [] },
  ]);
  const jump = { hostname: '203.0.113.1', user: 'guest', port: '22', keyFile: undefined };
  host('a').readSettings = async () => ({
    hostname: '203.0.113.10',
    user: 'admin',
    port: '2222',
    keyFile: '~/.ssh/id_ed25519',
    jump,
  });
  api.createdNodes = { names: ['a', 'w1'] };
  const { errors, printed } = await apply({ probeApi: async () => false });
  expect([errors, printed]).toEqual([[], expect.stringContaining('ssh -fN -L 16443:127.0.0.1:6443 admin@a')]);
  const { nodes, ...config } = parse(read(folder, 'cluster.yml'));
  expect(config).toMatchObject({
    ssh_key_path: '~/.ssh/id_ed25519',
    bastion_host: { address: '203.0.113.1', user: 'guest', ssh_agent_auth: true },
  });
  expect(nodes[0]).toMatchObject({
    address: '203.0.113.10',
    internal_address: '192.0.2.10',
    port: '2222',
    user: 'admin',
  });
  expect(parse(read(folder, 'kubeusher.yaml')).config.ssh_key_path).toBe('~/.ssh/id_ed25519');
});

describe('a reboot', () => {
  const getFactsWithRaspberryPi = (name: string): [string, object?] => [
    'debian-13',
    name === 'w1' ? { os: { raspberryPi: true }, cgroups: { controllers: ['cpu', 'cpuset', 'pids', 'io'] } } : {},
  ];

  test('is awaited before the node is installed, and is not repeated', async () => {
    const { apply, host } = createScriptedCluster(PAIR, getFactsWithRaspberryPi);
    expect([(await apply()).errors, (await apply()).errors]).toEqual([[], []]);
    expect([host('w1').boots, host('a').boots]).toEqual([2, 1]);
    expect(host('w1').changes.join('\n')).toMatch(/systemctl reboot[\s\S]*install-k3s/);
  });

  test('that does not help fails the run, and is not retried', async () => {
    const { apply, host } = createScriptedCluster(PAIR, getFactsWithRaspberryPi);
    host('w1').when(/cgroup\.controllers/, { exitCode: 1 });
    expect([(await apply()).errors.at(-1)?.message, host('w1').boots]).toEqual([
      expect.stringContaining('even after the reboot'),
      2,
    ]);
  });
});

describe('a running cluster', () => {
  test("is not changed by a second apply, or by a fresh clone's, although the first changed its facts", async () => {
    const lab = await startCluster(HA, (name) => [name === 'b' ? 'rocky-9' : 'debian-13']);
    const { facts } = lab.remotes.get('admin@b') ?? {};
    Object.assign(facts?.selinux ?? {}, { policyPackages: ['container-selinux', 'k3s-selinux'] });
    const readFilesWithoutLogs = () =>
      Object.entries(readAllFiles(lab.folder)).filter(([path]) => !path.endsWith('.log'));
    const [world, files] = [lab.world(), readFilesWithoutLogs()];
    expect([(await lab.apply()).errors, lab.api.history, readFilesWithoutLogs()]).toEqual([[], [], files]);
    expect([(await lab.clone().apply()).errors, lab.api.history, lab.world()]).toEqual([
      [],
      [`local: write ${USER_KUBECONFIG}`],
      world,
    ]);
  });

  test("gains a node from a fresh clone, with the cluster's own token, and reruns the connectivity test", async () => {
    const { clone, api, host } = await startCluster(HA);
    const copy = clone();
    copy.change(({ nodes }) => nodes?.push(buildNode('w3')));
    expect((await copy.apply()).states.proof).toBe('done');
    expect([api.nodes.size, host('w3').files.get('/etc/rancher/k3s/token')]).toEqual([
      6,
      host('w1').files.get('/etc/rancher/k3s/token'),
    ]);
    expect(api.history.filter((line) => !/^(local|admin@w3):/.test(line))).toEqual([]);
  });

  test('shows in a dry run what would change on its hosts, without their secrets', async () => {
    const { apply, change, host, api } = await startCluster(PAIR);
    host('a').files.set('/etc/rancher/k3s/config.yaml', `${host('a').loadedConfig}token: by-hand\n`);
    change((spec) => Object.assign(spec, { config: { debug: true } }));
    const { printed } = await apply({ dryRun: true });
    expect(printed).toMatch(/── a:\/etc\/rancher\/k3s\/config.yaml\n[\s\S]*\n-token: \[hidden\]\n\+debug: true/);
    expect(api.history).toEqual([]);
  });

  test.for<[string, string, (lab: Lab) => unknown]>([
    ['unchangeable', 'another CNI', ({ change }) => change((spec) => Object.assign(spec, { cni: 'calico' }))],
    ['unchangeable', 'another distribution', ({ change }) => change((spec) => Object.assign(spec, { distro: 'rke2' }))],
    ['unchangeable', 'an older release', ({ change }) => change((spec) => Object.assign(spec, { kubernetes: '1.33' }))],
    [
      'unchangeable',
      'another role',
      ({ change }) => change(({ nodes = [] }) => Object.assign(nodes[1], { role: 'worker' })),
    ],
    ['unchangeable', 'a new first node', ({ change }) => change(({ nodes }) => nodes?.unshift(buildNode('d')))],
    [
      'minor-skipped',
      'two minors at once',
      ({ change }) => change((spec) => Object.assign(spec, { kubernetes: '1.36' })),
    ],
    [
      'other-machine',
      'swapped hosts',
      ({ change }) => change(({ nodes = [] }) => ([nodes[1].host, nodes[2].host] = [nodes[2].host, nodes[1].host])),
    ],
    [
      'other-machine',
      'a fresh machine under an old name',
      ({ change }) => change(({ nodes = [] }) => Object.assign(nodes[1], { host: 'admin@d' })),
    ],
    ['other-machine', 'a copy of a disk', ({ host }) => Object.assign(host('b'), { machineId: 'f'.repeat(32) })],
    [
      'other-cluster',
      'all new nodes',
      ({ change }) => change((spec) => Object.assign(spec, { nodes: [buildNode('d')] })),
    ],
    [
      'other-cluster',
      'a folder that did not set it up',
      ({ folder }) => rmSync(join(folder, '.kubeusher/cluster.json')),
    ],
    [
      'other-cluster',
      'a cluster reinstalled manually',
      ({ api }) => Object.assign(api, { kubeconfig: buildTestKubeconfig('second') }),
    ],
    [
      'unchangeable',
      'another data directory',
      ({ change }) => change((spec) => Object.assign(spec, { config: { 'data-dir': '/srv/k3s' } })),
    ],
    [
      'unchangeable',
      'another datastore',
      ({ change }) => change((spec) => Object.assign(spec, { config: { 'datastore-endpoint': 'https://db:2379' } })),
    ],
    ['unchangeable', 'a node upgraded manually', ({ host }) => upgradeManually(host('w1'), 'v1.35.1+k3s1')],
    ['founder-wiped', 'a first node uninstalled manually', ({ host }) => host('a').state.clear()],
    ['node-dropped', 'a node removed from the spec', ({ change }) => change(({ nodes }) => nodes?.pop())],
    ['invalid-record', 'a newer record', ({ host }) => host('b').files.set(RECORD_FILE, '{"formatVersion":2}')],
  ])('refuses with %s: %s', async ([id, , introduceFault]) => {
    const lab = await startCluster(HA);
    const lock = read(lab.folder, 'kubeusher.lock');
    introduceFault(lab);
    expect([listErrorIds(await lab.apply()), lab.api.history, read(lab.folder, 'kubeusher.lock')]).toEqual([
      [id],
      [],
      lock,
    ]);
  });

  test('refuses a clone whose spec lacks a node, until that node is marked as removed', async () => {
    const lab = await startCluster(PAIR);
    const outdated = lab.clone();
    lab.change(({ nodes }) => nodes?.push(buildNode('w2')));
    await lab.apply();
    lab.api.history.length = 0;
    for (const command of ['apply', 'destroy'] as const)
      expect((await outdated.apply({ command })).errors).toMatchObject([{ id: 'node-dropped', host: 'w2' }]);
    expect(lab.api.history).toEqual([]);
    edit(join(outdated.folder, '.kubeusher/cluster.json'), (text) => text.replace('"w1":', '"w2": "removed", "w1":'));
    expect((await outdated.apply()).errors).toEqual([]);
  });

  test('restarts only the control plane that is down, while one is down', async () => {
    const { apply, change, api } = await startCluster({ ...HA, timeouts: { step: '1s' } });
    const restarted = () => api.history.filter((line) => line.includes('restart')).map((line) => line.split(':')[0]);
    api.notReadyNodes.add('c');
    change(({ nodes = [] }) => Object.assign(nodes[2], { config: { debug: true } }));
    await apply({ wait: false });
    change((spec) => Object.assign(spec, { config: { debug: true } }));
    expect((await apply()).errors[0].message).toContain('etcd cannot spare a while c is not Ready');
    expect(restarted()).toEqual(['admin@c']);
    api.notReadyNodes.clear();
    expect([(await apply()).errors, restarted().slice(1, 3)]).toEqual([[], ['admin@a', 'admin@b']]);
  });

  test("is recognised again after running the command in the error's fix", async () => {
    const { apply, folder } = await startCluster(PAIR);
    const file = join(folder, '.kubeusher/cluster.json');
    rmSync(file);
    writeFileSync(file, /echo '(.*)' >/.exec((await apply()).errors[0].fix)?.[1] ?? '');
    expect((await apply()).errors).toEqual([]);
  });
});

describe('an upgrade', () => {
  const listOperations = ({ history }: ScriptedApi) =>
    history.flatMap((line) => /(?:drain|uncordon) \w+|snapshot|^admin@\w+(?=.*restart)/.exec(line)?.[0] ?? []);

  test('saves a snapshot, then drains, restarts and uncordons one node at a time, control planes first', async () => {
    const { clone, api } = await startCluster(HA);
    const copy = clone();
    copy.change(setNextMinor);
    expect((await copy.apply()).errors).toEqual([]);
    expect(listOperations(api)).toEqual([
      'snapshot',
      ...['a', 'b', 'c', 'w1', 'w2'].flatMap((name) => [`drain ${name}`, `admin@${name}`, `uncordon ${name}`]),
    ]);
    expect([...new Set(api.nodes.values())]).toEqual([expect.stringMatching(/^v1\.35\./)]);
    api.history.length = 0;
    expect([(await copy.apply()).errors, api.history]).toEqual([[], []]);
  });

  test('stops at the first node that does not come back, and resumes there without a second snapshot', async () => {
    const { apply, change, api, host } = await startCluster({ ...HA, timeouts: { step: '1s' } });
    const stopFailing = host('b').when(/^systemctl restart/, () => void api.notReadyNodes.add('b'));
    change(setNextMinor);
    expect((await apply()).errors[0].message).toContain('b is not Ready');
    expect(listOperations(api).slice(-2)).toEqual(['drain b', 'admin@b']);
    stopFailing();
    api.notReadyNodes.clear();
    api.history.length = 0;
    expect([(await apply()).errors, listOperations(api).slice(0, 2)]).toEqual([[], ['uncordon b', 'drain c']]);
  });

  test('cannot be reverted on a node that has the new release', async () => {
    const { apply, change, api, host } = await startCluster({ ...PAIR, timeouts: { step: '1s' } });
    host('a').when(/^systemctl restart/, () => void api.notReadyNodes.add('a'));
    change(setNextMinor);
    await apply();
    api.history.length = 0;
    change((spec) => Object.assign(spec, { kubernetes: '1.34' }));
    expect([(await apply()).errors[0].message, api.history]).toEqual([
      expect.stringContaining('a already has v1.35'),
      [],
    ]);
  });

  test('does not start while a node is not Ready, or a manifest uses a removed API version', async () => {
    const { apply, change, api, folder } = await startCluster({
      ...PAIR,
      kubernetes: '1.24',
      timeouts: { step: '1s' },
    });
    writeFileSync(join(folder, 'job.yaml'), 'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n');
    change((spec) => Object.assign(spec, { kubernetes: '1.25', manifests: ['job.yaml'] }));
    expect(listErrorIds(await apply())).toEqual(['removed-api-version']);
    change((spec) => Object.assign(spec, { manifests: [] }));
    api.notReadyNodes.add('w1');
    expect([(await apply()).errors[0].message, listOperations(api)]).toEqual([
      expect.stringContaining('w1 is not Ready'),
      [],
    ]);
  });

  test('of RKE runs rke up, from a fresh clone that fetches the state file from the nodes', async () => {
    const lab = createScriptedCluster({ ...PAIR, distro: 'rke', kubernetes: '1.30' }, () => [
      'fedora',
      { selinux: { mode: 'disabled' }, firewall: 'none', services: [] },
    ]);
    lab.api.createdNodes = { names: ['a', 'w1'] };
    lab.workstation.when(/^rke up/, () => {
      for (const file of ['cluster.rkestate', 'kube_config_cluster.yml'])
        writeFileSync(join(lab.folder, file), `keys in ${file}`);
      return undefined;
    });
    expect((await lab.apply()).errors).toEqual([]);
    const copy = lab.clone();
    writeFileSync(join(copy.folder, 'cluster.rkestate'), 'an old copy');
    copy.change((spec) => Object.assign(spec, { kubernetes: '1.31' }));
    lab.api.createdNodes.version = /v1\.31\.\d+/.exec((await copy.apply({ dryRun: true })).printed)?.[0];
    lab.api.history.length = 0;
    expect((await copy.apply()).errors).toEqual([]);
    expect(lab.api.history.filter((line) => line.includes(': rke ')).join('\n')).toMatch(
      /^local: rke etcd snapshot-save .*\nlocal: rke up/,
    );
    expect(read(copy.folder, 'cluster.rkestate')).toBe('keys in cluster.rkestate');
    expect(Object.values(readAllFiles(copy.folder))).toContain('an old copy');
  });
});

describe('destroy', () => {
  const HARDENED: Spec = { ...PAIR, distro: 'rke2', config: { profile: 'cis' } };

  test('from a fresh clone restores the earlier files and settings, workers first', async () => {
    const lab = createScriptedCluster(HARDENED);
    lab.host('a').files.set('/etc/rancher/rke2/config.yaml', 'mine: true\n');
    lab.host('a').state.add('sysctl kernel.panic 3').add('groupadd etcd');
    const before = lab
      .world()
      .hosts.slice(1)
      .map(([state, files]) => [state, files]);
    expect((await lab.apply()).errors).toEqual([]);
    const copy = lab.clone();
    const { errors, printed } = await copy.apply({ command: 'destroy' });
    expect([errors, printed]).toEqual([[], expect.stringContaining('permanently deletes:')]);
    expect(
      lab
        .world()
        .hosts.slice(1)
        .map(([state, files]) => [state, files]),
    ).toEqual(before);
    expect(lab.api.history.filter((line) => line.includes('sh uninstall')).map((line) => line.split(':')[0])).toEqual([
      'admin@w1',
      'admin@a',
    ]);
    expect(existsSync(join(copy.folder, '.kubeusher/cluster.json'))).toBe(false);
  });

  test('uses the role and the data directory that a node was set up with', async () => {
    const { apply, change, host } = await startCluster({ ...PAIR, config: { 'data-dir': '/srv/k3s' } });
    change((spec) => Object.assign(spec, { config: { 'data-dir': '/home' } }));
    change(({ nodes = [] }) => Object.assign(nodes[1], { role: 'control-plane' }));
    expect((await apply({ command: 'destroy' })).errors).toEqual([]);
    expect(host('w1').changes.join('\n')).toMatch(/K3S_DATA_DIR=\/srv\/k3s sh uninstall k3s-agent-uninstall/);
  });

  test('removes only its own entry from the kubeconfig, and apply then creates a new cluster', async () => {
    const { apply, workstation } = createScriptedCluster(PAIR);
    workstation.files.set(USER_KUBECONFIG, buildTestKubeconfig('production'));
    await apply();
    await apply({ command: 'destroy' });
    expect(parse(workstation.files.get(USER_KUBECONFIG) ?? '')).toEqual(parse(buildTestKubeconfig('production')));
    expect((await apply({ command: 'destroy' })).printed).toContain('nothing to destroy');
    expect((await apply()).states.proof).toBe('done');
  });

  test("leaves another folder's cluster alone, and needs confirmation", async () => {
    const { apply, api, folder } = await startCluster(PAIR);
    await expect(apply({ command: 'destroy', yes: false })).rejects.toThrow('no terminal');
    rmSync(join(folder, '.kubeusher/cluster.json'));
    expect([listErrorIds(await apply({ command: 'destroy' })), api.history]).toEqual([['other-cluster'], []]);
  });

  test('that has not finished blocks apply', async () => {
    const { apply, host } = await startCluster(PAIR);
    host('a').when(/^sh uninstall/, { exitCode: 1 });
    expect([listErrorIds(await apply({ command: 'destroy' })), listErrorIds(await apply())]).toEqual([
      ['step-failed'],
      ['half-destroyed'],
    ]);
  });
});

describe.for<[string, ApplyOnOptions['command'], () => Promise<Lab>]>([
  [
    'a first apply',
    'apply',
    async () =>
      createScriptedCluster({ ...PAIR, distro: 'rke2', config: { profile: 'cis' } }, (name) => [
        name === 'a' ? 'debian-13' : 'rocky-9',
      ]),
  ],
  ['an upgrade', 'apply', () => startCluster(PAIR).then((lab) => [lab, lab.change(setNextMinor)][0] as Lab)],
  ['destroy', 'destroy', () => startCluster({ ...PAIR, distro: 'rke2', config: { profile: 'cis' } })],
])('%s', ([, command, prepare]) => {
  test.for(['interrupted', 'disconnected from every host'])(
    '%s at any call and then rerun, ends in the same state as an uninterrupted run',
    { timeout: 600_000 },
    async (how) => {
      const clean = await prepare();
      let calls = 0;
      clean.api.beforeCall = async () => void calls++;
      expect((await clean.apply({ command })).errors).toEqual([]);
      for (let interruptAt = 1; interruptAt <= calls; interruptAt++) {
        const [lab, controller] = [await prepare(), new AbortController()];
        let count = 0;
        lab.api.beforeCall = async () => {
          if (++count !== interruptAt) return;
          if (how === 'interrupted') controller.abort();
          else for (const host of lab.hosts) host.isGone = true;
        };
        await lab
          .apply({ command, signal: controller.signal })
          .catch((error) => expect(error).toBeInstanceOf(InterruptedError));
        for (const host of lab.hosts) host.isGone = false;
        Object.assign(lab.api, { lockAge: 100, beforeCall: async () => {} });
        expect([interruptAt, (await lab.apply({ command })).errors]).toEqual([interruptAt, []]);
        expect([interruptAt, lab.world()]).toEqual([interruptAt, clean.world()]);
      }
    },
  );
});

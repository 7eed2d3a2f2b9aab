import { describe, expect, test } from 'vitest';
import { formatFactsFile } from '../../src/host/facts/facts-file.ts';
import { InputError } from '../../src/model/errors.ts';
import type { Facts } from '../../src/model/facts.ts';
import type { ProbeHost } from '../../src/questions/prober.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { BACKSPACE, DELETE, ENTER, ESC, openWizard, RIGHT, TAB, UP } from '../support/screens.tsx';

const LAPTOP = buildHostFacts('ubuntu-24.04', { hostname: 'laptop' });
const REFUSED = new InputError('unreachable-host', 'Cannot reach b over ssh: Connection refused.', 'Start sshd.');

let servers = 0;
const server = (hostname: string, os = 'debian-13', patch: Patch<Facts> = {}) =>
  buildHostFacts(os, { hostname, network: { address: `192.0.2.${(servers++ % 250) + 1}` }, ...patch });

/** A fake probe. Any host that is not listed responds as a Debian server of that name. */
const fakeProbe =
  (hosts: Record<string, Facts | Error> = {}): ProbeHost =>
  async (host) => {
    const result = hosts[host] ?? server(host);
    if (result instanceof Error) throw result;
    return result;
  };

async function openOn(start: string[], probe: ProbeHost, flags = {}) {
  const wizard = await openWizard(LAPTOP, flags, { probeHost: probe });
  await wizard.choose(...start);
  await wizard.sees('Which machines?');
  const add = async (hosts: string) => {
    await wizard.press(hosts, ENTER);
    await expect.poll(wizard.frame).not.toMatch(/probing|being probed/);
  };
  const finish = async () => (await wizard.pressEnterUntil()).spec;
  return { ...wizard, add, finish };
}

const CUSTOM = ['custom', 'Other machines'];

test('each host is probed as it is added, while the screen still accepts input, and gets its own row', async () => {
  let answer = (_: Facts) => {};
  const others = fakeProbe({ 'root@b': server('db.example.com', 'rocky-9', { arch: 'arm64', memoryMiB: 512 }) });
  const slow = new Promise<Facts>((resolve) => {
    answer = resolve;
  });
  const probe: ProbeHost = (host, options) => (host === 'slow' ? slow : others(host, options));
  const { frame, press, sees } = await openOn(['k3s-ha'], probe);
  await press('slow, root@b', ENTER);
  await sees(/… slow +control plane +probing slow…\n +! db +control plane +rocky 9\S* +arm64 +SELinux +0.5 GB/);
  expect(frame()).toContain('! db: k3s needs about');
  await press(ENTER);
  expect(frame()).toContain('Still probing slow.');
  await press('local', ENTER, 'nex');
  answer(server('Web_1', 'ubuntu-24.04'));
  await sees(/✔ web-1 +control plane +ubuntu 24.04 +amd64 +AppArmor +15.6 GB[\s\S]*✔ laptop[\s\S]*Add: nex█/);
});

test.each([
  ['k3s', /1\.\d+.*k3s/],
  ['RKE2', /rke2r/],
  ['kubeadm', /Distribution +kubeadm/],
  ['RKE ', /rancher/],
])('three servers become a highly available %s, and apply is offered', async (label, release) => {
  const { frame, press, choose, add, seen } = await openOn(CUSTOM, async (host) => server(host.slice('admin@'.length)));
  await add('admin@a admin@b admin@c');
  await press(ENTER);
  await choose(label);
  while (!frame().includes('stable address')) await press(ENTER);
  expect(frame()).toMatch(/With none, kubectl and new nodes reach the\s+cluster\s+only\s+while\s+a\s+is\s+up/);
  await press('https://k8s:6443', ENTER);
  expect(frame()).toContain('without a scheme or a port');
  await press('\x15', 'K8s.example.com', ENTER, ENTER, ENTER);
  expect(frame()).toMatch(release);
  await press(ENTER);
  expect(frame()).not.toContain('✖');
  await choose('Apply  ');
  expect(seen.result).toMatchObject({ ending: 'apply', spec: { api: { endpoint: 'k8s.example.com' } } });
  expect(seen.result?.spec.nodes).toEqual(
    ['a', 'b', 'c'].map((name) => ({ name, role: 'control-plane', host: `admin@${name}` })),
  );
});

test.each(['k3s-ha', 'rke-selinux'])('Enter alone finishes %s, with files only', async (preset) => {
  const { finish } = await openOn([preset], fakeProbe());
  const { nodes, api } = await finish();
  expect([nodes?.[0]?.name, nodes?.some(({ host }) => host), api]).toEqual(['control-plane-1', false, undefined]);
});

describe('the facts of every host affect', () => {
  test('the version', async () => {
    const probe = fakeProbe({ c: server('c', 'rocky-8', { cgroups: { version: 1 } }) });
    const { frame, press, choose, add } = await openOn(CUSTOM, probe);
    await add('a b c');
    await press(ENTER);
    await choose('k3s');
    expect(frame()).toMatch(/› 1\.34 +★/);
  });

  test('the distribution, even if a preset had chosen one that cannot work', async () => {
    const probe = fakeProbe({ power: server('power', 'debian-13', { arch: 'ppc64le' }) });
    const { frame, press, add } = await openOn(['k3s-ha'], probe);
    await add('a power');
    await press(ENTER, ENTER);
    expect(frame()).toMatch(/k3s +✖ power: .* not built for ppc64le[\s\S]*› kubeadm +★/);
  });

  test('the review, what is prevented, and the files', async () => {
    const { frame, press, add } = await openOn(['k3s-ha'], fakeProbe({ b: server('b', 'rocky-9') }));
    await add('a b c');
    await press(ENTER, ENTER, ENTER, '\x1b[F');
    expect(frame()).toMatch(/b +control plane, b, rocky 9\S*, amd64, SELinux/);
    await press(RIGHT);
    expect(frame()).not.toContain('security modules are not known');
    await press(RIGHT);
    expect(frame()).toMatch(/facts\/a\.json,\s+facts\/b\.json,\s+facts\/c\.json/);
  });
});

describe('an unreachable host', () => {
  async function openWithRefusedHost() {
    const hosts: Record<string, Error> = { b: REFUSED };
    const wizard = await openOn(CUSTOM, fakeProbe(hosts));
    await wizard.add('a b');
    expect(wizard.frame()).toMatch(/✖ b +worker +Connection refused[\s\S]*Start sshd\./);
    await wizard.press(ENTER);
    return { ...wizard, hosts };
  }

  test('is offered for editing first, and Enter alone still reaches the end', async () => {
    const { frame, finish } = await openWithRefusedHost();
    expect(frame()).toMatch(/› Edit the host.*\n +Probe again/);
    expect((await finish()).nodes?.[1]).toEqual({ name: 'b', role: 'worker', host: 'b' });
  });

  test('can be tried again', async () => {
    const { choose, sees, hosts } = await openWithRefusedHost();
    delete hosts.b;
    await choose('Probe again');
    await sees(/✔ b +worker +debian 13/);
  });

  test('is tried again with the others that failed', async () => {
    const hosts: Record<string, Error> = { a: REFUSED, b: REFUSED };
    const { add, press, choose, sees } = await openOn(CUSTOM, (host, options) => fakeProbe(hosts)(host, options));
    await add('a b');
    await press(ENTER);
    for (const host of ['a', 'b']) delete hosts[host];
    await choose('Probe again');
    await sees(/✔ a .*\n +✔ b /);
  });

  test('can be corrected', async () => {
    const { choose, press, sees, frame } = await openWithRefusedHost();
    await choose('Edit the host');
    await press('a', ENTER);
    expect(frame()).toContain('a is already a node');
    await press('2', ENTER);
    await sees(/✔ a2 +worker/);
  });

  test('can be removed', async () => {
    const { choose, finish } = await openWithRefusedHost();
    await choose('Remove');
    expect((await finish()).nodes).toEqual([{ name: 'a', role: 'control-plane', host: 'a' }]);
  });

  test('can be kept with an assumed OS, and then apply is not offered', async () => {
    const { choose, press, frame, finish } = await openWithRefusedHost();
    await choose('Keep it', 'Ubuntu 22.04');
    expect(frame()).toMatch(/✔ a .*debian 13.*\n +- b +worker +not reached: files only, assuming ubuntu-22.04/);
    while (!frame().includes('What now?')) await press(ENTER);
    expect(frame()).toMatch(/Apply +✖ Cannot log in to b yet/);
    expect((await finish()).nodes?.[1]).toEqual({ name: 'b', role: 'worker', host: 'b', os: 'ubuntu-22.04' });
  });
});

describe('an unknown key', () => {
  function behindJumpHost() {
    const asked: string[] = [];
    const probe: ProbeHost = async (host, { accepted }) => {
      asked.push(...accepted);
      const unknown = ['jump', host].find((name) => !accepted.includes(`SHA256:of-${name}`));
      return unknown ? { host: unknown, keyType: 'ED25519', fingerprint: `SHA256:of-${unknown}` } : server(host);
    };
    return { look: probe, asked };
  }

  test("is shown and confirmed; a jump host's only once", async () => {
    const { press, choose, sees, add, frame } = await openOn(CUSTOM, behindJumpHost().look);
    await add('a b');
    await press(ENTER);
    expect(frame()).toMatch(/does not know jump yet. Its ED25519 key is\n +SHA256:of-jump/);
    await choose('Trust');
    await sees(/\? a .*\n +\? b /);
    await press(ENTER);
    expect(frame()).toContain('SHA256:of-a');
    await choose('Trust');
    expect(frame()).toContain('SHA256:of-b');
    await choose('Trust');
    await sees(/✔ a .*\n +✔ b /);
  });

  test('is never trusted by Enter alone, which still reaches the end', async () => {
    const { look: probe, asked } = behindJumpHost();
    const { add, finish } = await openOn(['k3s-ha'], probe);
    await add('a b c');
    expect([(await finish()).nodes?.length, asked]).toEqual([3, []]);
  });
});

test.each([
  ['-oProxyCommand=x', '-oProxyCommand=x is not a host'],
  ['ssh admin@a', 'ssh is not a host'],
  ['admin@a:2222', 'write ssh://admin@a:2222'],
  ['a b a', 'a is already a node'],
  ['n[1-3] n2', 'n2 is already a node'],
  ['n[7-5]', 'Write [5-7]'],
  ['n[1-999999999]', 'at most 500 hosts'],
  ['local LOCAL', 'LOCAL is already a node'],
])('%s is refused, and nothing is probed', async (text, message) => {
  const probed: string[] = [];
  const { press, frame } = await openOn(CUSTOM, async (host) => server(String(probed.push(host))));
  await press(text, ENTER);
  expect([frame(), probed]).toEqual([expect.stringContaining(message), []]);
});

test.each([
  ['node[5-7]', ['node5', 'node6', 'node7']],
  ['admin@192.0.2.[9-10], db', ['admin@192.0.2.9', 'admin@192.0.2.10', 'db']],
  ['n[08-10].example.com', ['n08.example.com', 'n09.example.com', 'n10.example.com']],
  ['r[1-2]n[1-2]', ['r1n1', 'r1n2', 'r2n1', 'r2n2']],
  ['ssh://[2001:db8::1]:22', ['ssh://[2001:db8::1]:22']],
])('%s is expanded', async (text, hosts) => {
  const { add, finish } = await openOn(CUSTOM, fakeProbe());
  await add(text);
  expect((await finish()).nodes?.map(({ host }) => host)).toEqual(hosts);
});

test.each([DELETE, BACKSPACE])(
  '%j removes the selected row, and never one while the field has the cursor',
  async (key) => {
    const { app, add, press, finish } = await openOn(CUSTOM, fakeProbe());
    await add('a b c d');
    app.stdin.write(key);
    await press(UP, UP, key, TAB);
    expect((await finish()).nodes?.map(({ name }) => name)).toEqual(['a', 'b', 'd']);
  },
);

test('a warning or a failure that several nodes share is shown once', async () => {
  const small = (host: string) => server(host, 'debian-13', { memoryMiB: 512 });
  const refuse = (host: string) =>
    new InputError('unreachable-host', `Cannot reach ${host} over ssh: ${host} is down.`, 'Start it.');
  const probe = fakeProbe({ a: small('a'), b: small('b'), c: small('c'), x1: refuse('x1'), x2: refuse('x2') });
  const { add, frame } = await openOn(['k3s-ha'], probe);
  await add('a b c x[1-2]');
  expect(frame().match(/^[!✖] .*/gm)).toEqual([
    '✖ Cannot reach x1 over ssh: x1 is down. Start it. The same goes for x2.',
    expect.stringContaining('! a, b and c: k3s needs about'),
  ]);
});

test('names are valid and unique, whatever the hostnames are', async () => {
  const hostnames = {
    '192.0.2.1': 'ubuntu',
    'u@db.one': 'ubuntu',
    'ssh://db.two:22': 'localhost',
    '2001:db8::1': '',
    e: '101',
  };
  const probe = fakeProbe(
    Object.fromEntries(
      Object.entries(hostnames).map(([host, name]) => [host, server(host, 'debian-13', { hostname: name })]),
    ),
  );
  const { add, finish } = await openOn(['k3s-ha'], probe);
  await add(Object.keys(hostnames).join(' '));
  expect((await finish()).nodes?.map(({ name, role }) => `${name} ${role}`)).toEqual([
    'node-192-0-2-1 control-plane',
    'db control-plane',
    'db-2 control-plane',
    'node-2001-db8-1 worker',
    'node-101 worker',
  ]);
});

test('a role, a name and an address can be changed, and the other nodes stay as they are', async () => {
  const { add, press, choose, frame, finish } = await openOn(CUSTOM, fakeProbe());
  await add('a b c d');
  await press(UP, UP, ENTER);
  await choose('Make it a worker');
  await press(TAB);
  expect(frame()).toContain('2 control planes survive no more failures than 1');
  await press(UP, ENTER);
  await choose('Rename');
  await press('a', ENTER);
  expect(frame()).toContain('Another node has that name');
  await press('ux', ENTER, ENTER);
  await choose('Set its address');
  await press('10.0.0.4', ENTER);
  await add('e');
  expect(
    (await finish()).nodes?.map(({ name, role, address }) => [name, role, address ?? []].flat().join(' ')),
  ).toEqual(['a control-plane', 'b control-plane', 'c worker', 'aux worker 10.0.0.4', 'e worker']);
});

test('the wizard does not continue without a control plane', async () => {
  const { add, press, choose, frame } = await openOn(CUSTOM, fakeProbe());
  await add('a');
  await press(UP, ENTER);
  await choose('Make it a worker');
  await press(TAB, ENTER);
  expect(frame()).toContain('Make at least one node a control plane.');
});

test('Esc keeps the hosts, also for another preset, and does not probe them again', async () => {
  const probed: string[] = [];
  const { add, press, choose, frame } = await openOn(['k3s-ha'], (host, options) => {
    probed.push(host);
    return fakeProbe()(host, options);
  });
  await add('a b local');
  await press(ENTER, ESC);
  expect(frame()).toMatch(/✔ a .*\n +✔ b .*\n +✔ laptop/);
  await press(ESC);
  await choose(...CUSTOM);
  expect([frame(), probed]).toEqual([expect.stringMatching(/3 control planes[\s\S]*✔ laptop/), ['a', 'b']]);
});

test('a node whose removal is cancelled from the review keeps its name and its facts', async () => {
  const { add, press, choose, pressEnterUntil, finish } = await openOn(['k3s-ha'], fakeProbe({ c: server('gamma') }));
  await add('a b c');
  await pressEnterUntil('[Answers]');
  await choose('Nodes');
  await press(UP, DELETE, ESC);
  expect((await finish()).nodes?.map(({ name }) => name)).toEqual(['a', 'b', 'gamma']);
});

test('a cluster that starts on this machine is asked for its other nodes after their number', async () => {
  const { choose, press, sees } = await openWizard(LAPTOP, {}, { probeHost: fakeProbe() });
  await choose('custom', 'This machine', 'k3s');
  await press(ENTER, ENTER, ENTER, ENTER);
  await choose('1 control plane, 1 worker');
  await press('w', ENTER);
  await sees(/✔ control-plane-1 +control plane +ubuntu.*\n +✔ w +worker +debian/);
  await press(ESC);
  await choose('1 control plane, 2 workers');
  await sees(/✔ w +worker.*\n +- worker-2 +worker +no host yet/);
});

test('saved nodes are probed again, and keep their names, order and settings', async () => {
  const nodes = [
    { name: 'zed', role: 'worker', host: 'z', config: { 'node-label': ['disk=ssd'] } },
    { name: 'boss', role: 'control-plane', host: 'a', address: '10.0.0.1' },
    { name: 'away', role: 'worker', host: 'b' },
    { name: 'later', role: 'worker' },
  ];
  const output = makeTempDir({
    'kubeusher.yaml': JSON.stringify({ distro: 'k3s', nodes }),
    'facts/zed.json': formatFactsFile(server('z', 'debian-12')),
    'facts/away.json': formatFactsFile(server('b', 'rocky-9')),
  });
  const { add, sees, press, choose, finish } = await openOn(['Review the answers'], fakeProbe({ b: REFUSED }), {
    output,
  });
  await sees(/✔ zed +worker +debian 13.*\n +✔ boss.*\n +✖ away/);
  await add('l new');
  await press(ENTER);
  await choose('Keep it');
  await sees('files only, from its stored facts');
  expect((await finish()).nodes).toEqual([
    ...nodes.slice(0, 3),
    { name: 'later', role: 'worker', host: 'l' },
    { name: 'new', role: 'worker', host: 'new' },
  ]);
});

test('twenty nodes scroll within the screen, and problems that are scrolled out of view are mentioned', async () => {
  const hosts = Array.from({ length: 20 }, (_, index) => `n${index + 1}`);
  const { app, add, press, frame } = await openOn(CUSTOM, fakeProbe({ n2: REFUSED }));
  await add(hosts.join(' '));
  expect(frame()).toMatch(/3 control planes, 17 workers[\s\S]*✔ n20[\s\S]*↑ \d+ more, 1 with problems/);
  await press('\x1b[H');
  expect(frame()).toMatch(/› ✔ n1 .*\n +✖ n2 [\s\S]*Add:/);
  expect(Math.max(...app.frames.map((text) => text.split('\n').length))).toBeLessThan(24);
});

test('k3s-homelab asks only for the machines and the addresses, and refuses one that is taken', async () => {
  const hosts = ['a', 'b', 'c', 'd', 'pi'].map((name, index) => [
    name,
    server(name, 'debian-13', {
      arch: name === 'pi' ? 'arm64' : 'amd64',
      network: { address: `192.0.2.${index + 1}` },
    }),
  ]);
  const { frame, press, add, choose, seen } = await openOn(['k3s-homelab'], fakeProbe(Object.fromEntries(hosts)));
  await add('a b c d pi');
  await press(ENTER, '192.0.2.2', ENTER);
  expect(frame()).toMatch(/Which address should the API have[\s\S]*overlaps the address 192\.0\.2\.2 of b/);
  await press('0', ENTER, '192.0.2.16/29', ENTER);
  expect(frame()).toContain('overlaps api.vip');
  await press('\x15', '192.0.2.32/28', ENTER, ENTER);
  await choose('Apply  ');
  expect(seen.result.spec).toMatchObject({
    api: { vip: '192.0.2.20' },
    addons: { metallb: { addresses: ['192.0.2.32/28'] }, longhorn: {} },
  });
});

test('a free address for the API is given to kube-vip', async () => {
  const { frame, press, choose, add, finish } = await openOn(CUSTOM, fakeProbe());
  await add('a b c');
  while (!frame().includes('stable address')) await press(ENTER);
  await press('192.0.2.254', ENTER);
  await choose('Nothing yet');
  expect((await finish()).api).toEqual({ vip: '192.0.2.254' });
});

test('Enter alone finishes k3s-homelab, with files only and its example addresses', async () => {
  const { finish } = await openOn(['k3s-homelab'], fakeProbe());
  expect(await finish()).toMatchObject({
    api: { vip: '192.0.2.100' },
    addons: { metallb: { addresses: [expect.any(String)] } },
  });
});

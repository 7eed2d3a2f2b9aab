import { describe, expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { listUnexplainedFacts } from '../../src/host/facts/facts-file.ts';
import type { Host } from '../../src/host/host.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import { InputError } from '../../src/model/errors.ts';
import { useSshd } from '../lab/sshd.ts';
import { EVENTUALLY } from './fixtures.ts';
import { expectEnded, runShellText, testBatchContract, testHostContract } from './host-contract.ts';

const sshd = useSshd();
const connectAs = (destination: string): Host => createSshHost(destination, { env: sshd().env });
const root = (): Host => connectAs('node1');
const guest = (): Host => connectAs('lab-guest@node1');
const admin = (): Host => connectAs('lab-admin@node1');

/** Creates a user whose login shell is this script, which gets `-c COMMAND` as its arguments. */
async function createUserWithShell(name: string, script: string): Promise<Host> {
  await root().write(`/opt/lab/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  await runShellText(root(), `useradd --create-home --password '*' --shell /opt/lab/${name} ${name}`);
  return connectAs(`${name}@node1`);
}

/** Creates a user with these commands first on PATH. */
async function createUserWithCommands(name: string, scripts: Record<string, string>): Promise<Host> {
  for (const [program, body] of Object.entries(scripts)) {
    await root().write(`/opt/lab/${name}-bin/${program}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return createUserWithShell(name, `PATH=/opt/lab/${name}-bin:$PATH exec /bin/sh "$@"`);
}

describe('as an ordinary user', () => testHostContract(guest, () => runShellText(guest(), 'mktemp -d')));

describe.for([
  ['dash', '/bin/dash', 'ln -s /bin/dash sh'],
  ['bash', '/bin/bash', 'ln -s /bin/bash sh'],
  ['busybox', '/bin/busybox', '/bin/busybox --install -s .'],
] as const)('with %s as sh', ([name, program, install]) => {
  let host: Host | undefined;
  test.beforeEach(async ({ skip }) => {
    if (host !== undefined) return;
    skip((await root().run({ argv: ['test', '-x', program] })).exitCode !== 0, `${name} is not installed`);
    await runShellText(root(), `mkdir -p /opt/lab/batch-${name}-bin && cd /opt/lab/batch-${name}-bin && ${install}`);
    host = await createUserWithCommands(`batch-${name}`, {});
  });
  testBatchContract(() => host as Host);
});

test('a batch that cannot run has no results, except that its first command reports the cause', async () => {
  const commands = [{ command: { argv: ['true'], root: true } }, { command: { argv: ['true'], root: true } }];
  const lost = connectAs('ssh://node1:2223');
  expect(await lost.runBatch?.(commands)).toEqual([undefined, undefined]);
  expect(await lost.runBatch?.(commands, { isFirstAlone: true })).toMatchObject([{ isLost: true }, undefined]);
  const [refused, next] = (await guest().runBatch?.(commands, { isFirstAlone: true })) ?? [];
  expect([refused?.exitCode === 0, refused?.stderr, next]).toEqual([false, expect.stringContaining('sudo'), undefined]);
});

describe('through sudo', () => {
  test.beforeEach(async ({ skip }) => skip((await root().read('/etc/sudoers')) === null, 'sudo is not installed'));
  testHostContract(admin, () => runShellText(admin(), 'mktemp -d'), true);
  testBatchContract(admin, true);

  test("reports that sudo needs a password, and never mistakes root's file for a missing one", async () => {
    await runShellText(root(), 'mkdir -m 700 /tmp/private && echo secret >/tmp/private/file');
    await expect(guest().read('/tmp/private/file')).rejects.toThrow('Permission denied');
    await expect(guest().read('/tmp/private/file', { root: true })).rejects.toThrow('password is required');
    expect(await admin().read('/tmp/private/file', { root: true })).toBe('secret\n');
  });
});

test('input does not appear in any process list', async () => {
  const { stdout } = await root().run(
    { argv: ['sh', '-c', 'cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ'] },
    { input: 'join-token-1234'.repeat(10_000) },
  );
  expect(stdout).toContain('sshd');
  expect(stdout).not.toContain('join-token');
});

test('detect reads the other machine without root, in one login', async () => {
  await root().write('/etc/os-release', '\uFEFFID="rocky"\r\nVERSION_ID="9.4"\r\n', { mode: 0o644 });
  await root().write('/etc/selinux/config', 'SELINUX=enforcing\n', { mode: 0o600 });
  await runShellText(
    root(),
    'ip address add 192.0.2.10/24 dev lo; ip route add 192.0.2.0/24 dev lo; ip route add default via 192.0.2.1 dev lo',
  );
  const before = sshd().logins();
  const facts = await detect(guest());
  await expect.poll(() => sshd().logins(), EVENTUALLY).toBe(before + 1);
  expect(facts).toMatchObject({
    hostname: 'lab-node',
    os: { id: 'rocky', versionId: '9.4' },
    user: { name: 'lab-guest', root: false },
    selinux: { configured: null },
    network: { address: '192.0.2.10', listening: [{ port: 2222, protocol: 'tcp', address: '127.0.0.1' }] },
  });
  expect(facts.unknown['selinux.configured']).toContain('permission denied');
  expect(listUnexplainedFacts(facts)).toEqual([]);
});

test('a login shell that prints messages and does not support quoting still works', async () => {
  const host = await createUserWithShell(
    'chatty',
    'echo Welcome; printf "no line break"; printf warning >&2; [ "$2" = "exec sh" ] && exec sh',
  );
  expect(await host.run({ argv: ['echo', "it's"] })).toEqual({ exitCode: 0, stdout: "it's\n", stderr: '' });
  expect((await detect(host)).user.name).toBe('chatty');
});

test.for([
  ['bash', '/bin/bash', 'ln -s /bin/bash sh'],
  ['busybox', '/bin/busybox', '/bin/busybox --install -s .'],
] as const)('%s as sh gives the same facts', async ([name, program, install], { skip }) => {
  skip((await root().run({ argv: ['test', '-x', program] })).exitCode !== 0, `${name} is not installed`);
  await runShellText(root(), `mkdir /opt/lab/with-${name}-bin && cd /opt/lab/with-${name}-bin && ${install}`);
  const host = await createUserWithCommands(`with-${name}`, {});
  const { user, diskFreeMiB } = await detect(host);
  expect(await detect(host)).toEqual({ ...(await detect(guest())), user, diskFreeMiB });
  await host.write(`/tmp/by-${name}`, 'text', { mode: 0o600 });
  expect([await host.read(`/tmp/by-${name}`), await host.read('/tmp/missing')]).toEqual(['text', null]);
});

test('a probe that hangs leaves null, and no process behind', async () => {
  const host = await createUserWithCommands('patient', { docker: 'echo $$ >"$HOME/pid"; exec sleep 600' });
  const facts = await detect(host);
  expect(facts).toMatchObject({ hostname: 'lab-node', engines: null });
  expect(facts.unknown.engines).toContain('No answer');
  await expectEnded(host, await runShellText(host, 'cat "$HOME/pid"'));
});

test('a host that is slow at everything gets the time that it needs', async () => {
  // Each file takes 1.5 s and a command takes twice that, which exceeds the time limit for a fast host.
  const host = await createUserWithCommands('slow', {
    od: 'sleep 1.5; exec /usr/bin/od "$@"',
    iptables: 'echo "iptables v1.8.9 (nf_tables)"',
  });
  const facts = await detect(host);
  expect(facts).toMatchObject({ hostname: 'lab-node', iptables: { version: '1.8.9' } });
  expect(Object.values(facts.unknown).filter((reason) => reason.includes('No answer'))).toEqual([]);
});

test('systemd is asked what is active', async () => {
  await runShellText(root(), 'mkdir -p /run/systemd/system');
  const systemctl =
    'shift; for unit; do case $unit in firewalld|fapolicyd) echo active;; *) echo inactive;; esac; done';
  const facts = await detect(await createUserWithCommands('asker', { systemctl }));
  expect(facts).toMatchObject({ init: 'systemd', firewall: 'firewalld', services: ['fapolicyd'] });
  const broken = await detect(
    await createUserWithCommands('no-bus', { systemctl: 'echo Failed to connect to bus >&2; exit 1' }),
  );
  expect(broken).toMatchObject({ firewall: null, services: null });
  expect(broken.unknown.firewall).toContain('Failed to connect to bus');
});

test.for([
  ['ssh://node1:2223', /Connection refused/, /sshd listens/],
  ['nobody-here@node1', /Permission denied/, /ssh-copy-id nobody-here@node1/],
  ['stranger', /Host key verification failed/, /`ssh stranger` once/],
] as const)("%s gives one error with ssh's cause", async ([destination, message, fix]) => {
  const error = await detect(connectAs(destination)).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error).toMatchObject({ message: expect.stringMatching(message), fix: expect.stringMatching(fix) });
  await expect(connectAs(destination).read('/etc/hostname')).rejects.toThrow('Cannot read');
});

test('a destination is never parsed as an ssh option', async () => {
  await expect(detect(connectAs('-V'))).rejects.not.toThrow('OpenSSH_');
});

test('a login that runs nothing is a failure, whatever its exit code', async () => {
  const host = await createUserWithShell('turned-away', 'echo Please log in as another user.');
  expect((await host.run({ argv: ['true'] })).exitCode).toBe(255);
  await expect(detect(host)).rejects.toThrow('Please log in as another user');
});

import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connectRemoteNode } from '../../src/engine/connected-node.ts';
import { detect } from '../../src/host/facts/detect.ts';
import { Fleet } from '../../src/host/transport/fleet.ts';
import { uploadFile } from '../../src/host/transport/shell-files.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import { useSshd } from '../lab/sshd.ts';
import { makeTempDir } from '../support/folders.ts';
import { EVENTUALLY } from './fixtures.ts';
import { runShellText, testBatchContract, testHostContract } from './host-contract.ts';

const PASSWORD = `it's "$(a)" \\n %s pass`;

const sshd = useSshd();
const root = () => createSshHost('node1', { env: sshd().env });
const fleets: Fleet[] = [];
afterEach(async () => void (await Promise.all(fleets.splice(0).map((fleet) => fleet.close()))));

function connect(destination: string, password?: string) {
  const fleet = new Fleet(sshd().env);
  fleets.push(fleet);
  const host = fleet.host(destination);
  host.setSudoPassword(password);
  return host;
}

test('facts and all commands share one login', async () => {
  const before = sshd().logins();
  const host = connect('lab-guest@node1');
  const [facts, ...users] = await Promise.all([
    detect(host),
    runShellText(host, 'id -un'),
    runShellText(host, 'id -un'),
  ]);
  expect([facts.user.name, ...users]).toEqual(Array(3).fill('lab-guest'));
  await expect.poll(() => sshd().logins(), EVENTUALLY).toBe(before + 1);
});

test('the node record and another read share the round trip of the probes', async () => {
  const host = connect('lab-guest@node1');
  const run = vi.spyOn(host, 'run');
  const runBatch = vi.spyOn(host, 'runBatch');
  const command = { argv: ['sh', '-c', 'echo "it\'s $(id -un)"'] };
  const { facts, connected } = await connectRemoteNode(host, detect, command, new AbortController().signal);
  expect([facts.user.name, (await connected.host.run(command)).stdout]).toEqual(['lab-guest', "it's lab-guest\n"]);
  expect([run.mock.calls, runBatch.mock.calls]).toEqual([[], []]);
});

test('a lost connection is distinguished from exit code 255, and the next command logs in again', async () => {
  const host = connect('lab-guest@node1');
  expect(await host.run({ argv: ['sh', '-c', 'printf why >&2; exit 255'] })).toEqual({
    exitCode: 255,
    stdout: '',
    stderr: 'why',
  });
  const killConnection =
    'pid=$$; until grep -q sshd /proc/$pid/comm; do pid=$(cut -d" " -f4 /proc/$pid/stat); done; kill -KILL $pid; sleep 9';
  expect((await host.run({ argv: ['sh', '-c', killConnection] })).isLost).toBe(true);
  expect(await runShellText(host, 'echo back')).toBe('back');
});

test('an unknown key is shown, accepted only by its own fingerprint, and then known', async () => {
  const host = connect('stranger');
  const key = await host.login();
  const realFingerprint = await runShellText(root(), 'ssh-keygen -lf /run/host_key');
  expect(key).toMatchObject({ keyType: 'ED25519', fingerprint: realFingerprint.split(' ')[1] });
  expect(await host.login({ accepted: ['SHA256:another'] })).toEqual(key);
  expect((await host.run({ argv: ['true'] })).isLost).toBe(true);
  expect(await host.login({ accepted: [key?.fingerprint ?? ''] })).toBeUndefined();
  expect(await connect('stranger').login()).toBeUndefined();
});

test("the user's ssh config is read as ssh reads it", async () => {
  const keyFile = expect.stringMatching(/\/client$/);
  expect(await connect('kim@node1').readSettings()).toEqual({
    hostname: '127.0.0.1',
    user: 'kim',
    port: '2222',
    keyFile,
  });
});

test('a refused login names its cause', async () => {
  await expect(connect('nobody-here@node1').login()).rejects.toThrow('Permission denied');
});

describe('with a password for sudo', () => {
  const connectWithPassword = () => connect('asker@node1', PASSWORD);
  test.beforeEach(async ({ skip }) => {
    skip((await root().read('/etc/sudoers')) === null, 'sudo is not installed');
    const rules =
      "printf 'Defaults:asker timestamp_timeout=0, logfile=/tmp/sudo.log\\nasker ALL=(ALL) ALL\\n' >/etc/sudoers.d/asker";
    const argv = ['sh', '-c', `id asker || { useradd --create-home asker && chpasswd && ${rules}; }`];
    await root().run({ argv }, { input: `asker:${PASSWORD}\n` });
  });

  testHostContract(connectWithPassword, () => runShellText(connectWithPassword(), 'mktemp -d'), true);
  testBatchContract(connectWithPassword, true);

  test.for(['asker', 'lab-admin'])('the password reaches no command, process list or log of %s', async (user) => {
    const argv = ['sh', '-c', 'id -u; cat - /proc/[0-9]*/cmdline /proc/[0-9]*/environ /tmp/sudo.log'];
    const { stdout } = await connect(`${user}@node1`, PASSWORD).run({ argv, root: true }, { input: 'given\n' });
    expect(stdout).toMatch(/^0\ngiven\n/);
    expect(stdout).not.toContain('%s pass');
  });

  test('a large binary file arrives intact', async () => {
    const [file, bytes] = [join(makeTempDir({}), 'image.tar'), randomBytes(3_000_000)];
    writeFileSync(file, bytes);
    await uploadFile(connectWithPassword(), file, '/var/lib/uploads/image.tar', 0o600);
    expect(await runShellText(root(), 'sha256sum </var/lib/uploads/image.tar')).toContain(
      createHash('sha256').update(bytes).digest('hex'),
    );
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startHosts } from '../lab/hosts.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { requireTmux, startInTerminal } from '../support/terminal.ts';

const ROCKY = 'PRETTY_NAME="Rocky Linux 9.4"\nID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.4"\n';

useComponent('tmux', requireTmux);
const lab = useComponent('the hosts', () =>
  startHosts({
    jump: true,
    hosts: [
      { name: 'a', hostname: 'alpha' },
      { name: 'b', user: 'lab-odd', osRelease: ROCKY },
      { name: 'new', hostKey: 'unknown' },
      { name: 'newer', hostKey: 'unknown' },
      { name: 'forged', hostKey: 'changed' },
      'silent',
      'mute',
    ],
  }),
);

const wizard = (cwd: string, args: string[]) =>
  startInTerminal(cwd, args, lab().workstation.env, lab().workstation.enter(cwd));
const knownHosts = () => readFileSync(join(lab().workstation.home, '.ssh/known_hosts'), 'utf8');
const getPublicKey = (name: string) => lab().host(name).publicKey;
const sshProcesses = async () =>
  (await lab().workstation.run(['ps', '-C', 'ssh', '-o', 'stat=,args='])).stdout.match(/^[^Z].*/gm) ?? [];

async function readFingerprint(name: string) {
  const { stdout } = await lab().workstation.run(['ssh-keygen', '-lf', '-'], { input: getPublicKey(name) });
  return stdout.split(' ')[1] ?? 'no fingerprint';
}

test('three servers behind a jump host produce files that generate reproduces', async () => {
  const cwd = makeTempDir();
  const terminal = await wizard(cwd, ['--preset', 'k3s-ha']);
  await terminal.sees('Review the answers');
  await terminal.press('Enter').sees('Which machines?');
  await terminal
    .press('a b new', 'Enter')
    .sees(/alpha +control plane +debian 12.*\n.* b +control plane +rocky 9.4.*\n +\? new/);
  await terminal.press('Enter').sees(await readFingerprint('new'));
  expect([knownHosts().includes(getPublicKey('new')), lab().host('new').logins()]).toEqual([false, 0]);
  await terminal.press('Up', 'Enter').sees(/new +control plane +debian 12/);
  expect(knownHosts()).toContain(getPublicKey('new'));
  await terminal.press('Enter').sees('stable address');
  await terminal.press('192.0.2.100', 'Enter').sees('What answers at 192.0.2.100?');
  await terminal.press('Enter').sees('[Answers]');
  await terminal.press('Enter').sees('What now?');
  await terminal.press('Enter').sees('terminal restored\nexit code 0');
  expect([lab().host('new').logins(), await sshProcesses()]).toEqual([1, []]);

  const written = readAllFiles(join(cwd, 'k3s-ha'));
  expect(JSON.parse(written['facts/b.json'] ?? '')).toMatchObject({ hostname: 'b', os: { id: 'rocky' } });
  expect(written['nodes/alpha/config.yaml']).toMatch(/tls-san:\s+- "?192\.0\.2\.100/);
  const line = /without the wizard:\n(.*)/.exec(await terminal.screen('-J'))?.[1] ?? '';
  expect(line).toContain('generate -f k3s-ha/kubeusher.yaml');
  const again = await lab().workstation.run(['sh', '-c', line.replace(/^ *node/, process.execPath)], { cwd });
  expect([again.stdout, readAllFiles(join(cwd, 'k3s-ha'))]).toEqual([expect.stringContaining('up to date'), written]);

  const second = await wizard(join(cwd, 'k3s-ha'), []);
  await second.sees('saved answers');
  await second.press('Enter').sees(/alpha .*debian.*\n.* b .*rocky.*\n.* new .*debian/);
  await second.press('Enter').sees('[Answers]');
  await second.press('Enter', 'Enter').sees('exit code 0');
  expect([lab().host('new').logins(), readAllFiles(join(cwd, 'k3s-ha'))]).toEqual([2, written]);
});

test('a changed key cannot be accepted, and Ctrl-C in the middle of a login leaves no ssh behind', async () => {
  const cwd = makeTempDir();
  const before = knownHosts();
  await lab().host('silent').block('22/tcp');
  const terminal = await wizard(cwd, ['--preset', 'k3s-ha']);
  await terminal.sees('Review the answers');
  await terminal.press('Enter').sees('Which machines?');
  await terminal.press('a forged', 'Enter').sees(/alpha .*debian.*\n +✖ forged .*has changed/);
  await terminal.press('Enter').sees(/Someone\s+may\s+be\s+intercepting[\s\S]*Edit the host/);
  expect(await terminal.screen()).not.toContain('Trust');
  await terminal.press('Escape').sees('Which machines?');
  await terminal.press('silent', 'Enter').sees('probing silent');
  await expect.poll(sshProcesses).toContainEqual(expect.stringContaining('-- silent exec sh'));
  await terminal.press('C-c').sees('terminal restored\nexit code 130');
  await expect.poll(sshProcesses).toEqual([]);
  expect([readAllFiles(cwd), knownHosts(), lab().host('forged').logins()]).toEqual([{}, before, 0]);
});

test('Ctrl-C ends --plain while it waits for a host', async () => {
  await lab().host('mute').block('22/tcp');
  const terminal = await wizard(makeTempDir(), ['--plain', '--preset', 'k3s-ha']);
  await terminal.sees('Review the answers');
  await terminal.press('Enter').sees('❯ Add hosts');
  await terminal.press('Enter').sees('Which hosts?');
  await terminal.press('mute', 'Enter').sees('Probing mute');
  await expect.poll(sshProcesses).toContainEqual(expect.stringContaining('-- mute exec sh'));
  await terminal.press('C-c').sees('terminal restored\nexit code 130');
  await expect.poll(sshProcesses).toEqual([]);
});

test('--plain probes, confirms a key and keeps an unreachable host', async () => {
  const cwd = makeTempDir();
  const terminal = await wizard(cwd, ['--plain', '--preset', 'k3s-ha']);
  await terminal.sees('Review the answers');
  await terminal.press('Enter').sees('❯ Add hosts');
  await terminal.press('Enter').sees('Which hosts?');
  await terminal.press('a newer 203.0.113.9', 'Enter').sees('❯ Keep it');
  expect(await terminal.screen()).toContain(await readFingerprint('newer'));
  await terminal.press('Up', 'Enter').sees(/Network\s+is\s+unreachable[\s\S]*❯ Edit the host/);
  await terminal.press('Down', 'Down', 'Down').sees('❯ Keep it');
  await terminal.press('Enter').sees('❯ Unknown');
  await terminal.press('Down', 'Enter').sees(/newer +control plane +debian 12[\s\S]*❯ Continue/);
  await terminal.press('Enter').sees('stable address');
  await terminal.press('Enter').sees('What now?');
  await terminal.press('Enter').sees('exit code 0');
  expect(read(cwd, 'k3s-ha/kubeusher.yaml')).toContain(
    '{ name: node-203-0-113-9, role: control-plane, host: 203.0.113.9, os: ubuntu-22.04 }',
  );
});

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { SUDO_PASSWORD } from '../lab/hosts.ts';
import { createLabUser, nodes, parseNodeRows, useHosts } from '../lab/hosts-user.ts';
import { readCallHistory, readChangedFiles, watchProcesses } from '../lab/hosts-watch.ts';
import { read, readAllFiles } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';

describe('reaching real hosts', () => {
  useComponent('tmux', requireTmux);
  const lab = useHosts({
    hosts: [
      { name: 'careful', user: 'lab-careful' },
      { name: 'new', user: 'lab-careful', hostKey: 'unknown' },
      { name: 'changed', hostKey: 'changed' },
      { name: 'guest', user: 'lab-guest' },
      'a',
      'b',
    ],
  });
  const createUser = (first: string, ...workers: string[]) =>
    createLabUser(lab(), { distro: 'k3s', nodes: [...nodes('control-plane', first), ...nodes('worker', ...workers)] });
  const readKnownHosts = () => read(join(lab().workstation.home, '.ssh/known_hosts'));

  it.each([
    ['a changed host key', 'changed', /has changed/i],
    ['an unknown host key, without a terminal', 'new', /SHA256:/],
    ['a sudo password, without a terminal', 'careful', /password/],
    ['a user without sudo', 'guest', /sudo/],
  ])('changes no host, given %s', async (_, name, cause) => {
    const state = async () => [
      readKnownHosts(),
      await readChangedFiles(lab().host('a')),
      await readChangedFiles(lab().host(name)),
    ];
    const before = await state();
    const { exitCode, all } = await createUser('a', name).start('apply', '--yes');
    expect(all).toMatch(cause);
    expect(exitCode).not.toBe(0);
    expect(await state()).toEqual(before);
  });

  it('starts no node while a port is blocked between two of them', async () => {
    const unblock = await lab().host('a').block('8472/udp');
    expect(await createUser('a', 'b').fails('apply', '--yes').finally(unblock)).toContain('8472/udp');
    expect(await readCallHistory(lab(), /^(server|agent): starting/)).toEqual([]);
  });

  it('shows an unknown host key, asks once for the sudo password, and never leaks the password', async () => {
    const user = createUser('careful', 'new');
    const { publicKey } = lab().host('new');
    const [, fingerprint] = (
      await lab().workstation.run(['ssh-keygen', '-lf', '-'], { input: publicKey })
    ).stdout.split(' ');
    const terminal = await user.inTerminal('apply', '--yes', '--no-wait');
    await terminal.sees('Trust it from now on?');
    expect(await terminal.screen('-J')).toContain(fingerprint);
    expect(readKnownHosts()).not.toContain(publicKey);
    await terminal.press('y', 'Enter').sees(/password/i);
    await terminal.press('mistyped', 'Enter').sees(/refused that password[\s\S]*sudo password/);
    // Three failed attempts would lock the account on some systems.
    expect((await lab().host('careful').run('cat /lab/log/sudo')).match(/\d+ incorrect/g)).toEqual(['1 incorrect']);
    const { processes } = await watchProcesses(lab(), () =>
      terminal
        .press('-l', SUDO_PASSWORD)
        .press('Enter')
        .sees(/exit code/),
    );
    const screen = await terminal.screen('-J', '-S', '-');
    expect(screen).toContain('terminal restored\nexit code 0');
    expect(readKnownHosts()).toContain(publicKey);
    expect(parseNodeRows(await user.kubectl('get', 'nodes'))).toHaveLength(2);

    const texts = [screen, processes, ...Object.values(readAllFiles(user.home))];
    for (const name of ['careful', 'new'])
      texts.push(await lab().host(name).run('find /lab/log/sudo /var/lib/kubeusher /tmp /home -type f -exec cat {} +'));
    expect(processes).toContain('sudo');
    expect(texts.filter((text) => text.includes('"pass" $word'))).toEqual([]);
  });
});

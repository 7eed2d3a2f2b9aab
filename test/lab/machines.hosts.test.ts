import { describe, expect, it } from 'vitest';
import { useComponent } from './component.ts';
import { SUDO_PASSWORD, startHosts } from './hosts.ts';

describe('the lab hosts', () => {
  const lab = useComponent('the hosts', () =>
    startHosts({ jump: true, hosts: ['a', { name: 'b', user: 'lab-careful' }, { name: 'c', user: 'lab-odd' }] }),
  );
  const ssh = (host: string, command: string, input?: string) =>
    lab().workstation.run(['ssh', '-o', 'ConnectTimeout=20', host, command], { input });
  const canReach = async (from: string, to: string) =>
    !(
      await lab()
        .host(from)
        .attempt(`timeout 2 bash -c ': </dev/tcp/${lab().host(to).address}/22'`)
    ).failed;

  it('are reached only through the jump host, as each kind of user', async () => {
    expect((await ssh('a', 'sudo -n hostname')).stdout).toBe('a');
    expect((await ssh('b', 'sudo -n true')).stderr).toContain('a password is required');
    expect((await ssh('b', 'sudo -S id -u', `${SUDO_PASSWORD}\n`)).stdout).toBe('0');
    expect((await ssh('c', 'echo $shell')).stdout).toMatch(/no end of line.*tcsh$/);
    expect(['a', 'b', 'jump'].map((name) => lab().host(name).logins())).toEqual([1, 2, 4]);
    expect((await ssh(lab().host('a').address, 'true')).stderr).toContain('Network is unreachable');
  });

  it('have kernel settings that are plain files, which only the stand-ins change and a reboot resets unless persisted', async () => {
    const a = lab().host('a');
    expect(await a.run('stat -fc %T /proc/sys /sys; readlink /usr/sbin/sysctl')).toMatch(/^tmpfs\ntmpfs\n\/lab\//);
    expect((await a.attempt('echo 1 >/proc/sys/vm/panic_on_oom')).stderr).toContain('Read-only');
    await a.run('sysctl -w vm.overcommit_memory=1 && echo kernel.panic = 10 >/etc/sysctl.d/kept.conf');
    const readSysctls = async () =>
      (await a.run('sysctl -n vm.overcommit_memory kernel.panic kernel.random.boot_id')).split('\n');
    const before = await readSysctls();
    await a.reboot();
    const after = await readSysctls();
    expect([...before.slice(0, 2), ...after.slice(0, 2)]).toEqual(['1', '0', '0', '10']);
    expect(after[2]).not.toBe(before[2]);
  });

  it('can have a port blocked, and be unplugged and plugged in again', async () => {
    const unblock = await lab().host('b').block('22/tcp', lab().host('a').address);
    expect([await canReach('a', 'b'), await canReach('c', 'b')]).toEqual([false, true]);
    await unblock();
    await lab().host('b').unplug();
    expect(await canReach('a', 'b')).toBe(false);
    await lab().host('b').plugIn();
    await expect.poll(() => canReach('a', 'b')).toBe(true);
  });

  it('can have a connection reset, and be replaced', async () => {
    const session = ssh('a', 'touch /tmp/in; sleep 100');
    await lab().host('a').run('until [ -e /tmp/in ]; do sleep 0.1; done');
    await lab().host('a').cut();
    expect((await session).exitCode).toBe(255);
    const before = await lab().host('a').run('cat /etc/machine-id');
    await lab().replace('a');
    const after = await ssh('a', 'cat /etc/machine-id');
    expect(after.stdout).toMatch(/^[0-9a-f]{32}$/);
    expect(after.stdout).not.toBe(before.trim());
  });
});

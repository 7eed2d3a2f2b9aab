import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnoseAuditLog } from './audit-log.ts';
import { CGROUP_V1, KERNEL_ARGS, POLL_OPTIONS, useGuest } from './guest.ts';
import { IMAGE } from './image.ts';
import { createGuestUser, NODE } from './user.ts';

const PROFILE = 'cri-containerd.apparmor.d';
const CTR = 'ctr --namespace k8s.io';

/** Like the profile of an old containerd, this one has no signal rule. */
const OLD_PROFILE = `profile ${PROFILE} flags=(attach_disconnected,mediate_deleted) {
  network, capability, file, umount, deny mount,
}`;
/** This unit stands in for k3s, whose containerd loads its own profile unless one of that name is loaded. */
const SERVICE = `[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=sh -c 'grep -q "^${PROFILE} " /sys/kernel/security/apparmor/profiles || apparmor_parser /srv/old-profile'
[Install]
WantedBy=multi-user.target
`;

// The k3s release from the bug report needs cgroup v1.
describe('AppArmor and nginx', () => {
  const guest = useGuest(`${KERNEL_ARGS.apparmor} ${CGROUP_V1}`, async ({ run }) => {
    await run(`${CTR} images import -`, readFileSync(join(IMAGE, 'tools.tar')));
    await run('cat >/srv/old-profile; apparmor_parser /srv/old-profile', OLD_PROFILE);
  });
  let execs = 0;
  const execInContainer = (name: string, script: string) =>
    guest().run(`${CTR} tasks exec --exec-id e${execs++} ${name} sh -c '${script}' 2>&1 || true`);
  const start = async (name: string) => {
    const confined = `--apparmor-profile ${PROFILE} --cap-add CAP_SYS_ADMIN --log-uri file:///tmp/${name}.log`;
    await guest().run(`${CTR} run --detach ${confined} lab.test/tools:1 ${name} nginx`);
    await expect.poll(() => guest().run(`cat /tmp/${name}.log`), POLL_OPTIONS).toContain('start worker process');
  };
  const readTaskState = (name: string) => guest().run(`${CTR} tasks list | awk '$1 == "${name}" { print $3 }'`);
  const expectFixed = async (name: string) => {
    expect(await execInContainer(name, 'nginx -s reload; echo exit $?')).toMatch(/exit 0$/);
    await expect.poll(() => guest().run(`cat /tmp/${name}.log`), POLL_OPTIONS).toContain('reconfiguring');
    expect(await execInContainer(name, 'cat /proc/1/attr/current')).toBe(`${PROFILE} (enforce)`);
    // The container has CAP_SYS_ADMIN, so only the profile can deny the mount.
    expect(await execInContainer(name, 'mount -t tmpfs none /tmp')).toMatch(/permission denied/i);
    await guest().run(`${CTR} tasks kill --signal TERM ${name}`);
    await expect.poll(() => readTaskState(name), POLL_OPTIONS).toBe('STOPPED');
  };

  test('without signal rules nginx cannot reload or be stopped, and doctor says why', async () => {
    await start('before');
    expect(await execInContainer('before', 'nginx -s reload')).toMatch(/kill\(1, 1\) failed \(13: Permission denied\)/);
    expect((await guest().attempt(`${CTR} tasks kill --signal TERM before`)).all).toMatch(/permission denied/i);
    expect(await readTaskState('before')).toBe('RUNNING');
    expect(await diagnoseAuditLog(guest(), 'nginx')).toEqual(['apparmor-signal-denied']);
  });

  test("after apply's host step the same container reloads, is still confined, and stops", async () => {
    // Debian 13's kernel has no memory controller on cgroup v1.
    const skip = ['memory-cgroup-missing', 'cgroup-controller-missing'];
    const user = createGuestUser(guest(), { distro: 'k3s', kubernetes: 'v1.19.5+k3s1', nodes: [NODE], skip });
    const { findings } = await user.kubeusher(1, ['apply', '--yes']);
    // apply fails at the download, because the guest has no network.
    expect(findings.find(({ id }) => id === 'step-failed')?.message).toContain('Install k3s');
    await expectFixed('before');
  });

  test('the fix survives a reboot, also where apparmor.service does not load profiles', async () => {
    await guest().run('cat >/etc/systemd/system/k3s.service; systemctl enable k3s; systemctl mask apparmor', SERVICE);
    await guest().reboot();
    await start('after');
    await expectFixed('after');
  });
});

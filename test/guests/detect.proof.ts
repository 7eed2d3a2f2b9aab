import { describe, expect, test } from 'vitest';
import { CGROUP_V1, KERNEL_ARGS, useGuest } from './guest.ts';
import { createGuestUser } from './user.ts';

/** Asks the system's own tools, which where possible read different sources than `detect` does. */
const READ_SETTINGS = `getenforce | tr A-Z a-z; aa-enabled >/dev/null && echo true || echo false; stat -fc %T /sys/fs/cgroup`;

/** Facts about what the guest does not have. */
const ABSENT = /^(os\.variant|sysctls\.net\.bridge\..*|tools\..*)$/;

describe.each([
  ['SELinux enforcing', KERNEL_ARGS.enforcing, 'enforcing', false, 2],
  ['SELinux permissive', KERNEL_ARGS.permissive, 'permissive', false, 2],
  ['AppArmor', KERNEL_ARGS.apparmor, 'disabled', true, 2],
  ['neither module', KERNEL_ARGS.neither, 'disabled', false, 2],
  ['AppArmor on cgroup v1', `${KERNEL_ARGS.apparmor} ${CGROUP_V1}`, 'disabled', true, 1],
])('detect under %s', (_, kernel, mode, enabled, version) => {
  const guest = useGuest(kernel);

  test('the guest has booted with these settings, although its SELinux config always says enforcing', async () => {
    expect((await guest().run(READ_SETTINGS)).split('\n')).toEqual([
      mode,
      `${enabled}`,
      version === 2 ? 'cgroup2fs' : 'tmpfs',
    ]);
    expect(await guest().run('grep ^SELINUX= /etc/selinux/config')).toBe('SELINUX=enforcing');
  });

  test.each(['root', 'plain'])('reports the right facts as %s', async (name) => {
    const { json } = await createGuestUser(guest()).kubeusher(0, ['detect', '--host', `${name}@node1`]);
    expect(json).toMatchObject({
      os: { id: 'debian', versionId: '13', family: 'debian', immutable: false },
      selinux: { mode, configured: 'enforcing' },
      apparmor: { enabled, parser: true },
      cgroups: { version },
      init: 'systemd',
      seccomp: true,
      firewall: 'none',
      cpus: 2,
      swapMiB: 0,
      network: { address: '10.0.2.15' },
    });
    expect(Object.keys(json.unknown).filter((key) => !ABSENT.test(key))).toEqual(
      name === 'root' ? [] : ['identity.productUuid'],
    );
  });
});

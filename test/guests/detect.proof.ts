import { describe, expect, test } from 'vitest';
import { BOOTS, CGROUP_V1, useGuest } from './guest.ts';
import { userOf } from './user.ts';

/** Asks the system's own tools, which where possible read different sources than `detect` does. */
const READ_SETTINGS = `getenforce | tr A-Z a-z; aa-enabled >/dev/null && echo true || echo false; stat -fc %T /sys/fs/cgroup`;

/** Facts about what the guest does not have. */
const ABSENT = /^(os\.variant|sysctls\.net\.bridge\..*|tools\..*)$/;

describe.each([
  ['SELinux enforcing', BOOTS.enforcing, 'enforcing', false, 2],
  ['SELinux permissive', BOOTS.permissive, 'permissive', false, 2],
  ['AppArmor', BOOTS.apparmor, 'disabled', true, 2],
  ['neither module', BOOTS.neither, 'disabled', false, 2],
  ['AppArmor on cgroup v1', `${BOOTS.apparmor} ${CGROUP_V1}`, 'disabled', true, 1],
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
    const { json } = await userOf(guest()).kubeusher(0, ['detect', '--host', `${name}@node1`]);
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

import { describe, expect, test } from 'vitest';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, type TestSpec } from '../support/plans.ts';
import { APT, SELINUX_ON, useFreshHost } from './on-host.ts';

const freshHost = useFreshHost();
const k3s: TestSpec = { distro: 'k3s' };
const kubeadm = () => buildValidPlan({ distro: 'kubeadm' }, buildHostFacts('debian-13'));

describe('kernel settings', () => {
  test('survive a reboot, also beside a file that switches forwarding off, and get their old values back', async () => {
    const host = await freshHost();
    await host.write('/etc/sysctl.d/99-sysctl.conf', 'net.ipv4.ip_forward = 0\n');
    await host.roundTrip(kubeadm(), ['br_netfilter', 'sysctl-bridge', 'sysctl-forward'], async () => {
      await host.reboot();
      expect(await host.run('sysctl -n net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables')).toBe('1\n1\n');
    });
  });

  test('a module and a value that the host already had are kept', async () => {
    const host = await freshHost();
    await host.run('modprobe br_netfilter && sysctl -w net.ipv4.ip_forward=1');
    await host.roundTrip(kubeadm(), ['br_netfilter', 'sysctl-forward'], async () => {});
  });

  test.each(['true', 'groupadd -r -g 777 etcd'])(
    "CIS's user and settings are added and reverted, after `%s`",
    async (setUp) => {
      const host = await freshHost();
      await host.run(`touch /etc/subuid /etc/subgid /etc/gshadow; ${setUp}`);
      const plan = buildValidPlan({ distro: 'rke2', podSecurity: 'restricted', config: { profile: 'cis' } });
      await host.roundTrip(plan, ['sysctl-cis', 'etcd-user'], async () =>
        expect(await host.run('id -gn etcd; sysctl -n kernel.panic')).toBe('etcd\n10\n'),
      );
    },
  );
});

describe('swap', () => {
  test('stays off after a reboot, and comes back without undoing later edits of fstab', async () => {
    const host = await freshHost([], { swap: true });
    await host.fake(
      'swapon',
      'case $* in -a) exec /usr/sbin/swapon -a ;; /swapfile) echo "$1 file 1048572 0 -2" >>$KERNEL/proc/swaps ;; *) unknown ;; esac',
    );
    await host.run("printf '#/old none swap sw\\n/dev/vdb /swap ext4 defaults\\n' >>/etc/fstab");
    const fstab = await host.run('cat /etc/fstab');
    await host.apply(kubeadm(), 'swap');
    expect(await host.run('cat /etc/fstab')).toBe(fstab.replace('/swapfile', '#kubeusher: /swapfile'));
    await host.reboot();
    expect(await host.apply(kubeadm(), 'swap')).toEqual([]);
    await host.run('echo "# mine" >>/etc/fstab');
    await host.undo();
    expect(await host.run('cat /etc/fstab')).toBe(`${fstab}# mine\n`);
    expect(await host.run('cat /proc/swaps')).toContain('/swapfile');
  });

  test('units and generators that would bring it back are stopped, and nothing is done without them', async () => {
    const host = await freshHost();
    expect(await host.apply(kubeadm(), 'swap')).toEqual([]);
    for (const unit of ['dphys-swapfile.service', 'var-swap.swap']) {
      await host.write(`/etc/systemd/system/${unit}`, '[Service]\nExecStart=/bin/sleep 1000\n');
      await host.run(`systemctl enable ${unit}`);
    }
    await host.write('/run/systemd/generator/swap.target.wants/dev-zram0.swap', '');
    await host.roundTrip(kubeadm(), ['swap'], async () =>
      expect(await host.called(/systemctl (disable|mask)/)).toEqual([
        'systemctl disable var-swap.swap',
        'systemctl disable dphys-swapfile.service',
        'systemctl mask swap.target',
      ]),
    );
  });
});

describe('the firewall', () => {
  const FIREWALLD = ['firewall-cmd', 'firewall-offline-cmd'];
  const plan = (firewall: 'ufw' | 'firewalld', ...workers: number[]) => {
    const nodes = [11, ...workers].map((last, index) => ({
      name: `n${last}`,
      role: index === 0 ? ('control-plane' as const) : ('worker' as const),
      address: `192.0.2.${last}`,
    }));
    return buildValidPlan(
      { ...k3s, ingress: 'none', nodes },
      buildHostFacts('debian-13', { firewall, network: { address: null } }),
    );
  };

  test("firewalld gets its rules in the interface's zone, and keeps the user's saved and running ones", async () => {
    const host = await freshHost(FIREWALLD);
    await host.run(
      'echo internal >/lab/zone; cd /srv/rules; echo internal port=6443/tcp >saved; echo trusted source=10.42.0.0/16 >running',
    );
    await host.roundTrip(plan('firewalld', 12), ['firewall'], async () => {
      const fromPeer = (port: number, protocol: string) =>
        `internal rich-rule=rule family="ipv4" source address="192.0.2.12" port port="${port}" protocol="${protocol}" accept`;
      const rules = [
        'internal port=6443/tcp',
        fromPeer(10250, 'tcp'),
        fromPeer(8472, 'udp'),
        'trusted source=10.42.0.0/16',
        'trusted source=10.43.0.0/16',
        '',
      ];
      for (const set of ['saved', 'running']) expect(await host.run(`sort /srv/rules/${set}`)).toBe(rules.join('\n'));
    });
  });

  test('a firewalld that has been stopped since still loses the saved rules', async () => {
    const host = await freshHost(FIREWALLD);
    await host.apply(plan('firewalld'), 'firewall');
    expect(await host.run('cat /srv/rules/saved')).toContain('public port=6443/tcp');
    await host.run('touch /lab/stopped');
    await host.undo();
    expect(await host.run('cat /srv/rules/saved')).toBe('');
  });

  test("ufw forwards the pods' packets, and keeps the user's rules", async () => {
    const host = await freshHost(['ufw']);
    const own = "ufw allow 22/tcp\nufw allow 6443/tcp comment 'mine'\n";
    await host.write('/srv/rules/saved', own);
    await host.roundTrip(plan('ufw', 12), ['firewall'], async () =>
      expect((await host.run('cat /srv/rules/saved')).replace(own, '').trim().split('\n')).toEqual([
        'ufw allow from 192.0.2.12 to any port 10250 proto tcp',
        'ufw allow from 192.0.2.12 to any port 8472 proto udp',
        'ufw allow from 10.42.0.0/16',
        'ufw allow from 10.43.0.0/16',
        'ufw route allow from 10.42.0.0/16',
      ]),
    );
  });

  test("the user's own deny rule is not overwritten", async () => {
    const host = await freshHost(['ufw']);
    await host.write('/srv/rules/saved', 'ufw deny 6443/tcp\n');
    await expect(host.apply(plan('ufw'), 'firewall')).rejects.toThrow(
      "`ufw deny 6443/tcp` stands in the cluster's way",
    );
  });

  test.each(['ufw', 'firewalld'] as const)(
    '%s follows the nodes, and a rule that was deleted is noticed',
    async (firewall) => {
      const host = await freshHost(['ufw', ...FIREWALLD]);
      await host.roundTrip(plan(firewall, 12), ['firewall'], async () => {
        await host.apply(plan(firewall, 13), 'firewall');
        expect((await host.run('cat /srv/rules/saved')).match(/192\.0\.2\.\d+/g)).toEqual(['192.0.2.13', '192.0.2.13']);
        await host.run('sed -i /6443/d /srv/rules/saved');
        expect(await host.apply(plan(firewall, 13), 'firewall')).toEqual(['firewall']);
      });
    },
  );
});

describe('packages', () => {
  const APPARMOR =
    'rm -f /sbin/apparmor_parser; cd /lab/kernel/sys/module; mkdir -p apparmor/parameters; echo Y >apparmor/parameters/enabled';
  const parser = (os = 'debian-13') => buildValidPlan(k3s, buildHostFacts(os, { apparmor: { parser: false } }));

  test.each([
    [APT, 'debian-13', 'apparmor'],
    [['zypper', 'rpm'], 'sles-15', 'apparmor-parser'],
  ])('the AppArmor parser is installed and removed with %j', async (managers, os, name) => {
    const host = await freshHost(managers);
    expect(await host.apply(parser(os), 'install-apparmor-parser.sh')).toEqual([]);
    await host.run(APPARMOR);
    await host.roundTrip(parser(os), ['install-apparmor-parser.sh'], async () =>
      expect(await host.run('ls /srv/packages')).toBe(`${name}\n`),
    );
  });

  test('a package whose install was interrupted is still removed, and one that another package needs stays', async () => {
    const host = await freshHost(APT);
    await host.run(`${APPARMOR}; touch /lab/cut`);
    await expect(host.apply(parser(), 'install-apparmor-parser.sh')).rejects.toThrow('Terminated');
    await host.apply(parser(), 'install-apparmor-parser.sh');
    await host.undo();
    expect(await host.run('ls /srv/packages')).toBe('');
    await host.apply(parser(), 'install-apparmor-parser.sh');
    await host.run('touch /srv/needed/apparmor');
    await host.undo();
    expect(await host.run('ls /srv/packages')).toBe('apparmor\n');
  });

  const SELINUX_HOSTS = [
    ['rocky-9', 'ID=rocky\nVERSION_ID="9.4"', 'dnf', 'yum.repos.d', 'centos/9'],
    ['fedora-42', 'ID=fedora\nVERSION_ID=42', 'dnf', 'yum.repos.d', 'centos/8'],
    ['centos-7', 'ID=centos\nVERSION_ID=7', 'yum', 'yum.repos.d', 'centos/7'],
    ['sles-16', 'ID=sles\nVERSION_ID=16.0', 'zypper', 'zypp/repos.d', 'slemicro'],
    ['fedora-coreos', 'ID=fedora\nVERSION_ID=42', 'rpm-ostree', 'yum.repos.d', 'coreos'],
  ];

  test.each(
    SELINUX_HOSTS.flatMap(([os, ...host]) => [
      [os, ...host],
      ['any OS', ...host],
    ]),
  )(
    'the script for %s installs and removes the SELinux policy on %j with %s',
    async (os, osRelease, manager, folder, build) => {
      const plan = os === 'any OS' ? buildValidPlan(k3s) : buildValidPlan(k3s, buildHostFacts(os));
      const host = await freshHost(['rpm', manager], { osRelease });
      expect(await host.apply(plan, 'install-selinux-policy.sh')).toEqual([]);
      await host.run(
        `${SELINUX_ON}; mkdir -p /usr/share/selinux/packages; ln -s /srv/k3s.pp /usr/share/selinux/packages/`,
      );
      if (manager === 'rpm-ostree') await host.run('touch /run/ostree-booted');
      await host.roundTrip(plan, ['install-selinux-policy.sh'], async () =>
        expect(await host.run(`cat /etc/${folder}/kubeusher-k3s-selinux.repo`)).toContain(
          `baseurl=https://rpm.rancher.io/k3s/stable/common/${build}/noarch`,
        ),
      );
    },
  );

  test('an image-based system reboots for a package, and no other does', () => {
    const rebootOn = (os: string) =>
      buildValidPlan(k3s, buildHostFacts(os)).steps.find(({ id }) => id === 'install-selinux-policy.sh')?.reboot;
    expect([rebootOn('fedora-coreos'), rebootOn('rocky-9')]).toEqual(['if-needed', undefined]);
  });

  test('the extra modules are those of the running kernel', async () => {
    const host = await freshHost(['rpm', 'dnf']);
    await host.fake('modprobe', '[ -e /srv/packages/kernel-modules-extra ]');
    await host.roundTrip(
      buildValidPlan(k3s, buildHostFacts('rocky-9', { missingModules: ['xt_comment'] })),
      ['install-kernel-modules.sh'],
      async () =>
        expect(await host.called(/^dnf/)).toEqual([
          `dnf install --assumeyes kernel-modules-extra-${(await host.run('uname -r')).trim()}`,
        ]),
    );
  });
});

describe('CNI plugins', () => {
  const ARCHIVE =
    'mkdir -p /lab/downloads/amd64; cd /tmp; for name in bridge host-local loopback portmap other; do echo new >$name; done; tar -czf /lab/downloads/amd64/cni-plugins-1.tgz bridge host-local loopback portmap other';
  const CURL = 'while [ "$1" != --output ]; do shift; done; cp /lab/downloads/amd64/cni-plugins-1.tgz "$2"';

  test("come from the artifacts with no download, and the host's own plugins stay", async () => {
    const host = await freshHost();
    await host.run(`${ARCHIVE}; install -D /bin/true /opt/cni/bin/portmap`);
    const plan = buildValidPlan({ ...k3s, cni: 'bridge', artifacts: 'downloads' }, undefined, {
      artifactFiles: ['amd64/cni-plugins-1.tgz'],
    });
    await host.roundTrip(plan, ['install-cni-plugins.sh'], async () =>
      expect(await host.run('cd /opt/cni/bin; grep -lx new *')).toBe('bridge\nhost-local\nloopback\n'),
    );
    expect(await host.called(/^curl/)).toEqual([]);
  });

  test('are taken from a download only with the right checksum', async () => {
    const host = await freshHost();
    await host.run(ARCHIVE);
    await host.fake('curl', CURL);
    const script = buildValidPlan({ distro: 'kind', cni: 'flannel' }).text(`${FIRST_NODE_DIR}/install-cni-plugins.sh`);
    await expect(host.run('sh -s', script)).rejects.toThrow('did NOT match');
    expect((await host.attempt('ls /opt/cni/bin/bridge')).failed).toBe(true);
    const sum = (await host.run('sha256sum /lab/downloads/amd64/*')).slice(0, 64);
    await host.run('sh -s', script.replace(/[0-9a-f]{64}/g, sum));
    expect(await host.run('ls /opt/cni/bin')).toBe('bridge\nhost-local\nloopback\nportmap\n');
  });
});

describe('services and the boot', () => {
  const SERVICE = '[Service]\nExecStart=/bin/sleep 1000\n';

  test('NetworkManager is reloaded with the file, and again without it', async () => {
    const host = await freshHost();
    await host.write('/usr/lib/systemd/system/NetworkManager.service', SERVICE);
    await host.run('systemctl start NetworkManager');
    await host.roundTrip(
      buildValidPlan(k3s, buildHostFacts('rocky-9', { services: ['NetworkManager'] })),
      ['network-manager'],
      async () => {
        expect(await host.run('cat /etc/NetworkManager/conf.d/*')).toContain(
          'unmanaged-devices+=interface-name:flannel*;',
        );
        expect(await host.called(/reload/)).toHaveLength(1);
      },
    );
    expect((await host.called(/reload/)).length).toBeGreaterThan(1);
  });

  test("of nm-cloud-setup's units, only those that were enabled are enabled again", async () => {
    const host = await freshHost();
    for (const kind of ['service', 'timer'])
      await host.write(`/usr/lib/systemd/system/nm-cloud-setup.${kind}`, SERVICE);
    await host.run('systemctl enable nm-cloud-setup.service');
    await host.roundTrip(
      buildValidPlan(k3s, buildHostFacts('rocky-8', { services: ['nm-cloud-setup'] })),
      ['nm-cloud-setup'],
      async () => expect((await host.attempt('systemctl is-enabled nm-cloud-setup.service')).stdout).toBe('disabled\n'),
    );
  });

  test('Docker is enabled and disabled again', async () => {
    const host = await freshHost();
    await host.write('/usr/lib/systemd/system/docker.service', SERVICE);
    await host.roundTrip(
      buildValidPlan({ distro: 'rke' }, buildHostFacts('flatcar')),
      ['enable-docker'],
      async () => {},
    );
  });

  test.each(['\n', '\r\n', ''])("a Raspberry Pi's command line that ends in %j stays one line", async (end) => {
    const host = await freshHost();
    await host.run('echo cpu >/lab/kernel/sys/fs/cgroup/cgroup.controllers');
    await host.write('/boot/cmdline.txt', 'The file has moved to /boot/firmware/cmdline.txt\n');
    await host.write('/boot/firmware/cmdline.txt', `root=/dev/mmcblk0p2 rootwait${end}`);
    const before = await host.state();
    const plan = buildValidPlan(
      k3s,
      buildHostFacts('debian-13', { os: { raspberryPi: true }, cgroups: { controllers: ['cpu'] } }),
    );
    for (const _ of ['first', 'again before the reboot']) await host.apply(plan, 'enable-memory-cgroup.sh');
    expect(await host.run('cat /boot/firmware/cmdline.txt')).toBe(
      `root=/dev/mmcblk0p2 rootwait cgroup_memory=1 cgroup_enable=memory${end}`,
    );
    await host.undo();
    expect(await host.state()).toBe(before);
  });

  test.each([
    ['', 1],
    ['cri-containerd.apparmor.d (enforce)\n', 0],
  ])('with the profiles %j loaded before, the corrected one is unloaded %i times', async (loaded, times) => {
    const host = await freshHost();
    const profiles = '/lab/kernel/sys/kernel/security/apparmor/profiles';
    await host.write(profiles, loaded);
    await host.fake(
      'apparmor_parser',
      `case $1 in --replace) echo 'cri-containerd.apparmor.d (enforce)' ;; esac >${profiles}`,
    );
    await host.roundTrip(
      buildValidPlan({ ...k3s, kubernetes: 'v1.19.5+k3s1' }, buildHostFacts('sles-15.2')),
      ['apparmor-profile'],
      async () => {},
    );
    expect(await host.called(/--remove/)).toHaveLength(times);
  });
});

import { expect, test } from 'vitest';
import { detectFactsFromFiles, type TreeFiles } from './fixtures.ts';

const SYSTEMD: TreeFiles = { 'proc/1/comm': 'systemd\n', 'run/systemd/units/': '' };
const running = (unit: string): TreeFiles => ({ [`run/systemd/units/invocation:${unit}.service`]: { link: '0123' } });
const enabled = (by: string, unit: string): TreeFiles => ({
  [`etc/systemd/system/${by}.wants/${unit}.service`]: { link: '/gone' },
});

test.for<[string, TreeFiles, object]>([
  [
    'permissive SELinux',
    { 'sys/fs/selinux/enforce': '0', 'etc/selinux/config': 'SELINUX=enforcing' },
    { selinux: { mode: 'permissive', configured: 'enforcing' } },
  ],
  [
    'SELinux without a policy',
    { 'sys/fs/selinux/enforce': '0', 'proc/self/attr/current': 'kernel\0' },
    { selinux: { mode: 'disabled' } },
  ],
  [
    'a config and no /sys',
    { 'etc/selinux/config': '# SELINUX=disabled\nSELINUX=Enforcing' },
    { selinux: { mode: null, configured: 'enforcing' }, apparmor: { enabled: null } },
  ],
  ['a mode that cannot be read', { 'sys/fs/selinux/enforce/': '' }, { selinux: { mode: null } }],
  [
    'policy packages',
    {
      'usr/share/selinux/packages/k3s.pp': '',
      'usr/share/selinux/packages/container.pp.bz2': '',
      'usr/share/selinux/packages/other.pp': '',
    },
    { selinux: { policyPackages: ['container-selinux', 'k3s-selinux'] } },
  ],
  [
    'AppArmor without its parser',
    { 'sys/module/apparmor/parameters/enabled': 'Y\n' },
    { apparmor: { enabled: true, parser: false } },
  ],
  [
    'AppArmor built in but off',
    { 'sys/module/apparmor/parameters/enabled': 'N\n', 'usr/sbin/apparmor_parser': '' },
    { apparmor: { enabled: false, parser: true } },
  ],
  ['seccomp', { 'proc/self/status': 'Name:\tcat\nSeccomp:\t0\n' }, { seccomp: true }],
  ['no seccomp', { 'proc/self/status': 'Name:\tcat\n' }, { seccomp: false }],
  [
    'hybrid cgroups with memory off',
    {
      'sys/fs/cgroup/unified/cgroup.controllers': '',
      'proc/cgroups': '#subsys_name h n enabled\ncpu 2 1 1\nmemory 0 1 0\n',
    },
    { cgroups: { version: 1, controllers: ['cpu'] } },
  ],
  [
    'only /proc/cgroups, which cgroup v2 has too',
    { 'proc/cgroups': 'cpu 0 90 1\n' },
    { cgroups: { version: null, controllers: null } },
  ],
  ['swap', { 'proc/meminfo': 'MemTotal: 2097152 kB\nSwapTotal: 1048572 kB\n' }, { memoryMiB: 2048, swapMiB: 1024 }],
  [
    'swap from /proc/swaps',
    { 'proc/swaps': 'Filename Type Size Used Priority\n/a file 1024 0 -2\n/b partition 2048 0 1\n' },
    { swapMiB: 3, memoryMiB: null },
  ],
  [
    'modules',
    { 'proc/modules': 'overlay 1 0 - Live 0x0\nvxlan_x 1 0 - Live 0x0\n', 'proc/net/ip_tables_names': '' },
    { modules: { overlay: true, ip_tables: true, vxlan: false, br_netfilter: false } },
  ],
  [
    'sysctls',
    { 'proc/sys/net/bridge/bridge-nf-call-iptables': '0\n' },
    {
      sysctls: { 'net.bridge.bridge-nf-call-iptables': '0', 'kernel.panic': null },
      modules: { br_netfilter: true, overlay: null },
    },
  ],
  [
    'OpenRC',
    { 'proc/1/comm': 'init\n', 'sbin/openrc-run': '', 'run/openrc/started/nftables': '' },
    { init: 'openrc', firewall: 'nftables', services: [] },
  ],
  [
    'firewalld',
    {
      ...SYSTEMD,
      ...running('firewalld'),
      ...running('NetworkManager'),
      ...enabled('NetworkManager.service', 'nm-cloud-setup'),
    },
    { firewall: 'firewalld', services: ['NetworkManager', 'nm-cloud-setup'] },
  ],
  ['ufw', { 'etc/ufw/ufw.conf': 'ENABLED=yes\n' }, { firewall: 'ufw' }],
  ["ufw's unit alone", { ...SYSTEMD, ...running('ufw'), 'etc/ufw/ufw.conf': 'ENABLED=no\n' }, { firewall: 'none' }],
  ['nftables', { ...SYSTEMD, ...enabled('multi-user.target', 'nftables') }, { firewall: 'nftables' }],
  [
    'programs',
    { 'usr/bin/curl': '', 'opt/bin/k3s': '' },
    {
      tools: { k3s: { installed: true, version: null }, helm: { installed: false } },
      engines: [],
      iptables: { flavour: 'none' },
    },
  ],
  [
    'an engine that cannot be queried',
    { 'usr/bin/docker': '', 'usr/sbin/iptables': '' },
    { engines: null, iptables: { flavour: null } },
  ],
  ['a cluster', { 'etc/systemd/system/k3s.service': '' }, { clusters: [{ distro: 'k3s', name: null }] }],
  [
    'a worker whose data is elsewhere',
    { 'etc/systemd/system/multi-user.target.wants/rke2-agent.service': '' },
    { clusters: [{ distro: 'rke2', name: null }] },
  ],
  ['a config without a cluster', { 'etc/rancher/k3s/config.yaml': '', 'var/lib/': '' }, { clusters: [] }],
  [
    'CNI plugins',
    { 'opt/cni/bin/flannel': '', 'opt/cni/bin/bridge': '', 'opt/cni/bin/LICENSE': '' },
    { cniPlugins: ['bridge', 'flannel'] },
  ],
  [
    'a proxy',
    { 'etc/environment': 'http_proxy="http://me:p@s/s@proxy:3128"\n' },
    { proxy: { http: 'http://proxy:3128', https: '', noProxy: '' } },
  ],
])('reads %s', async ([, files, expected]) => {
  expect(await detectFactsFromFiles(files)).toMatchObject(expected);
});

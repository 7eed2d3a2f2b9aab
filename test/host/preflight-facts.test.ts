import { release } from 'node:os';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { getOptionName, KERNEL_OPTIONS } from '../../src/catalog/kernel-options.ts';
import { ProbeAnswers } from '../../src/host/facts/probe-answers.ts';
import { leftoversTopic } from '../../src/host/facts/topics/leftovers.ts';
import { exists, failed, found, KERNEL_RELEASE, type KernelFileProbe } from '../../src/host/probe.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { runShellProbes } from '../../src/host/transport/shell-probes.ts';
import { createTempTree, detectFactsFromFiles } from './fixtures.ts';

const KERNEL = { 'proc/sys/kernel/osrelease': '6.1.0-9\n' };

const configWithout = (...names: string[]) =>
  KERNEL_OPTIONS.map(getOptionName)
    .map((name, index) => (names.includes(name) ? `# CONFIG_${name} is not set` : `CONFIG_${name}=${'ym'[index % 2]}`))
    .join('\n');

test("the kernel's options come from its own config, compressed or not", async () => {
  const config = configWithout('NET_NS', 'VXLAN');
  for (const files of [{ 'boot/config-6.1.0-9': config }, { 'proc/config.gz': gzipSync(config) }]) {
    expect((await detectFactsFromFiles({ ...KERNEL, ...files })).missingKernelOptions).toEqual(['NET_NS', 'VXLAN']);
  }
});

test('an option counts as present if its successor is set, but not if only a longer name is set', async () => {
  const config = `${configWithout('IP_NF_FILTER', 'BRIDGE')}\nCONFIG_NFT_COMPAT=m\nCONFIG_BRIDGE_EBT_IP=m`;
  expect((await detectFactsFromFiles({ ...KERNEL, 'boot/config-6.1.0-9': config })).missingKernelOptions).toEqual([
    'BRIDGE',
  ]);
});

test.for([{ 'boot/config-5.10.0': configWithout() }, { 'proc/config.gz': 'not gzip' }, { 'boot/config-6.1.0-9': '' }])(
  "another kernel's config, or a damaged one, leaves the options unknown",
  async (files) => expect((await detectFactsFromFiles({ ...KERNEL, ...files })).missingKernelOptions).toBeNull(),
);

test('a shell finds the same file as Node does', async () => {
  const dir = createTempTree({ [`config-${release()}.gz`]: gzipSync('CONFIG_A=y\n'), other: 'CONFIG_B=y\n' });
  const paths = [`${dir}/absent`, `${dir}/config-${KERNEL_RELEASE}.gz`, `${dir}/other`] as const;
  const probe: KernelFileProbe = { kind: 'kernel-file', paths, lines: '^CONFIG_' };
  const host = createLocalHost();
  const reports = [
    await host.readProbes?.([probe]),
    await runShellProbes(host.run, [probe], { unreachable: () => new Error() }),
  ];
  expect(reports.map((report) => report?.answers.get(probe))).toEqual([found('CONFIG_A=y\n'), found('CONFIG_A=y\n')]);
});

test('a module is missing unless it is installed, built in or loaded', async () => {
  const facts = await detectFactsFromFiles({
    ...KERNEL,
    'lib/modules/6.1.0-9/modules.dep':
      'kernel/fs/overlayfs/overlay.ko.xz:\nkernel/net/other.ko.xz: kernel/drivers/net/vxlan.ko.xz\nkernel/net/netfilter/nf_conntrack_ftp.ko:\n',
    'lib/modules/6.1.0-9/modules.builtin': 'kernel/drivers/net/veth.ko\n',
    'proc/modules': 'xt_comment 12288 0 - Live 0x0\n',
  });
  expect(facts.missingModules).toEqual(['br_netfilter', 'nf_conntrack', 'vxlan', 'xt_conntrack']);
});

test("a machine's identity is kept as hashes, and the MAC is that of the default route", async () => {
  const id = '0123456789abcdef0123456789abcdef';
  const detectMachine = (machineId: string, mac: string, bridge: string) =>
    detectFactsFromFiles({
      'etc/machine-id': `${machineId}\n`,
      'sys/class/dmi/id/product_uuid': '00000000-0000-0000-0000-000000000000\n',
      'proc/net/route': 'eth1\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\n',
      'sys/class/net/docker0/address': bridge,
      'sys/class/net/eth1/address': mac,
    });
  const original = await detectMachine(id, '52:54:00:00:00:01', '02:42:00:00:00:01');
  const clone = await detectMachine(id, '52:54:00:00:00:01', '02:42:00:00:00:02');
  const other = await detectMachine('uninitialized', '52:54:00:00:00:02', '02:42:00:00:00:01');
  const hash = expect.stringMatching(/^[0-9a-f]{16}$/);
  expect(original.identity).toEqual({ machineId: hash, productUuid: null, mac: hash });
  expect(clone.identity).toEqual(original.identity);
  expect(other.identity.machineId).toBeNull();
  expect(other.identity.mac).not.toBe(original.identity.mac);
  expect(JSON.stringify(original)).not.toMatch(/0123456789abcdef|52:54/);
});

test('reads name servers, missing binaries and leftovers', async () => {
  const facts = await detectFactsFromFiles({
    'etc/resolv.conf': '# nameserver 10.0.0.9\r\nnameserver 127.0.0.53 # stub\r\n',
    'run/systemd/resolve/resolv.conf': 'nameserver 192.0.2.53\n',
    ...Object.fromEntries(['cp', 'ip', 'iptables', 'mount', 'nsenter'].map((name) => [`usr/bin/${name}`, ''])),
    'etc/kubernetes/manifests/.kubelet-keep': '',
    'etc/kubernetes/pki/ca.crt': '',
    'var/lib/etcd/member/': '',
  });
  expect(facts).toMatchObject({
    dns: { servers: ['127.0.0.53'], upstream: ['192.0.2.53'] },
    missingPrograms: ['conntrack', 'losetup'],
    leftovers: { found: ['/etc/kubernetes/pki/ca.crt', '/var/lib/etcd'], closed: [] },
  });
});

test('a directory that only root can read is not mistaken for an empty one', () => {
  const answers = new Map(
    leftoversTopic.probes.map((probe) => {
      const isPresent = [exists('/var/lib'), exists('/var/lib/etcd')].some(
        (path) => JSON.stringify(path) === JSON.stringify(probe),
      );
      const isUnreadable = probe.kind === 'folder' && probe.path === '/var/lib/etcd';
      return [probe, isPresent ? found() : isUnreadable ? failed('denied') : { state: 'absent' as const }];
    }),
  );
  expect(leftoversTopic.interpret(new ProbeAnswers({ live: true, answers }))).toEqual({
    leftovers: { found: [], closed: ['/var/lib/etcd'] },
  });
});

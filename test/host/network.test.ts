import { expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import type { Host } from '../../src/host/host.ts';
import { found, type Probe, type ProbeAnswer } from '../../src/host/probe.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { createTempTree, detectFactsFromFiles } from './fixtures.ts';

const table = (...rows: string[]): string => `header\n${rows.join('\n')}\n`;
const socket = (local: string, state: string): string => `   0: ${local} 00000000:0000 ${state} 00000000:00000000`;
const route = (device: string, to: string, via: string, mask: string, metric = 0): string =>
  [device, to, via, '0001', 0, 0, metric, mask, 0, 0, 0].join('\t');
const trie = (...addresses: string[]): string =>
  ['127.0.0.1', ...addresses].map((text) => `     |-- ${text}\n        /32 host LOCAL\n`).join('');

const ROUTES = table(
  route('wlan0', '00000000', '0100000A', '00000000', 600),
  route('eth0', '00000000', '010200C0', '00000000', 100),
  route('eth0', '000200C0', '00000000', '00FFFFFF'),
  route('wlan0', '0000000A', '00000000', '0000FFFF'),
);

test('lists each listening port once, in order, without connections', async () => {
  const { network } = await detectFactsFromFiles({
    'proc/net/tcp': table(
      socket('00000000:192B', '0A'),
      socket('0100007F:0050', '0A'),
      socket('0100007F:0050', '0A'),
      socket('0100007F:9C40', '01'),
    ),
    'proc/net/tcp6': table(
      socket('00000000000000000000000001000000:01BB', '0A'),
      socket('0000000000000000FFFF00000100007F:1F90', '0A'),
    ),
    'proc/net/udp6': table(socket(`${'0'.repeat(32)}:2118`, '07')),
  });
  expect(network.listening).toEqual([
    { port: 80, protocol: 'tcp', address: '127.0.0.1' },
    { port: 443, protocol: 'tcp', address: '::1' },
    { port: 6443, protocol: 'tcp', address: '0.0.0.0' },
    { port: 8080, protocol: 'tcp', address: '127.0.0.1' },
    { port: 8472, protocol: 'udp', address: '::' },
  ]);
});

test('takes the address from the default route with the lowest metric', async () => {
  const { network } = await detectFactsFromFiles({
    'proc/net/route': ROUTES,
    'proc/net/fib_trie': trie('10.0.0.7', '192.0.2.10'),
  });
  expect(network.address).toBe('192.0.2.10');
  expect(network.routes?.map(({ cidr, device }) => `${cidr} ${device}`)).toEqual([
    '0.0.0.0/0 eth0',
    '0.0.0.0/0 wlan0',
    '10.0.0.0/16 wlan0',
    '192.0.2.0/24 eth0',
  ]);
});

test('finds a /32 address that has no route', async () => {
  const routes = table(
    route('eth0', '00000000', '01011FAC', '00000000'),
    route('docker0', '000011AC', '00000000', '0000FFFF'),
  );
  const { network } = await detectFactsFromFiles({
    'proc/net/route': routes,
    'proc/net/fib_trie': trie('172.17.0.1', '203.0.113.9'),
  });
  expect(network.address).toBe('203.0.113.9');
});

test('does not choose between two addresses on one network', async () => {
  const facts = await detectFactsFromFiles({
    'proc/net/route': ROUTES,
    'proc/net/fib_trie': trie('192.0.2.10', '192.0.2.5'),
  });
  expect(facts.network.address).toBeNull();
  expect(facts.unknown['network.address']).toContain('192.0.2.10, 192.0.2.5');
});

test('reads the tables of a big-endian machine', async () => {
  const { network } = await detectFactsFromFiles({
    'proc/sys/kernel/arch': 's390x',
    'proc/net/route': table(route('enc0', 'C0000200', '00000000', 'FFFFFF00')),
  });
  expect(network.routes).toEqual([{ cidr: '192.0.2.0/24', device: 'enc0' }]);
});

const MAC_OUTPUTS: Record<string, string> = {
  kernel: '24.5.0',
  machine: 'arm64',
  cpus: '8',
  memoryBytes: String(16 * 1024 ** 3),
  'sysctl -n vm.swapusage': 'total = 2048.00M  used = 1.00M  free = 2047.00M  (encrypted)',
  'netstat -an': table(
    'tcp4       0      0  192.168.1.20.50000     192.0.2.1.443          ESTABLISHED',
    'tcp46      0      0  *.80                   *.*                    LISTEN',
    'tcp4       0      0  127.0.0.1.6443         *.*                    LISTEN',
    'udp4       0      0  *.5353                 *.*',
    'udp4       0      0  *.*                    *.*',
  ),
  'netstat -rn -f inet': table(
    'Destination        Gateway            Flags               Netif Expire',
    'default            192.168.1.1        UGScg                 en0',
    '10.40/14           10.8.0.1           UGSc                utun3',
    '192.168.1          link#11            UCS                   en0      !',
    '192.168.1.1        0:11:22:33:44:55   UHLWIir               en0   1190',
  ),
  ifconfig:
    'lo0: flags=8049\n\tinet 127.0.0.1 netmask 0xff000000\nen0: flags=8863\n\tinet6 fe80::1%en0\n\tinet 192.168.1.20 netmask 0xffffff00\n',
};

function getMacAnswer(probe: Probe): ProbeAnswer | undefined {
  if (probe.kind === 'system') return found(MAC_OUTPUTS[probe.value]);
  const stdout = probe.kind === 'output' ? MAC_OUTPUTS[probe.argv.join(' ')] : undefined;
  return stdout === undefined ? undefined : { state: 'ran', result: { exitCode: 0, stdout, stderr: '' } };
}

test('reads a Mac, and leaves the facts of a Linux kernel unknown', async () => {
  const plist = '<key>ProductVersion</key>\n\t<string>15.5</string>';
  const tree = createTreeHost(
    createTempTree({ 'System/Library/CoreServices/SystemVersion.plist': plist, 'usr/bin/': '' }),
  );
  const readMacProbes: Host['readProbes'] = async (probes) => {
    const files = await tree.readProbes?.(probes);
    const answers = [...(files?.answers ?? [])].map(
      ([probe, answer]) => [probe, getMacAnswer(probe) ?? answer] as const,
    );
    return { live: true, answers: new Map(answers) };
  };
  expect(await detect({ ...tree, readProbes: readMacProbes })).toMatchObject({
    os: { id: 'macos', versionId: '15.5', family: 'macos', container: 'none' },
    arch: 'arm64',
    init: 'launchd',
    selinux: { mode: 'disabled' },
    apparmor: { enabled: false },
    cgroups: { version: null },
    modules: { overlay: null },
    cpus: 8,
    memoryMiB: 16384,
    swapMiB: 2048,
    network: {
      address: '192.168.1.20',
      listening: [
        { port: 80, protocol: 'tcp', address: '::' },
        { port: 5353, protocol: 'udp', address: '0.0.0.0' },
        { port: 6443, protocol: 'tcp', address: '127.0.0.1' },
      ],
      routes: [
        { cidr: '0.0.0.0/0', device: 'en0' },
        { cidr: '10.40.0.0/14', device: 'utun3' },
        { cidr: '192.168.1.0/24', device: 'en0' },
      ],
    },
  });
});

test('lists the lasting IPv6 addresses, and the devices with an advertised default route', async () => {
  const [zero, ula] = ['0'.repeat(32), `fd12${'0'.repeat(26)}`];
  const { network } = await detectFactsFromFiles({
    'proc/net/if_inet6': [
      `${'0'.repeat(31)}1 01 80 10 80       lo`,
      `fe80${'0'.repeat(26)}10 02 40 20 80     eth0`,
      `${ula}10 02 40 00 80     eth0`,
      `${ula}aa 02 40 00 01     eth0`,
      `20010db8${'0'.repeat(22)}10 02 40 00 00     eth0`,
    ].join('\n'),
    'proc/net/ipv6_route': [
      `${zero} 00 ${zero} 00 fe80${'0'.repeat(27)}1 00000400 00000001 00000000 00450003     eth0`,
      `${zero} 00 ${zero} 00 fe80${'0'.repeat(27)}1 00000400 00000001 00000000 00000003    wlan0`,
      `${zero} 00 ${zero} 00 ${zero} ffffffff 00000001 00000000 00200200       lo`,
    ].join('\n'),
  });
  expect(network.ipv6).toEqual({
    enabled: true,
    addresses: [
      { address: '2001:db8::10', prefix: 64, device: 'eth0', static: false },
      { address: 'fd12::10', prefix: 64, device: 'eth0', static: true },
    ],
    advertisedOn: ['eth0'],
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detect } from '../../../src/host/facts/detect.ts';
import { formatFactsFile, parseFacts } from '../../../src/host/facts/facts-file.ts';
import type { Host } from '../../../src/host/host.ts';
import {
  ABSENT,
  describeProbe,
  found,
  listWithFollowUps,
  type Probe,
  type ProbeAnswer,
} from '../../../src/host/probe.ts';
import { arbitraryDamage, buildFuzzOptions } from './damage.ts';
import { OS_RELEASE } from './samples.ts';

/** Sample outputs, keyed by a part of the path or the command that produces them. */
const SAMPLE_OUTPUTS = Object.entries({
  'os-release': OS_RELEASE,
  'selinux/config': 'SELINUX=enforcing\n',
  meminfo: 'MemTotal: 4000000 kB\nSwapTotal: 1024 kB\n',
  swaps: 'Filename Type Size Used Priority\n/swap file 1048572 0 -2\n',
  cpuinfo: 'processor : 0\nprocessor : 1\n',
  'resolv.conf': 'nameserver 192.0.2.53\n',
  'net/route':
    'Iface Destination Gateway Flags RefCnt Use Metric Mask\neth0 00000000 010200C0 0003 0 0 0 00000000\neth0 000200C0 00000000 0001 0 0 0 00FFFFFF\n',
  'net/tcp6': 'sl local rem st\n0: 00000000000000000000000001000000:0016 00000000000000000000000000000000:0000 0A 0\n',
  'net/tcp': 'sl local rem st\n0: 0100007F:192B 00000000:0000 0A 0\n',
  'net/udp': 'sl local rem st\n0: 00000000:0035 00000000:0000 07 0\n',
  fib_trie: '|-- 192.0.2.10\n   /32 host LOCAL\n',
  'netstat -an': 'tcp4 0 0 127.0.0.1.8080 *.* LISTEN\nudp4 0 0 *.53 *.*\n',
  'netstat -rn': 'default 192.0.2.1 UGScg en0\n192.0.2 link#4 UCS en0\n10.8/16 10.8.0.1 UGSc utun0\n',
  ifconfig: 'en0: flags=1\n\tinet 192.0.2.10 netmask 0xffffff00\n',
  'docker info':
    '{"ServerVersion": "27.2.0", "NCPU": 2, "MemTotal": 4000000000,\n"CgroupVersion": "2",\n"SecurityOptions": ["name=selinux"]}',
  'podman info':
    '{"host": {"cpus": 2,\n"memTotal": 4000000000,\n"security": {"rootless": true}},\n"version": {"Version": "5.0.0"}}',
  iptables: 'iptables v1.8.9 (nf_tables)\n',
  _proxy: 'http://proxy.example.com:3128',
  kubeconfig: 'current-context: prod\n',
});

function createFakeHost(change: (text: string) => string, isMac: boolean): Host {
  const answer = (probe: Probe): ProbeAnswer => {
    const name = describeProbe(probe);
    if (name.includes('SystemVersion.plist')) return isMac ? found(change('<plist/>')) : ABSENT;
    const text = change(SAMPLE_OUTPUTS.find(([part]) => name.includes(part))?.[1] ?? '1');
    return probe.kind === 'output' ? { state: 'ran', result: { exitCode: 0, stdout: text, stderr: '' } } : found(text);
  };
  const unused = () => Promise.reject(new Error('Detection needs only readProbes.'));
  return {
    name: 'damaged',
    read: unused,
    write: unused,
    run: unused,
    readProbes: async (probes) => ({
      live: true,
      answers: new Map(probes.flatMap(listWithFollowUps).map((probe) => [probe, answer(probe)])),
    }),
  };
}

test.each([false, true])('the samples reach the parsers (on a Mac: %s)', async (isMac) => {
  const { network, engines } = await detect(createFakeHost((text) => text, isMac));
  expect([network.address, network.listening?.length, engines?.[0].cpus]).toEqual(['192.0.2.10', isMac ? 2 : 3, 2]);
});

test('any output from a host gives facts that can be stored and read again', async () => {
  const property = fc.asyncProperty(arbitraryDamage, fc.boolean(), async (change, isMac) => {
    const facts = await detect(createFakeHost(change, isMac), { toolVersions: true });
    expect(parseFacts(formatFactsFile(facts), 'f')).toEqual(facts);
  });
  await fc.assert(property, buildFuzzOptions(300));
});

import { expect, test } from 'vitest';
import { formatFactsFile } from '../../src/host/facts/facts-file.ts';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, readAllFiles } from '../support/folders.ts';

const NODE = 'nodes:\n  - name: a\n    host: admin@a.example.com\n';
const pool = (...ranges: string[]) =>
  `addons:\n  metallb:\n    addresses:\n${ranges.map((range) => `      - ${range}\n`).join('')}`;

// The last line of each is the one with the mistake. The node has 192.0.2.10 in 192.0.2.0/24.
test.each([
  ['k3s', 'api:\n  vip: 192.0.2.300', 'free IPv4 address'],
  ['k3s', 'api:\n  vip: 192.0.2.100/24', 'without a prefix'],
  ['k3s', 'api:\n  vip: 192.0.2.010', 'free IPv4 address'],
  ['k3s', 'api:\n  vip: 192.0.2.10', 'overlaps the address 192.0.2.10 of a'],
  ['kubeadm', 'api:\n  vip: 192.0.2.255', 'not among the addresses for hosts'],
  ['rke2', 'api:\n  vip: 172.16.0.5', 'in the network of a, 192.0.2.0/24'],
  ['rke', 'api:\n  vip: 192.0.2.100', 'kube-vip is not for RKE'],
  ['k3s', pool('192.0.2.220-192.0.2.200'), 'the first and the last address'],
  ['k3s', pool('192.0.2.200-220'), 'the first and the last address'],
  ['k3s', pool('192.0.2.200/30', '192.0.2.5-192.0.2.20'), 'overlaps the address 192.0.2.10 of a'],
  ['k3s', pool('192.0.2.200/29', '192.0.2.204'), 'overlaps addons.metallb.addresses[0]'],
  ['k3s', `api: { vip: 192.0.2.201 }\n${pool('192.0.2.200/29')}`, 'overlaps api.vip'],
  ['k3s', pool('10.43.0.0/28'), 'overlaps the service range'],
  ['k3s', pool('198.51.100.0/28'), 'Replace the example'],
  ['k3s', pool('fd00:1::/120'), 'no IPv6 range'],
  ['k3s', 'addons:\n  longhorn:\n  metalb: {}', 'metallb'],
  ['k3s', 'addons:\n  longhorn:\n    values: [a]', 'Write keys with values'],
  ['k3s', 'addons:\n  metrics-server:\n    values: { replicas: 2 }', 'k3s brings its own'],
  ['k3s', 'addons:\n  registry: {}', 'registry is not for k3s'],
  ['k3s', 'network:\n  podCidr:\n    - 10.42.0.0/16\n    - 10.44.0.0/16', 'The second range is for IPv6'],
  ['k3s', 'network:\n  podCidr:\n    - 10.42.0.0/16\n    - fd00:42::/32', 'from /48 to /64'],
  ['k3s', 'network:\n  podCidr:\n    - 10.42.0.0/16\n    - fd00:42::1/56', 'Did you mean fd00:42::/56'],
  ['k3s', 'network:\n  podCidr:\n    - 10.42.0.0/16\n    - fe80::/56', 'unique local'],
  ['k3s', 'network:\n  serviceCidr: [10.43.0.0/16, "fd00:43::/64"]', 'from /108 to /123'],
  ['k3s', 'network:\n  podCidr: ["fd00:42::/56", 10.42.0.0/16]', 'list an IPv6 range after it'],
  ['k3s', 'network:\n  podCidr: []', 'List one IPv4 range'],
  ['rke', 'network:\n  podCidr: 10.42.0.0/16,fd00:42::/56', 'IPv4 only'],
  ['k3s', '    labels:\n      zone: a b', 'For the value'],
  ['k3s', '    labels:\n      kubernetes.io/hostname: b', 'The kubelet sets this label'],
  ['k3s', '    taints:\n      - gpu=true:NoSchedul', 'NoSchedule'],
  ['k3s', 'firewall:\n  allow:\n    - 80/tcp\n    - 70000/tcp', 'a range of ports'],
  ['k3s', 'charts:\n  - name: a\n    chart: oci://example.com/a\n    version: "1.2"', 'a full version'],
  ['k3s', 'charts:\n  - name: a\n    chart: https://example.com/charts', 'under repository'],
  ['k3s', 'mounts: [{ name: src, path: src }]', 'only for kind'],
  ['kind', 'mounts: [{ name: src, path: kubeusher.yaml }]', 'is not a folder'],
])('%s with %j gets one message with its line, and nothing is written', async (distro, lines, words) => {
  const text = `distro: ${distro}\n${distro === 'kind' ? '' : NODE}${lines.trimEnd()}\n`;
  const folder = makeTempDir({ 'kubeusher.yaml': text, 'facts/a.json': formatFactsFile(buildHostFacts('debian-12')) });
  const before = readAllFiles(folder);
  const { exitCode, json } = await kubeusher(folder, ['generate', '--json']);
  const errors = json.findings.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ file: 'kubeusher.yaml', line: text.trimEnd().split('\n').length }]);
  expect(`${errors[0].message} ${errors[0].fix}`).toContain(words);
  expect([exitCode === 0, readAllFiles(folder)]).toEqual([false, before]);
});

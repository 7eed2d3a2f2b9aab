import { expect, test } from 'vitest';
import type { Node } from '../../src/model/cluster.ts';
import { listRangesInUse } from '../../src/model/ranges-in-use.ts';
import { parsePodRange } from '../../src/spec/fields.ts';
import { getDnsAddress, overlap, parseCidr } from '../../src/util/cidr.ts';
import { buildHostFacts } from '../support/facts.ts';
import { getPlanFinding } from '../support/plans.ts';

test.each([
  ['10.42.0.0/16', '10.0.0.0/8', true],
  ['10.42.0.0/16', '10.43.0.0/16', false],
  ['10.42.7.7/16', '10.42.255.255', true],
  ['0.0.0.0/0', '255.255.255.255/32', true],
  ['fd00:42::/56', 'FD00:42:0:ff::/64', true],
  ['fd00:42::/56', 'fd00:42:0:100::/64', false],
  ['fd00:42::/56', 'fd00:42::1', true],
  ['fd00:42::1', 'fd00:42::2', false],
  ['fe80::/10', 'fe80::1%eth0.7', true],
  ['10.42.0.0/16', '::ffff:10.42.0.1', true],
  ['0.0.0.0/0', '::/0', false],
  ['example.com', 'example.com', false],
])('%s and %s overlap: %s', (a, b, expected) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected]);
});

test.each(
  '010.0.0.0/8 0xa.0.0.0/8 10/8 10.1/16 167772160/8 256.0.0.0/8 10.0.0.0/33 10.0.0.0 ::/129 fe80::%eth0/64'.split(' '),
)('%s is not a range, as in Kubernetes', (text) => {
  expect(parseCidr(text)).toBeUndefined();
});

test('a pod range is IPv4, and starts at its first address', () => {
  expect(['10.42.0.0/16', '10.42.1.1/16', 'fd00::/16'].map(parsePodRange)).toEqual([
    { value: '10.42.0.0/16' },
    { fix: expect.stringContaining('Did you mean 10.42.0.0/16?') },
    { fix: expect.stringContaining('an IPv4 range') },
  ]);
});

test('the DNS service has the tenth address', () => {
  expect(['10.43.0.0/16', '10.0.0.224/27', 'fd00:43::/112'].map(getDnsAddress)).toEqual([
    '10.43.0.10',
    '10.0.0.234',
    'fd00:43::a',
  ]);
});

test("a node's IPv6 addresses, routes and name servers are in use", () => {
  const facts = {
    network: { addresses: ['fd00:2::5'], routes: [{ cidr: 'fd00:3::/64', device: 'eth0' }] },
    dns: { servers: ['fd00:4::53'] },
  };
  const inUse = listRangesInUse([{ name: 'a', host: 'ssh://[fd00:1::5]:22', facts } as Node], 'fd00:5::1');
  const findUse = (group: number) => inUse.find(({ cidr }) => overlap(cidr, `fd00:${group}::/56`))?.description;
  expect([1, 2, 3, 4, 5, 6].map(findUse)).toEqual([
    'the address fd00:1::5 of a',
    'the address fd00:2::5 of a',
    'the route to fd00:3::/64 on eth0',
    'the name server fd00:4::53',
    "the API's address fd00:5::1",
    undefined,
  ]);
});

test.each([
  ['fd00:1::/64', undefined],
  ['fd00:1:0::5', undefined],
  ['fd00:2::/64', 'Unless you intend that, add to NO_PROXY: fd00:1::5'],
])('the plan compares an IPv6 server with NO_PROXY=%s', (noProxy, fix) => {
  const workstation = buildHostFacts('ubuntu-24.04', { proxy: { https: 'http://proxy.test:3128', noProxy } });
  const nodes = [{ name: 'a', role: 'control-plane' as const, host: 'ssh://[fd00:1::5]' }];
  expect(getPlanFinding('proxy-bypassed', { distro: 'k3s', nodes }, undefined, { workstation })?.fix).toBe(fix);
});

import { describe, expect, test } from 'vitest';
import { listFactChanges } from '../../src/engine/folder/facts-changes.ts';
import { buildHostFacts } from '../support/facts.ts';

function buildFacts(addressByDevice: Record<string, string>) {
  const addresses = Object.entries(addressByDevice).map(([device, address]) => ({
    address,
    prefix: 64,
    device,
    static: false,
  }));
  return buildHostFacts('debian-13', { network: { ipv6: { enabled: true, addresses, advertisedOn: ['eth0'] } } });
}

describe("a host's IPv6 addresses", () => {
  const [stored, renumbered] = [buildFacts({ eth0: '2001:db8:1::5' }), buildFacts({ eth0: '2001:db8:2::5' })];

  test('count as changed for a dual-stack cluster, as plain addresses', () => {
    expect(listFactChanges(stored, renumbered, true)).toEqual([
      { path: 'network.ipv6.addresses', before: ['2001:db8:1::5'], now: ['2001:db8:2::5'] },
    ]);
  });

  test('do not count for an IPv4 cluster', () => {
    expect(listFactChanges(stored, renumbered, false)).toEqual([]);
  });

  test.for(['cni0', 'flannel-v6.1', 'vxlan-v6.calico', 'cilium_host', 'kube-ipvs0'])(
    'do not count if the cluster has added one on %s',
    (device) => {
      expect(listFactChanges(stored, buildFacts({ eth0: '2001:db8:1::5', [device]: 'fd00:42::1' }), true)).toEqual([]);
    },
  );
});

import { describe, expect, test } from 'vitest';
import { ADDONS } from '../../src/addons/addons.ts';
import { buildClaim } from '../../src/engine/state/claim.ts';
import type { Ipv6Facts } from '../../src/model/facts.ts';
import { checkImmutableSettings } from '../../src/operations/guards/ownership.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding, type TestSpec } from '../support/plans.ts';

const network = { podCidr: ['10.42.0.0/16', 'fd00:42::/56'], serviceCidr: ['10.43.0.0/16', 'fd00:43::/112'] };
const entry = (address: string, more = {}) => ({ address, prefix: 64, device: 'eth0', static: false, ...more });

function buildHost(ipv6: Partial<Ipv6Facts> = {}, patch = {}) {
  const facts = buildHostFacts('debian-13', patch);
  facts.network.ipv6 = { enabled: true, addresses: [entry('2001:db8::10')], advertisedOn: [], ...ipv6 };
  return facts;
}

describe('the ranges', () => {
  test.each([
    'podCidr: [10.42.0.0/16, "fd00:42::/56"]',
    'podCidr: "10.42.0.0/16, FD00:0042::/56"',
    'podCidr: 10.42.0.0/16,fd00:42:0:0::/56',
  ])('%s names the same two', (line) => {
    expect(parseSpec(`network:\n  ${line}`, 'spec', ADDONS).spec.network).toEqual({ podCidr: network.podCidr });
  });

  test("one IPv6 range is enough, and the other avoids the hosts' networks", () => {
    const host = buildHost({ addresses: [entry('fd00:43::10')] });
    const { spec } = buildValidPlan({ distro: 'k3s', network: { podCidr: network.podCidr } }, host);
    expect(spec.network.serviceCidr).toEqual(['10.43.0.0/16', 'fd00:45::/112']);
    expect(getPlanFinding('network-overlap', { distro: 'k3s', network }, host).message).toContain('fd00:43::/112');
  });

  test('a running cluster gains or loses no family', () => {
    const [single, dual] = [undefined, network].map(
      (ranges) => buildValidPlan({ distro: 'k3s', network: ranges }).cluster,
    );
    for (const [running, wanted] of [
      [single, dual],
      [dual, single],
    ])
      expect(checkImmutableSettings(wanted, buildClaim(running))[0].id).toBe('unchangeable');
  });
});

describe('a node', () => {
  test.each(['k3s', 'rke2'] as const)('of %s gets both ranges and both addresses', (distro) => {
    expect(buildValidPlan({ distro, network }, buildHost()).yaml(`${FIRST_NODE_DIR}/config.yaml`)).toMatchObject({
      'cluster-cidr': '10.42.0.0/16,fd00:42::/56',
      'service-cidr': '10.43.0.0/16,fd00:43::/112',
      'node-ip': '192.0.2.10,2001:db8::10',
      ...(distro === 'k3s' && { 'flannel-ipv6-masq': true }),
    });
  });

  test("takes the most lasting address of its IPv4 address's device", () => {
    const addresses = [entry('2001:db8::10'), entry('fd12::10'), entry('fd99::1', { device: 'wg0', static: true })];
    const result = buildValidPlan({ distro: 'k3s', network }, buildHost({ addresses }));
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`)['node-ip']).toBe('192.0.2.10,fd12::10');
  });

  test('keeps an advertised default route, before it starts to forward', () => {
    const result = buildValidPlan({ distro: 'k3s', network }, buildHost({ advertisedOn: ['eth0.7'] }));
    expect(result.text(`${FIRST_NODE_DIR}/sysctl-ipv6.conf`).split('\n').slice(1, 3)).toEqual([
      'net.ipv6.conf.eth0/7.accept_ra = 2',
      'net.ipv6.conf.all.forwarding = 1',
    ]);
  });

  test("lets both ranges and the other nodes' IPv6 tunnels through its firewall", () => {
    const nodes = ['a', 'b'].map((name, index) => ({ name, role: index ? 'worker' : 'control-plane', host: name }));
    const facts = new Map([
      ['a', buildHost({}, { firewall: 'ufw' })],
      ['b', buildHost({ addresses: [entry('2001:db8::11')] }, { network: { address: '192.0.2.11' } })],
    ]);
    const script = buildValidPlan({ distro: 'k3s', network, nodes }, undefined, { facts }).text('nodes/a/firewall.sh');
    for (const rule of [
      'trust fd00:42::/56',
      'trust fd00:43::/112',
      'forward from fd00:42::/56',
      'allow_from 2001:db8::11 8472/udp',
    ])
      expect(script).toContain(rule);
  });

  test.each<[TestSpec, Partial<Ipv6Facts>, string]>([
    [{ distro: 'k3s' }, { enabled: false, addresses: [] }, 'IPv6 is turned off'],
    [{ distro: 'kind' }, { enabled: false, addresses: [] }, 'IPv6 is turned off'],
    [{ distro: 'kubeadm' }, { addresses: [] }, 'has no IPv6 address'],
    [{ distro: 'rke2', kubernetes: '1.22' }, {}, 'stable from Kubernetes 1.23'],
  ])('stops apply for %j with %j', (spec, ipv6, words) => {
    expect(
      getPlanFinding('dual-stack-unusable', { ...spec, network }, buildHost(ipv6), { applying: true }),
    ).toMatchObject({
      severity: 'error',
      message: expect.stringContaining(words),
    });
  });
});

describe('the CNI', () => {
  const planWith = (cni: string) => buildValidPlan({ distro: 'kubeadm', network, cni }, buildHost());
  const FLANNEL = { Network: '10.42.0.0/16', EnableIPv6: true, IPv6Network: 'fd00:42::/56' };

  test('flannel', () => {
    const { data } = planWith('flannel').yaml('manifests/20-flannel.yaml', 'ConfigMap');
    expect(JSON.parse(data['net-conf.json'])).toMatchObject(FLANNEL);
  });

  test('canal', () => {
    const { data } = planWith('canal').yaml('kustomize/canal/canal-config.yaml');
    expect(JSON.parse(data['net-conf.json'])).toMatchObject(FLANNEL);
    expect(JSON.parse(data.cni_network_config.replace('__CNI_MTU__', '0')).plugins[0]).toMatchObject({
      ipam: { ranges: [[{ subnet: 'usePodCidr' }], [{ subnet: 'usePodCidrIPv6' }]] },
      container_settings: { allow_ip_forwarding: false },
    });
  });

  test('bridge', () => {
    expect(JSON.parse(planWith('bridge').text(`${FIRST_NODE_DIR}/10-bridge.conflist`)).plugins[0].ipam).toMatchObject({
      ranges: network.podCidr.map((subnet) => [{ subnet }]),
      routes: [{ dst: '0.0.0.0/0' }, { dst: '::/0' }],
    });
  });

  test('calico', () => {
    const { ipPools } = planWith('calico').yaml('helm/tigera-operator.values.yaml').installation.calicoNetwork;
    expect(ipPools.map(({ cidr }) => cidr)).toEqual(network.podCidr);
  });

  test('cilium', () => {
    expect(planWith('cilium').yaml('helm/cilium.values.yaml')).toMatchObject({
      ipv6: { enabled: true },
      ipam: { operator: { clusterPoolIPv6PodCIDRList: ['fd00:42::/56'], clusterPoolIPv6MaskSize: 64 } },
    });
  });
});

test('the connectivity test also reaches a Service that has only IPv6', () => {
  const text = buildValidPlan({ distro: 'kind', network }).text('proof.yaml');
  expect(text).toMatch(/name: server-ipv6[\s\S]*ipFamilies:\s+\[?-? ?IPv6[\s\S]*http:\/\/server-ipv6:8080/);
});

import { describe, expect, test } from 'vitest';
import { DISTROS } from '../../src/distros/distros.ts';
import type { NodeSpec } from '../../src/model/spec.ts';
import { startLoneCluster } from '../lab/lone-cluster.ts';
import { checkCommand } from '../lab/stand-ins/rancher/check.mjs';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, type TestSpec } from '../support/plans.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

/** As under Vagrant, every default route leaves from one address. The shared network has another name on each. */
const NAT = '10.0.2.15';
const MACHINES = {
  a: { eth0: [NAT], eth1: ['192.0.2.11'], virbr0: ['198.51.100.1'] },
  b: { enp0s3: [NAT], enp0s8: ['192.0.2.12'], virbr0: ['198.51.100.1'] },
  /** This node has no address in the spec, and needs none. */
  c: { ens5: ['192.0.2.13'] },
};
const NODES: NodeSpec[] = [
  { name: 'a', role: 'control-plane', host: 'a', address: '192.0.2.11' },
  { name: 'b', role: 'worker', host: 'b', address: '192.0.2.12' },
  { name: 'c', role: 'worker', host: 'c' },
];

function describeMachine(devices: Record<string, string[]>) {
  const entries = Object.entries(devices);
  const [[first, [address]]] = entries;
  const subnets = entries.map(([device, [deviceAddress]]) => ({ cidr: deviceAddress.replace(/\d+$/, '0/24'), device }));
  const routes = [{ cidr: '0.0.0.0/0', device: first }, ...subnets];
  return buildHostFacts('debian-13', { network: { address, addresses: Object.values(devices).flat(), routes } });
}
const PROBED = new Map(Object.entries(MACHINES).map(([name, devices]) => [name, describeMachine(devices)]));

/** Gives each node the files that the steps install before it starts, and lets the stand-in read them. */
function startAll(spec: TestSpec, facts = PROBED) {
  const result = buildValidPlan(spec, undefined, { facts });
  let cluster: unknown;
  return result.cluster.nodes.map(({ name, role }) => {
    const installs = result.steps
      .filter(({ node, phase }) => node === name && phase === 'install')
      .flatMap(({ actions }) => actions.filter((action) => action.kind === 'install'));
    const files = Object.fromEntries(installs.map(({ file, to }) => [to, result.text(file)]));
    const command = [spec.distro, role === 'worker' ? 'agent' : 'server'];
    const started = checkCommand(result.cluster.release.tag, command, { files, devices: MACHINES[name], cluster });
    cluster = started.cluster;
    return started;
  });
}

const listMinors = (distro: 'k3s' | 'rke2', cni: 'flannel' | 'canal' | 'calico' | 'cilium') =>
  DISTROS[distro].releases
    .filter((release) => DISTROS[distro].addons.chooseCni(cni, release, false)?.bundled)
    .map(({ minor }) => `1.${minor}`);

describe("each node's tunnel ends at its address", () => {
  const readTunnels = (spec: TestSpec, facts = PROBED) =>
    startAll({ nodes: NODES, ...spec }, facts).map(({ tunnel }) => tunnel.address);
  const WANTED = ['192.0.2.11', '192.0.2.12', '192.0.2.13'];

  test.each([
    ['k3s', 'flannel'],
    ['rke2', 'canal'],
    ['rke2', 'flannel'],
    ['rke2', 'calico'],
    ['rke2', 'cilium'],
  ] as const)("with %s's own %s, at every release", (distro, cni) => {
    for (const kubernetes of listMinors(distro, cni))
      expect(readTunnels({ distro, cni, kubernetes }), kubernetes).toEqual(WANTED);
  });

  test.each(['host-gw', 'wireguard-native'])("with k3s's backend %s", (backend) => {
    expect(readTunnels({ distro: 'k3s', config: { 'flannel-backend': backend } })).toEqual(WANTED);
  });

  test.each(['canal', 'flannel', 'calico'] as const)("with RKE2's %s, where nothing is known of the hosts", (cni) => {
    expect(readTunnels({ distro: 'rke2', cni }, new Map())).toEqual(WANTED);
  });

  test('with k3s, where the facts do not name the interface', async (context) => {
    const devices = { eth0: NAT, enp0s8: '192.0.2.11' };
    const options = { devices, node: { address: '192.0.2.11' }, facts: { network: { address: NAT, routes: [] } } };
    const { node, apply } = await startLoneCluster(context, options, { distro: 'k3s' });
    await apply();
    expect((await node.readDerived()).tunnel).toEqual({ device: 'enp0s8', address: '192.0.2.11' });
    expect((await apply()).states).toMatchObject({ config: 'skipped', start: 'skipped' });
  });
});

test('a cluster whose addresses are those of its default routes gets nothing new, and so no restart', () => {
  const nodes = [{ name: 'c', role: 'control-plane', address: '192.0.2.13' } as const];
  const plan = (distro: 'k3s' | 'rke2') => buildValidPlan({ distro, nodes }, undefined, { facts: PROBED });
  expect(plan('k3s').yaml('nodes/c/config.yaml')).not.toHaveProperty('flannel-iface');
  expect(plan('rke2').paths.filter((path) => path.startsWith('helm/'))).toEqual([]);
});

test("the user's own flannel-iface stays", () => {
  const nodes = [{ ...NODES[0], config: { 'flannel-iface': 'virbr0' } }];
  expect(startAll({ distro: 'k3s', nodes })[0].tunnel.device).toBe('virbr0');
});

test.each([
  ['one node', [NODES[0]], 1],
  ['a worker that has no host yet', [NODES[0], { name: 'c', role: 'worker' } as const], 1],
  ['three nodes', NODES, 2],
])("RKE2's Cilium has no more operators than nodes, with %s", (_, nodes, replicas) => {
  for (const kubernetes of listMinors('rke2', 'cilium')) {
    const [{ workloads }] = startAll({ distro: 'rke2', cni: 'cilium', kubernetes, nodes });
    expect(workloads, kubernetes).toContainEqual(expect.objectContaining({ name: 'cilium-operator', replicas }));
  }
});

test("RKE2's chart values are written before the first start, and a second apply changes nothing", async () => {
  const { apply, api, workstation } = createScriptedCluster({
    distro: 'rke2',
    cni: 'cilium',
    nodes: [{ name: 'a', role: 'control-plane', host: 'admin@a' }],
  });
  workstation.when(/ get helmchartconfigs/, {});
  expect((await apply()).errors).toEqual([]);
  const order = api.history.flatMap((line) => /write \S+manifests|restart|apply -f helm/.exec(line)?.[0] ?? []);
  expect(order).toEqual(['write /var/lib/rancher/rke2/server/manifests', 'restart', 'apply -f helm']);
  const changes = api.history.length;
  expect([(await apply()).errors, api.history.slice(changes)]).toEqual([[], []]);
});

// The lab has no rke. The DaemonSets copy the names and the relevant fields from kontainer-driver-metadata's
// pkg/rke/templates, and `kubectl apply` is what rke's job runs. The script runs in the sshd's throw-away root.
import { beforeEach, describe, expect, test } from 'vitest';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { runShellText } from '../host/host-contract.ts';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { useSshd } from '../lab/sshd.ts';
import { buildHostFacts } from '../support/facts.ts';
import { read } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';

/** As under Vagrant: each node's default route leaves from the same address. */
function planBehindNat(
  spec: Partial<Spec> = {},
  change = (node: NodeSpec) => node,
  defaultAddress = () => '10.0.2.15',
) {
  const nodes = (['control-plane', 'worker'] as const).map((role, index) => {
    const address = `192.168.56.1${index}`;
    return { name: `n${index}`, role, host: `vagrant@${address}`, address };
  });
  const facts = new Map(
    nodes.map(({ name, address }) => {
      const network = { address: defaultAddress(address), addresses: ['10.0.2.15', address] };
      return [name, buildHostFacts('debian-13', { hostname: name, network })];
    }),
  );
  return buildValidPlan({ distro: 'rke', kubernetes: '1.31', nodes: nodes.map(change), ...spec }, undefined, { facts });
}

const listAddressSteps = ({ steps }) => steps.map(({ id }) => id).filter((id) => id.includes('-address'));
const KUBELET_STEPS = ['node-address.sh', 'node-address.sh', 'node-address n0', 'node-address n1'];

test('a kubelet or CNI gets a step only if it would use another address', () => {
  expect(listAddressSteps(planBehindNat())).toEqual([...KUBELET_STEPS, 'cni-address']);
  expect(listAddressSteps(planBehindNat({ cni: 'cilium' }))).toEqual(KUBELET_STEPS);
  expect(listAddressSteps(planBehindNat({ config: { network: { options: { canal_iface: 'eth1' } } } }))).toEqual(
    KUBELET_STEPS,
  );
  const withPublicHost = (node) => ({ ...node, host: node.host.replace('192.168.56', '203.0.113') });
  expect(listAddressSteps(planBehindNat({}, withPublicHost))).toEqual(['cni-address']);
  expect(listAddressSteps(planBehindNat({}, undefined, (nodeAddress) => nodeAddress))).toEqual([]);
  expect(listAddressSteps(planBehindNat({ cni: 'calico' }, undefined, (nodeAddress) => nodeAddress))).toEqual([
    'cni-address',
  ]);
  const beforeNat = (node) => ({ ...node, address: node.address.replace('192.168.56', '203.0.113') });
  expect(listAddressSteps(planBehindNat({}, beforeNat))).toEqual([]);
});

describe('on a real API server', () => {
  const server = useComponent('the API server', () => startControlPlane(25));
  const FROM_CONFIG = { configMapKeyRef: { name: 'canal-config', key: 'canal_iface' } };
  const CONTAINERS = {
    flannel: ['kube-flannel', { name: 'kube-flannel', args: ['--ip-masq'], env: [{ name: 'POD_NAME', value: 'a' }] }],
    canal: ['canal', { name: 'kube-flannel', env: [{ name: 'FLANNELD_IFACE', valueFrom: FROM_CONFIG }] }],
    calico: ['calico-node', { name: 'calico-node', env: [{ name: 'IP', value: 'autodetect' }] }],
  };

  function applyTemplate(cni: string, release: string) {
    const [name, container] = CONTAINERS[cni];
    const env = [...container.env, { name: `SINCE_${release}`, value: 'true' }];
    const containers = [
      { name: 'other', image: 'other' },
      { ...container, image: `cni:${release}`, env },
    ];
    const template = { metadata: { labels: { name } }, spec: { hostNetwork: true, containers } };
    return server().kubectl(['apply', '-f', '-'], {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { name, namespace: 'kube-system' },
      spec: { selector: { matchLabels: { name } }, template },
    });
  }

  /** Returns the container's arguments and variables as the kubelet expands them: a variable sees only earlier ones. */
  async function startContainer(cni: string) {
    const json = await server().kubectl(['get', 'daemonset', CONTAINERS[cni][0], '-n', 'kube-system', '-o', 'json']);
    const { env, args = [] } = JSON.parse(json).spec.template.spec.containers.find(({ name }) => name !== 'other');
    const values = {};
    const expand = (text) => text.replace(/\$\((\w+)\)/g, (whole, name) => values[name] ?? whole);
    for (const { name, value = '', valueFrom } of env)
      values[name] = valueFrom?.fieldRef?.fieldPath === 'status.hostIP' ? '192.168.56.10' : expand(value);
    return [...args.map(expand), ...Object.entries(values).map((entry) => entry.join('='))];
  }

  const runKubectl = ({ command }) => server().kubectl(command.argv.slice(3));
  const isStepDone = async ({ conditions: [condition] }) =>
    (await runKubectl(condition)).split(' ').includes(condition.prints);

  test.each([
    ['flannel', 'FLANNELD_IFACE=192.168.56.10'],
    ['canal', '--iface=192.168.56.10'],
    ['calico', 'IP_AUTODETECTION_METHOD=can-reach=192.168.56.10'],
  ] as const)("RKE's %s gets the node's address, and keeps it through an upgrade", async (cni, setting) => {
    const step = planBehindNat({ cni }).steps.find(({ id }) => id === 'cni-address');
    await applyTemplate(cni, 'old');
    for (const action of step?.actions ?? []) {
      expect(await isStepDone(step)).toBe(false);
      await runKubectl(action);
    }
    expect(await startContainer(cni)).toContain(setting);
    await applyTemplate(cni, 'new');
    expect(await startContainer(cni)).toEqual(expect.arrayContaining([setting, 'SINCE_new=true']));
    expect(await isStepDone(step)).toBe(true);
  });

  test("the pod network waits for each node's own address", async () => {
    const step = planBehindNat().steps.find(({ id }) => id === 'node-address n1');
    await server().create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'n1' } });
    for (const address of ['10.0.2.15', '192.168.56.11']) {
      const patch = JSON.stringify({ status: { addresses: [{ type: 'InternalIP', address }] } });
      await server().kubectl(['patch', 'node/n1', '--subresource=status', '--type=merge', '--patch', patch]);
      expect(await isStepDone(step)).toBe(address !== '10.0.2.15');
    }
  });
});

describe("the node's name", () => {
  const sshd = useSshd();
  const node = () => createSshHost('node1', { env: sshd().env });
  const sh = (line: string) => runShellText(node(), line);
  const HOSTS = '127.0.0.1 localhost lab-node\n127.0.1.1 n1\n# 10.0.2.15 n1\n10.0.2.2 gateway # n1';

  beforeEach(async () => {
    expect(await sh('hostname')).toBe('lab-node');
    await node().write('/usr/local/bin/docker', read(import.meta.dirname, '../operations/stand-ins/docker'), {
      mode: 0o755,
    });
    await sh(`rm -rf /usr/bin/docker /srv/docker /var/lib/kubeusher; mkdir -p /srv/docker/kubelet
      echo io.rancher.rke.container.name=kubelet >/srv/docker/kubelet/labels`);
  });

  function prepareScript() {
    const plan = planBehindNat();
    const [action] = plan.steps.find((step) => step.id === 'node-address.sh' && step.node === 'n1')?.actions ?? [];
    const runScript = (args = action.args) => node().run({ argv: ['sh', '-c', plan.text(action.file), 'sh', ...args] });
    return { runScript, undo: () => node().run(action.undo.command) };
  }

  test('resolves to its latest address for a restarted kubelet, until destroy', async () => {
    await node().write('/etc/hosts', HOSTS, { mode: 0o644 });
    const { runScript, undo } = prepareScript();
    await runScript(['192.168.56.99', 'n1']);
    expect(await runScript()).toMatchObject({ exitCode: 0 });
    expect(await sh('getent hosts 192.168.56.11 192.168.56.99 10.0.2.2 | tr -s " "')).toBe(
      '192.168.56.11 n1\n10.0.2.2 gateway',
    );
    expect(await sh('wc -l </srv/docker/kubelet/restarts')).toBe('2');
    await undo();
    expect(await node().read('/etc/hosts')).toBe(`${HOSTS}\n`);
  });

  test('is left alone where the host gives it another address', async () => {
    const hosts = `${HOSTS}\n10.0.2.15 n1.example N1\n`;
    await node().write('/etc/hosts', hosts, { mode: 0o644 });
    const { exitCode, stderr } = await prepareScript().runScript();
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringContaining('Line 5 of /etc/hosts gives n1 the address 10.0.2.15'),
    ]);
    expect(await node().read('/etc/hosts')).toBe(hosts);
  });
});

import { describe, expect, test } from 'vitest';
import type { Spec } from '../../src/model/spec.ts';
import { flattenStages, planStages } from '../../src/plan/stages/stages.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding } from '../support/plans.ts';

const VIP = '192.0.2.100';
const metallb = { addresses: ['192.0.2.200-192.0.2.220'] };
const NODES: Spec['nodes'] = ['a', 'b', 'c', 'd'].map((name, index) => ({
  name,
  role: index < 3 ? 'control-plane' : 'worker',
  host: name,
}));

/** Each node has its own address, and one is an ARM machine. */
function planOnHosts(spec: Spec, patch = {}, patchOfFirst = {}) {
  const facts = new Map(
    NODES.map(({ name }, index) => {
      const own = {
        hostname: name,
        arch: index === 3 ? 'arm64' : 'amd64',
        network: { address: `192.0.2.${10 + index}` },
      };
      return [name, buildHostFacts('rocky-9', { ...own, ...patch, ...(index === 0 && patchOfFirst) })];
    }),
  );
  return buildValidPlan({ nodes: NODES, ...spec }, undefined, { facts });
}

describe('api.vip', () => {
  test.each(['k3s', 'rke2', 'kubeadm'] as const)('answers before the nodes of %s join through it', (distro) => {
    const result = planOnHosts({ distro, api: { vip: VIP } });
    const file = distro === 'kubeadm' ? 'kubeadm.yaml' : 'config.yaml';
    expect(result.text(`nodes/a/${file}`)).toMatch(/(tls-san|certSANs):\s+- 192\.0\.2\.100/);
    expect(result.text(`nodes/d/${file}`)).toMatch(/(server: https:\/\/|apiServerEndpoint: )192\.0\.2\.100:/);
    const order = flattenStages(planStages(result.cluster, result.steps));
    const answers = order.findIndex(({ id, node }) => id === 'api-address' && node === 'a');
    expect(answers).toBeGreaterThan(0);
    expect(order.findIndex(({ phase, node }) => phase === 'start' && node !== 'a')).toBeGreaterThan(answers);
  });

  test('the files are the same whichever control plane holds it', () => {
    const spec: Spec = { distro: 'k3s', api: { vip: VIP } };
    const holder = { network: { address: null, addresses: ['192.0.2.10', VIP] } };
    const listFiles = (patch: object) =>
      planOnHosts(spec, { firewall: 'firewalld' }, patch).files.filter(({ path }) => path.startsWith('nodes/'));
    expect(listFiles(holder)).toEqual(listFiles({}));
  });
});

describe('MetalLB', () => {
  test("replaces ServiceLB, gets its ports, and gives k3s's ingress an address", () => {
    const result = planOnHosts({ distro: 'k3s', addons: { metallb } }, { firewall: 'firewalld' });
    expect(result.yaml('nodes/b/config.yaml').disable).toEqual(['servicelb']);
    expect(result.text('nodes/a/firewall.sh')).toMatch(/allow_from 192\.0\.2\.13 7946\/tcp[\s\S]*7946\/udp/);
    expect(result.steps.map(({ id }) => id)).toContain('ingress-address');
  });

  test('without addresses stops apply, and not generate', () => {
    const find = (applying: boolean) =>
      getPlanFinding('addon-unusable', { distro: 'k3s', addons: { metallb: {} } }, undefined, { applying }).severity;
    expect([find(false), find(true)]).toEqual(['warning', 'error']);
  });
});

describe('storage', () => {
  const readLonghorn = (result) => result.yaml('helm/longhorn.values.yaml').persistence;

  test.each([
    [1, 1],
    [2, 2],
    [4, 3],
  ])('Longhorn on %i k3s nodes keeps %i replicas', (count, replicas) => {
    const result = planOnHosts({
      distro: 'k3s',
      nodes: NODES.slice(-count).map((node) => ({
        ...node,
        role: node === NODES.at(-count) ? 'control-plane' : 'worker',
      })),
      addons: { longhorn: {} },
    });
    expect(readLonghorn(result).defaultClassReplicaCount).toBe(replicas);
  });

  test("Longhorn is the default in place of k3s's own, unless that is asked for too", () => {
    const [alone, both] = [{}, { 'local-path': {} }].map((other) =>
      planOnHosts({ distro: 'k3s', addons: { longhorn: {}, ...other } }),
    );
    expect([readLonghorn(alone).defaultClass, alone.yaml('nodes/a/config.yaml').disable]).toEqual([
      true,
      ['local-storage'],
    ]);
    expect([readLonghorn(both).defaultClass, both.yaml('nodes/a/config.yaml').disable]).toEqual([false, undefined]);
  });

  test("adding Longhorn to a running k3s keeps k3s's own, whose volumes may be in use", () => {
    const lock = buildValidPlan({ distro: 'k3s' }).cluster;
    const result = buildValidPlan({ distro: 'k3s', addons: { longhorn: {} } }, undefined, { lock, installed: true });
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`).disable).toBeUndefined();
    expect(result.spec.addons).toHaveProperty('local-path');
  });

  test('Longhorn refuses a 32-bit host', () => {
    const finding = getPlanFinding(
      'addon-unusable',
      { distro: 'k3s', addons: { longhorn: {} } },
      buildHostFacts('debian-13', { arch: 'arm' }),
    );
    expect(finding).toMatchObject({ severity: 'error', message: expect.stringContaining('amd64 and arm64') });
  });
});

test.each([
  ['k3s', []],
  ['rke2', []],
  ['kubeadm', ['kubelet-csr-approver', 'metrics-server']],
  ['kind', ['kubelet-csr-approver', 'metrics-server']],
] as const)('for metrics-server on %s, kubeusher installs %j', (distro, installed) => {
  const { cluster, files } = buildValidPlan({ distro, addons: { 'metrics-server': {} } });
  expect(cluster.addons.filter(({ bundled }) => !bundled).map(({ name }) => name)).toEqual(installed);
  expect(files.filter(({ text }) => text.includes('insecure-tls'))).toEqual([]);
});

test('an add-on keeps its locked release until the minor changes', () => {
  const spec: Spec = { distro: 'kubeadm', kubernetes: '1.33', addons: { longhorn: {} } };
  const { cluster } = buildValidPlan(spec);
  const lock = { ...cluster, addons: [{ ...cluster.addons[0], version: '1.10.2' }] };
  const findVersion = (kubernetes: string) =>
    buildValidPlan({ ...spec, kubernetes }, undefined, { lock }).cluster.addons[0].version;
  expect(findVersion('1.33')).toBe('1.10.2');
  expect(findVersion('1.34')).not.toBe('1.10.2');
});

describe('kind', () => {
  test('the registry takes the first free port, and the nodes pull from it', () => {
    const facts = buildHostFacts('debian-13', {
      network: { listening: [{ port: 5001, protocol: 'tcp', address: '127.0.0.1' }] },
    });
    const result = buildValidPlan({ distro: 'kind', addons: { registry: {} } }, facts);
    expect(result.commands.join('\n')).toContain('--publish 127.0.0.1:5002:5000');
    expect(result.files.find(({ path }) => path.endsWith('hosts.toml')).text).toContain(
      'http://kind-registry.svc:5000',
    );
  });

  test('a mounted folder keeps its label, even if the engine uses SELinux', () => {
    const facts = buildHostFacts('rocky-9', { engines: [buildEngine({ selinux: true })] });
    const result = buildValidPlan({ distro: 'kind', mounts: [{ name: 'src', path: '../src' }] }, facts);
    expect(result.yaml('kind.yaml').nodes[0].extraMounts).toContainEqual({
      hostPath: '../src',
      containerPath: '/mnt/kubeusher/src',
    });
    expect(result.commands.join('\n')).not.toMatch(/chcon|semanage/);
  });
});

test.each([
  ['k3s', 'config.yaml', 'flannel-backend: none'],
  ['rke2', 'config.yaml', 'cni: none'],
  ['kind', 'kind.yaml', 'disableDefaultCNI: true'],
  ['rke', 'cluster.yml', 'plugin: none'],
] as const)('cni: none turns off the CNI of %s', (distro, file, setting) => {
  const { files } = buildValidPlan({ distro, cni: 'none' });
  expect(files.find(({ path }) => path.endsWith(file)).text).toMatch(setting);
});

test('firewall.allow opens its ports to everyone on every node', () => {
  const result = planOnHosts({ distro: 'k3s', firewall: { allow: ['30000-32767/tcp'] } }, { firewall: 'ufw' });
  for (const { name } of NODES) expect(result.text(`nodes/${name}/firewall.sh`)).toContain('  allow 30000-32767/tcp');
});

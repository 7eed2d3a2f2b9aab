import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { makeTempDir, read } from '../support/folders.ts';

const node = (last: number, ...role: string[]) => ({ address: `192.0.2.${last}`, user: 'ops', role });
const RKE = { kubernetes_version: 'v1.30.9-rancher1-1', nodes: [node(1, 'controlplane', 'etcd'), node(2, 'worker')] };
const KIND = { kind: 'Cluster', apiVersion: 'kind.x-k8s.io/v1alpha4' };
const FILES = { rke: 'cluster.yml', kind: 'kind.yaml', k3s: 'config.yaml', rke2: 'config.yaml' };

async function importAndGenerate(distro: keyof typeof FILES, source: object) {
  const cwd = makeTempDir({ 'source.yaml': stringify(source) });
  const imported = await kubeusher(cwd, ['import', 'source.yaml', '--distro', distro, '-o', 'out', '--json']);
  const generated = await kubeusher(cwd, ['generate', '-f', 'out', '--os', 'debian-13', '--json']);
  const path = generated.json.files?.find((file: string) => file.endsWith(FILES[distro]));
  const text = path === undefined ? '' : read(cwd, 'out', path);
  return { imported, generated, text, config: parse(text) };
}

describe('nothing is added', () => {
  test('RKE drains only if the source did', async () => {
    expect((await importAndGenerate('rke', RKE)).config).not.toHaveProperty('upgrade_strategy');
    const { config } = await importAndGenerate('rke', { ...RKE, upgrade_strategy: { drain: true } });
    expect(config.upgrade_strategy).toMatchObject({
      drain: true,
      max_unavailable_worker: '10%',
      node_drain_input: { delete_local_data: false },
    });
  });

  test("RKE's nodes gain no role", async () => {
    const { config } = await importAndGenerate('rke', { ...RKE, nodes: [node(1, 'etcd'), node(2, 'controlplane')] });
    expect(config.nodes).toMatchObject([node(2, 'controlplane'), node(1, 'etcd')]);
  });

  test.each(['none', 'weave'])('RKE with the plugin %s gets no Canal', async (plugin) => {
    expect((await importAndGenerate('rke', { ...RKE, network: { plugin } })).config.network).toEqual({ plugin });
  });

  test.each([{ cni: 'none' }, { ...RKE, network: { plugin: 'none' } }])(
    'RKE2 gets no Canal from %j',
    async (source) => {
      expect(String((await importAndGenerate('rke2', source)).config.cni)).toBe('none');
    },
  );
});

describe('no older release is picked', () => {
  test.each([
    ['v1.22.9-rancher1-1', 'v1.22.17-rancher1-2'],
    ['v1.32.9-rancher1-1', 'v1.32.13-rancher1-3'],
    ['v1.25.16-rancher1-1', 'v1.25.16-rancher2-3'],
  ])('RKE %s becomes %s', async (given, expected) => {
    const { config } = await importAndGenerate('rke', { ...RKE, kubernetes_version: given });
    expect(config.kubernetes_version).toBe(expected);
  });

  test.each([
    ['rke', { ...RKE, kubernetes_version: 'v1.32.99-rancher1-1' }],
    ['kind', { ...KIND, nodes: [{ image: 'kindest/node:v1.99.0' }] }],
  ] as const)('a %s release that is newer than the catalog is refused', async (distro, source) => {
    const { imported, generated } = await importAndGenerate(distro, source);
    expect([imported.exitCode, imported.finding('import-version').severity, generated.exitCode]).toEqual([
      1,
      'error',
      1,
    ]);
  });
});

describe('settings that the release does not support are dropped and reported', () => {
  const GATES = 'TTLAfterFinished=true,Mine=true';
  const withApi = {
    ...RKE,
    services: { 'kube-api': { extra_args: { 'feature-gates': GATES, 'insecure-port': '0' } } },
  };
  const patch = stringify({ kind: 'ClusterConfiguration', apiServer: { extraArgs: { 'insecure-port': '0' } } });

  test.each([
    ['rke', withApi],
    ['rke2', withApi],
    ['k3s', { 'kube-apiserver-arg': [`feature-gates=${GATES}`, 'insecure-port=0'] }],
    [
      'kind',
      { ...KIND, featureGates: { TTLAfterFinished: true, Mine: true }, nodes: [{ kubeadmConfigPatches: [patch] }] },
    ],
  ] as const)('gates and flags, for %s', async (distro, source) => {
    const { imported, text } = await importAndGenerate(distro, source);
    expect(text).toContain('Mine');
    expect(text).not.toMatch(/TTLAfterFinished|insecure-port/);
    for (const id of ['feature-gate-removed', 'flag-removed']) expect(imported.finding(id).line).toBeGreaterThan(1);
  });

  test.each([
    ['rke', { nodes: RKE.nodes, system_images: { kubernetes: 'r/hyperkube:v1.19.3-rancher1', etcd: 'r/etcd:old' } }],
    ['rke', { ...RKE, services: { kubelet: { image: 'r/hyperkube:v1.19.3-rancher1' } } }],
    ['rke2', { 'kube-apiserver-image': 'r/hardened-kubernetes:v1.19.3-rke2r1' }],
  ] as const)('image pins, for %s', async (distro, source) => {
    const { imported, text } = await importAndGenerate(distro, source);
    expect(text).toMatch(/cluster.cidr/);
    expect(text).not.toMatch(/v1\.19\.3|etcd:old/);
    expect(imported.finding('import-dropped').message).toContain('Kubernetes 1.19');
  });

  test('a supported feature gate and a matching image pin are kept', async () => {
    const { text } = await importAndGenerate('rke', {
      ...withApi,
      kubernetes_version: 'v1.19.16-rancher1-2',
      system_images: { kubernetes: 'r/hyperkube:v1.19.16-rancher1' },
    });
    expect(text).toMatch(/TTLAfterFinished[\s\S]*insecure-port[\s\S]*hyperkube/);
  });

  test('an IPv6 address is dropped if there is no IPv6 range', async () => {
    const source = { 'node-ip': '192.0.2.7,2001:db8::7', 'cluster-cidr': '10.42.0.0/16' };
    expect((await importAndGenerate('k3s', source)).config['node-ip']).toBe('192.0.2.7');
  });

  test("a gate in a spec's config that a later release lacks is reported", async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': `distro: k3s\nconfig: { kubelet-arg: ["feature-gates=${GATES}"] }\n` });
    const { finding } = await kubeusher(cwd, ['generate', '--os', 'debian-13', '--json']);
    expect(finding('feature-gate-unknown').message).toMatch(
      /^config has the feature gate TTLAfterFinished, which is gone/,
    );
  });
});

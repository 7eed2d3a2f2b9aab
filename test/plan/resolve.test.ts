import { describe, expect, test } from 'vitest';
import { parsePreset } from '../../src/plan/preset-spec.ts';
import { findIngressUrl } from '../../src/plan/render/describe.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, listPlanFindings, type TestSpec } from '../support/plans.ts';

describe('releases', () => {
  test.each([
    ['kind', 15, 37],
    ['k3s', 19, 36],
    ['rke2', 18, 36],
    ['rke', 15, 32],
    ['kubeadm', 15, 38],
  ] as const)('%s has an exact release for each minor from 1.%i to 1.%i', (distro, oldest, newest) => {
    for (let minor = oldest; minor <= newest; minor++) {
      expect(buildValidPlan({ distro, kubernetes: `1.${minor}` }).cluster.release.tag).toMatch(
        new RegExp(`^v1\\.${minor}\\.\\d`),
      );
    }
    expect(listPlanFindings({ distro, kubernetes: `1.${oldest - 1}` })[0].fix).toBe(
      `The closest alternative that works is kubernetes: 1.${oldest}.`,
    );
  });

  test('a newer minor goes through the channel, where there is one', () => {
    expect(buildValidPlan({ distro: 'k3s', kubernetes: '1.37' }).commands.join()).toContain(
      'INSTALL_K3S_CHANNEL=v1.37',
    );
    expect(buildValidPlan({ distro: 'rke2', kubernetes: '1.37' }).commands.join()).toContain(
      'INSTALL_RKE2_CHANNEL=v1.37',
    );
    expect(buildValidPlan({ distro: 'kubeadm', kubernetes: '1.39' }).text(`${FIRST_NODE_DIR}/kubeadm.yaml`)).toContain(
      'stable-1.39',
    );
    expect(listPlanFindings({ distro: 'rke', kubernetes: '1.33' })[0].severity).toBe('error');
  });

  test('a tag comes from the catalog, and is never guessed', () => {
    expect(buildValidPlan({ distro: 'rke2', kubernetes: 'v1.30.14' }).cluster.release.tag).toBe('v1.30.14+rke2r2');
    for (const kubernetes of ['v1.34.0', 'v1.34.9+k3s1'])
      expect(listPlanFindings({ distro: 'rke2', kubernetes })[0].id).toBe('release-unavailable');
    expect(listPlanFindings({ distro: 'kind', kubernetes: 'v1.34.99' })[0].id).toBe('release-unavailable');
  });

  test('the default is one that the CNI is tested with, and free', () => {
    expect(buildValidPlan({ distro: 'kubeadm', cni: 'calico' }).cluster.release.minor).toBe(36);
    expect(buildValidPlan({ distro: 'rke' }).cluster.release.rke?.paid).toBeUndefined();
  });
});

describe('the lock', () => {
  const answers: TestSpec = { distro: 'k3s', kubernetes: '1.34', cni: 'calico' };
  const { cluster } = buildValidPlan(answers);
  const lock = {
    ...cluster,
    release: { minor: 34, tag: 'v1.34.1+k3s1' },
    cni: { name: 'calico', bundled: false, version: 'v3.31.0' },
  } as const;

  test("wins over a newer catalog, and over the running cluster's own routes", () => {
    const running = buildHostFacts('debian-13', { network: { routes: [{ cidr: '10.42.0.0/24', device: 'veth1' }] } });
    expect(buildValidPlan(answers, running, { lock, installed: true }).cluster).toMatchObject({
      release: lock.release,
      cni: lock.cni,
      network: lock.network,
    });
  });

  test('is overridden by a changed spec', () => {
    expect(buildValidPlan({ ...answers, kubernetes: '1.35' }, undefined, { lock }).cluster).toMatchObject({
      release: { minor: 35 },
      cni: { version: 'v3.32.1' },
    });
  });
});

describe('ranges and ports', () => {
  const makeRoutedFacts = (...cidrs: string[]) =>
    buildHostFacts('debian-13', { network: { routes: cidrs.map((cidr) => ({ cidr, device: 'tun0' })) } });

  test("a range avoids the host's routes, and reaches the config and the CNI", () => {
    const result = buildValidPlan({ distro: 'k3s', cni: 'cilium' }, makeRoutedFacts('10.0.0.0/8'));
    expect(result.cluster.network).toEqual({ podCidr: '172.31.0.0/16', serviceCidr: '172.30.0.0/16' });
    expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`)).toMatchObject({
      'cluster-cidr': '172.31.0.0/16',
      'cluster-dns': '172.30.0.10',
      'flannel-backend': 'none',
    });
    expect(result.yaml('helm/cilium.values.yaml').ipam.operator.clusterPoolIPv4PodCIDRList).toEqual(['172.31.0.0/16']);
  });

  test("a VPN's halves of the default route do not move a range, but a node's address does", () => {
    expect(buildValidPlan({ distro: 'k3s' }, makeRoutedFacts('0.0.0.0/1')).cluster.network.podCidr).toBe(
      '10.42.0.0/16',
    );
    expect(
      buildValidPlan({ distro: 'k3s', nodes: [{ name: 'a', role: 'control-plane', host: 'me@10.42.0.7' }] }).cluster
        .network.podCidr,
    ).toBe('10.44.0.0/16');
  });

  test("kind maps the ingress's ports, higher ones if 80 is taken or the engine is rootless", () => {
    const url = (patch: object) =>
      findIngressUrl(
        buildValidPlan({ distro: 'kind', ingress: 'traefik' }, buildHostFacts('debian-13', patch)).cluster,
      );
    expect(url({})).toBe('http://localhost/');
    expect(url({ engines: [buildEngine({ rootless: true })] })).toBe('http://localhost:8080/');
    expect(url({ network: { listening: [80, 8080].map((port) => ({ port, protocol: 'tcp', address: '::' })) } })).toBe(
      'http://localhost:8081/',
    );
    const result = buildValidPlan({ distro: 'kind', name: 'web', ingress: 'traefik', workers: 1 });
    expect(result.yaml('kind.yaml').nodes[0].extraPortMappings).toMatchObject([
      { containerPort: 80 },
      { containerPort: 443 },
    ]);
    expect(result.yaml('helm/traefik.values.yaml').nodeSelector).toEqual({
      'kubernetes.io/hostname': 'web-control-plane',
    });
  });
});

describe("the plan follows the user's config", () => {
  test('to another port, data folder and flannel backend', () => {
    const config = {
      'https-listen-port': 7443,
      'data-dir': '/data',
      'flannel-backend': 'wireguard-native',
      disable: ['traefik'],
    };
    const result = buildValidPlan(
      { distro: 'k3s', workers: 1, config },
      buildHostFacts('debian-13', { firewall: 'ufw' }),
    );
    expect([result.yaml('nodes/worker-1/config.yaml').server, result.cluster.ingress]).toEqual([
      'https://192.0.2.10:7443',
      null,
    ]);
    expect(result.text('nodes/control-plane-1/firewall.sh')).toMatch(/allow 7443\/tcp[\s\S]* 51820\/udp/);
    expect(result.commands.join('\n')).toContain('worker-token /data/server ');
    expect(buildValidPlan({ distro: 'rke2', config: { 'data-dir': '/data' } }).commands.at(-1)).toMatch(
      /^\/data\/bin\/kubectl /,
    );
  });

  test("a patch's volumes do not replace the admission config's volume on kind", () => {
    const patch = 'kind: ClusterConfiguration\napiServer:\n  extraVolumes: [{ name: audit }]\n';
    const result = buildValidPlan({
      distro: 'kind',
      podSecurity: 'restricted',
      config: { kubeadmConfigPatches: [patch] },
    });
    expect(result.yaml('kind.yaml').kubeadmConfigPatches.at(-1)).toMatch(/name: audit[\s\S]*name: admission/);
  });

  test("the ranges avoid the API's address", () => {
    expect(buildValidPlan({ distro: 'k3s', api: { endpoint: '10.43.0.100' } }).cluster.network.serviceCidr).toBe(
      '10.44.0.0/16',
    );
  });
});

describe("what depends on the distribution's release", () => {
  const config = (answers: Partial<TestSpec>) =>
    buildValidPlan({ distro: 'rke2', ...answers }, buildHostFacts('debian-11')).yaml(`${FIRST_NODE_DIR}/config.yaml`);

  test('RKE2 gets only the keys that its release has', () => {
    expect(config({ kubernetes: '1.18', cni: 'flannel', ingress: 'none' })).toMatchObject({
      disable: ['rke2-canal', 'rke2-ingress-nginx'],
    });
    expect(config({ kubernetes: '1.18' })).not.toHaveProperty('cni');
    expect(config({ kubernetes: '1.28', ingress: 'traefik' })['ingress-controller']).toBe('none');
    expect(config({ kubernetes: '1.35', ingress: 'traefik', cni: 'flannel' })).toMatchObject({
      'ingress-controller': 'traefik',
      cni: 'flannel',
    });
    expect(config({ kubernetes: '1.24', podSecurity: 'baseline' })).toHaveProperty('kube-apiserver-arg');
    expect(config({ kubernetes: '1.25', podSecurity: 'baseline' })).toHaveProperty(
      'pod-security-admission-config-file',
    );
  });

  test("Traefik's Service type moves to another key in chart 40", () => {
    const service = (kubernetes: string) =>
      buildValidPlan({ distro: 'kubeadm', kubernetes, ingress: 'traefik' }).yaml('helm/traefik.values.yaml').service;
    expect([service('1.24'), service('1.30')]).toEqual([{ type: 'ClusterIP' }, { spec: { type: 'ClusterIP' } }]);
  });

  test('beside an ingress on host ports, Cilium chains portmap, which is installed for k3s', () => {
    const result = buildValidPlan({ distro: 'k3s', cni: 'cilium' });
    expect(result.yaml('helm/cilium.values.yaml').cni).toEqual({ chainingMode: 'portmap' });
    expect(result.text(`${FIRST_NODE_DIR}/install-cni-plugins.sh`)).toContain('for plugin in portmap;');
  });

  test('servers and agents join through the stable address, with the token in a file', () => {
    const nodes = ['a', 'b', 'c', 'd'].map((name) => ({
      name,
      role: name === 'a' ? ('worker' as const) : ('control-plane' as const),
    }));
    const result = buildValidPlan({
      distro: 'k3s',
      nodes,
      api: { endpoint: 'fd00::1' },
      config: { 'secrets-encryption': true },
    });
    const joining = { server: 'https://[fd00::1]:6443', 'token-file': '/etc/rancher/k3s/token' };
    expect(result.yaml('nodes/b/config.yaml')).toMatchObject({ 'cluster-init': true, 'tls-san': ['fd00::1'] });
    expect(result.yaml('nodes/c/config.yaml')).toMatchObject({ ...joining, 'secrets-encryption': true });
    expect(result.yaml('nodes/a/config.yaml')).toEqual({ ...joining, 'node-name': 'a', selinux: true });
  });
});

test.each(PRESETS)('the preset $id gives a plan under SELinux and under AppArmor', (preset) => {
  for (const os of ['rocky-9', 'ubuntu-24.04'])
    expect(buildValidPlan(parsePreset(preset) as TestSpec, buildHostFacts(os)).steps.length).toBeGreaterThan(1);
});

test.each([
  ['kubeadm', { ClusterConfiguration: { dns: { imageRepository: 'mirror.example.com/coredns' } } }, true],
  ['kubeadm', { InitConfiguration: { skipPhases: ['preflight'] } }, true],
  ['rke', { dns: { upstreamnameservers: ['192.0.2.53'] } }, true],
  ['kubeadm', { ClusterConfiguration: { dns: { disabled: true } } }, false],
  ['kubeadm', { InitConfiguration: { skipPhases: ['addon/coredns'] } }, false],
  ['rke', { dns: { provider: 'none' } }, false],
  ['k3s', { disable: ['coredns'] }, false],
  ['rke2', { disable: ['rke2-coredns'] }, false],
] as const)('%s with the config %j gets the connectivity test: %s', (distro, config, isTested) => {
  expect(buildValidPlan({ distro, config }).paths.includes('proof.yaml')).toBe(isTested);
});

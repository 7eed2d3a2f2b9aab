import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { ADDONS } from '../../src/addons/addons.ts';
import k3sKeys from '../../src/catalog/keys/k3s.json';
import kindKeys from '../../src/catalog/keys/kind.json';
import rkeKeys from '../../src/catalog/keys/rke.json';
import rke2Keys from '../../src/catalog/keys/rke2.json';
import { importConfig } from '../../src/importers/import-config.ts';
import type { DistroId } from '../../src/model/spec.ts';
import { checkNativeConfig } from '../../src/spec/native-config.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { formatSpec } from '../../src/spec/write-spec.ts';
import { buildValidPlan, FIRST_NODE_DIR, type TestSpec } from '../support/plans.ts';

const KIND = { kind: 'Cluster', apiVersion: 'kind.x-k8s.io/v1alpha4' };
const NODE = { address: '192.0.2.1', user: 'ops', role: ['controlplane', 'etcd', 'worker'] };
const SECRET = 'hunter2hunter2';

/** Imports the source, then plans the resulting spec as `generate` would after reading it from disk. */
function importAndPlan(
  source: string | object,
  distro?: DistroId,
  file = '/in/source.yaml',
  otherFiles: Record<string, string> = {},
) {
  const text = typeof source === 'string' ? source : stringify(source, { aliasDuplicateObjects: false });
  const result = importConfig({ file, text, output: '/out', read: (path) => otherFiles[path] ?? null }, distro);
  const read = { ...parseSpec(formatSpec(result.spec), 'spec', ADDONS).spec, distro: result.spec.distro };
  const generated = buildValidPlan(checkNativeConfig(read, () => ({})));
  const findingsWithId = (id: string) => result.findings.filter((finding) => finding.id === id);
  const shared = result.files.filter(({ isSecret }) => !isSecret);
  return {
    ...result,
    text,
    generated,
    findingsWithId,
    visible: JSON.stringify([result.spec, result.findings, shared]),
  };
}

describe('format detection', () => {
  it.each([
    ['flannel-iface: eth1', '/rke2/config.yaml', 'k3s'],
    ['{tls-san: a, tokn: b, selnux: true}', '/k3s/config.yaml', 'k3s'],
    ['profile: cis', '/k3s/config.yaml', 'rke2'],
    ['selinux: true', '/k3s/etc/rancher/rke2/config.yaml', 'rke2'],
    ['token-file: /etc/rancher/k3s/token', '/config.yaml', 'k3s'],
  ])('detects %s in %s as %s', (text, file, distro) => {
    expect(importAndPlan(text, undefined, file).spec.distro).toBe(distro);
  });

  it.each([
    ['selinux: true', /k3s or of RKE2/],
    ['apiVersion: v1\nkind: Pod', /Kubernetes object/],
    ['services: {web: {image: nginx}}', /not the config/],
    ['distro: k3s', /already a spec/],
    ['# nothing', /no settings/],
    ['ELF\0{{', /not a text file/],
    ['[a, b]', /not the config/],
    [`token: *${SECRET}`, /^This is not valid YAML\.$/],
  ])('refuses %j', (text, message) => {
    expect(() => importAndPlan(text)).toThrow(message);
  });

  it('refuses a distribution that the source cannot be converted to', () => {
    expect(() => importAndPlan(KIND, 'rke2')).toThrow(/cannot be converted/);
  });
});

describe('k3s and RKE2', () => {
  it('imports a server and keeps values as they are written', () => {
    const { spec, generated, findingsWithId, files, visible } = importAndPlan(
      [
        'write-kubeconfig-mode: 0644',
        `token: ${SECRET}`,
        'tls-san: k8s.example.com',
        'tls-san+: [192.0.2.9]',
        'disable: traefik,servicelb',
        'service-cidr: 10.50.0.0/16',
        'node-name: edge',
        'node-ip: 192.0.2.1',
        'etcd-snapshot-name: 1.20',
        `datastore-endpoint: mysql://u:${SECRET}/x@tcp(db:3306)/k3s`,
        `kube-apiserver-arg: [v=2, oidc-client-secret=${SECRET}]`,
        'flanel-backend: host-gw',
      ].join('\n'),
      'k3s',
    );
    expect(spec.ingress).toBe('none');
    expect(generated.yaml('nodes/edge/config.yaml')).toMatchObject({
      'write-kubeconfig-mode': '0644',
      'etcd-snapshot-name': '1.20',
      'token-file': '/etc/rancher/k3s/token',
      'tls-san': ['k8s.example.com', '192.0.2.9'],
      disable: ['traefik', 'servicelb'],
      'cluster-dns': '10.50.0.10',
      'node-ip': '192.0.2.1',
      'kube-apiserver-arg': ['v=2'],
    });
    expect(findingsWithId('import-credential').map(({ line }) => line)).toEqual([2, 10, 11]);
    expect(findingsWithId('import-unknown-key')).toMatchObject([{ line: 12, fix: 'Did you mean flannel-backend?' }]);
    expect(files).toEqual([{ path: '.kubeusher/local/token', text: `${SECRET}\n`, isSecret: true }]);
    expect(visible).not.toContain(SECRET);
  });

  it.each(['https://lb.example.com:9345', 'https://lb.example.com'])(
    'imports an agent that joins %s as a worker',
    (server) => {
      const { spec, generated } = importAndPlan({ server, token: SECRET, 'node-label': ['a=b'] }, 'rke2');
      expect(spec.nodes?.map(({ role }) => role)).toEqual(['control-plane', 'worker']);
      expect(generated.yaml('nodes/worker-1/config.yaml')).toMatchObject({ server, 'node-label': ['a=b'] });
      expect(generated.yaml(`${FIRST_NODE_DIR}/config.yaml`)).not.toHaveProperty('node-label');
    },
  );

  it.each([
    ['k3s', { 'flannel-ipv6-masq': true }],
    ['k3s', { 'flannel-backend': 'none', 'disable-network-policy': true }],
    ['k3s', { 'flannel-backend': 'none' }],
    ['k3s', {}],
    ['rke2', {}],
  ] as const)('keeps the second family of %s with %j', (distro, more) => {
    const source = {
      'cluster-cidr': '10.60.0.0/16,fd00:60::/56',
      'service-cidr': '10.61.0.0/16,fd00:61::/112',
      'node-ip': ['192.0.2.1,2001:db8::1'],
      ...more,
    };
    const { generated, findingsWithId } = importAndPlan(source, distro);
    const config = generated.yaml(`${FIRST_NODE_DIR}/config.yaml`);
    expect([config, findingsWithId('import-differs')]).toMatchObject([source, []]);
    // These must be the same on every server of a running cluster.
    for (const key of ['flannel-ipv6-masq', 'disable-network-policy'])
      expect(config[key] ?? false).toBe(more[key] ?? false);
  });

  it.each([
    ['k3s', { 'flannel-backend': 'none' }],
    ['rke2', { cni: 'none' }],
    ['kind', { ...KIND, networking: { disableDefaultCNI: true } }],
    ['rke', { nodes: [NODE], network: { plugin: 'none' } }],
  ] as const)("keeps a user's own CNI on %s", (distro, source) => {
    const { spec, generated } = importAndPlan(source, distro);
    expect([spec.cni, generated.cluster.cni]).toEqual(['none', null]);
  });

  it('reports what a spec cannot express', () => {
    const { spec, findingsWithId } = importAndPlan({
      cni: ['multus', 'cilium'],
      'cluster-cidr': 'fd00::/56,10.60.0.0/16',
    });
    expect(spec).toMatchObject({ cni: 'cilium', network: { podCidr: ['10.60.0.0/16', 'fd00::/56'] } });
    expect(findingsWithId('import-differs').map(({ line }) => line)).toEqual([1, 4]);
  });
});

describe('kind', () => {
  it("keeps ipFamily: dual, with kind's own ranges", () => {
    expect(importAndPlan({ ...KIND, networking: { ipFamily: 'dual' } }).generated.yaml('kind.yaml').networking).toEqual(
      {
        ipFamily: 'dual',
        podSubnet: '10.244.0.0/16,fd00:10:244::/56',
        serviceSubnet: '10.96.0.0/16,fd00:10:96::/112',
      },
    );
  });

  it('migrates old patches, and keeps mounts pointing to the same files', () => {
    const { spec, generated } = importAndPlan({
      kind: 'Cluster',
      apiVersion: 'kind.sigs.k8s.io/v1alpha3',
      nodes: [{ image: 'kindest/node:v1.16.3', extraMounts: [{ hostPath: 'data', containerPath: '/data' }] }],
      kubeadmConfigPatches: [
        'apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\nmetadata: {name: config}\napiServer: {extraArgs: {v: 4}}',
        'apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nnodeRegistration: {kubeletExtraArgs: [{name: v, value: "2"}]}',
        `kind: JoinConfiguration\ndiscovery: {bootstrapToken: {token: ${SECRET}}}`,
      ],
      kubeadmConfigPatchesJson6902: [
        { group: 'kubeadm.k8s.io', version: 'v1beta1', kind: 'K', name: 'n', patch: '[]' },
      ],
    });
    const config = generated.yaml('kind.yaml');
    expect(spec.kubernetes).toBe('v1.16.3');
    expect(config.networking.serviceSubnet).toBe('10.96.0.0/12');
    expect(config.nodes[0].extraMounts).toEqual([{ hostPath: '../in/data', containerPath: '/data' }]);
    expect(config.kubeadmConfigPatchesJSON6902).toEqual([{ kind: 'K', patch: '[]' }]);
    expect(config.kubeadmConfigPatches.map((text: string) => parse(text))).toEqual([
      { kind: 'ClusterConfiguration', apiServer: { extraArgs: { v: '4' } } },
      { kind: 'InitConfiguration', nodeRegistration: { kubeletExtraArgs: { v: '2' } } },
    ]);
  });

  it('keeps an image that the catalog lacks', () => {
    const { spec, generated } = importAndPlan({ ...KIND, nodes: [{ image: 'example.com/node:v1.30.99' }] });
    expect(spec.kubernetes).toBe('1.30');
    expect(generated.yaml('kind.yaml').nodes[0].image).toBe('example.com/node:v1.30.99');
  });
});

describe('RKE', () => {
  const source = {
    cluster_name: 'prod',
    kubernetes_version: 'v1.28.15-rancher1-1',
    nodes: [
      {
        address: 'w.example.com',
        internal_address: '192.0.2.2',
        hostname_override: 'w',
        user: 'ops',
        port: 2222,
        role: ['worker'],
        labels: { tier: 1 },
        taints: [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }],
      },
      { ...NODE, role: ['controlplane', 'etcd'], hostname_override: 'cp', ssh_key: SECRET },
    ],
    authentication: { sans: ['k8s.example.com'] },
    network: { plugin: 'calico', mtu: 1400 },
    monitoring: { provider: 'none' },
    private_registries: [{ url: 'registry.example.com', password: SECRET, is_default: true }],
    services: {
      etcd: { backup_config: { interval_hours: 6, s3backupconfig: { bucket_name: 'b', secret_key: SECRET } } },
      'kube-api': {
        pod_security_configuration: 'restricted',
        extra_env: ['A=b', `AWS_SECRET_ACCESS_KEY=${SECRET}`, `HTTP_PROXY=me:${SECRET}@proxy:3128`],
        audit_log: { enabled: true, configuration: { max_age: 5, policy: { kind: 'Policy' } } },
        secrets_encryption_config: { enabled: true, custom_config: { keys: [SECRET] } },
      },
      kubelet: { extra_args: { 'max-pods': 200 } },
    },
    ingress: { extra_envs: [{ name: 'API_TOKEN', value: SECRET }] },
    addons: `kind: ConfigMap\nmetadata:\n  name: a\n---\nkind: Secret\nmetadata: {name: b}\ndata: {x: ${SECRET}}\n`,
    addons_include: ['apps/web.yaml', 'https://example.com/a.yaml', `https://me:${SECRET}@example.com/b.yaml`],
  };

  it('keeps its settings through import and generate', () => {
    const { spec, generated, files, visible } = importAndPlan(source);
    expect(spec).toMatchObject({ name: 'prod', podSecurity: 'restricted' });
    expect(spec.nodes?.map(({ host }) => host)).toEqual(['ssh://ops@w.example.com:2222', 'ops@192.0.2.1']);
    expect(spec.manifests).toEqual([
      'addons.yaml',
      '.kubeusher/local/addon-secrets.yaml',
      '../in/apps/web.yaml',
      'https://example.com/a.yaml',
    ]);
    expect(parse(files[0]?.text ?? '')).toEqual({
      kind: 'ConfigMap',
      metadata: { name: 'a', namespace: 'kube-system' },
    });
    expect(generated.yaml('cluster.yml')).toMatchObject({
      kubernetes_version: source.kubernetes_version,
      network: source.network,
      authentication: source.authentication,
      nodes: [
        { address: '192.0.2.1', role: ['controlplane', 'etcd'], ssh_key_path: './.kubeusher/local/ssh-key-node-cp' },
        { ...source.nodes[0], port: '2222', labels: { tier: '1' } },
      ],
      services: { 'kube-api': { extra_env: ['A=b'] }, kubelet: { extra_args: { 'max-pods': '200' } } },
    });
    expect(visible).not.toContain(SECRET);
  });

  it('is converted to RKE2', () => {
    const { spec, generated, findingsWithId, visible, files } = importAndPlan(source, 'rke2');
    expect(generated.cluster.release.minor).toBe(28);
    expect(generated.yaml('nodes/cp/config.yaml')).toMatchObject({
      cni: 'calico',
      'ingress-controller': 'ingress-nginx',
      'node-taint': ['CriticalAddonsOnly=true:NoExecute'],
      disable: ['rke2-metrics-server'],
      'system-default-registry': 'registry.example.com',
      'etcd-snapshot-schedule-cron': '0 */6 * * *',
      'etcd-s3': true,
      'etcd-s3-bucket': 'b',
      'audit-policy-file': '/etc/rancher/rke2/audit-policy.yaml',
      'kube-apiserver-arg': ['audit-log-maxage=5'],
      'kube-apiserver-extra-env': ['A=b'],
    });
    expect(generated.yaml('nodes/w/config.yaml')).toMatchObject({
      'node-ip': '192.0.2.2',
      'node-external-dns': ['w.example.com'],
      'node-label': ['tier=1'],
      'node-taint': ['gpu=yes:NoSchedule'],
      'kubelet-arg': ['max-pods=200'],
    });
    expect(files.map(({ path }) => path)).toContain('files/audit-policy.yaml');
    expect(spec.files).toContainEqual({
      from: 'files/audit-policy.yaml',
      to: spec.config['audit-policy-file'],
      role: 'control-plane',
    });
    expect(findingsWithId('import-no-equivalent')).toMatchObject([{ message: expect.stringContaining('network.mtu') }]);
    expect(visible).not.toContain(SECRET);
  });

  it('reports a minor that RKE2 lacks', () => {
    const { spec, findingsWithId } = importAndPlan(
      { kubernetes_version: 'v1.16.15-rancher1-4', nodes: [NODE] },
      'rke2',
    );
    expect(spec.kubernetes).toBe('1.18');
    expect(findingsWithId('import-version')).toMatchObject([{ severity: 'warning', line: 1 }]);
  });

  it('keeps split roles on RKE2, and reports them on RKE', () => {
    const nodes = ['controlplane', 'etcd', 'worker'].map((role, n) => ({ address: `192.0.2.${n + 1}`, role: [role] }));
    const { generated } = importAndPlan({ nodes }, 'rke2');
    expect(generated.yaml('nodes/192.0.2.1/config.yaml')).toMatchObject({
      'disable-etcd': true,
      server: 'https://192.0.2.2:9345',
    });
    expect(generated.yaml('nodes/192.0.2.2/config.yaml')).toMatchObject({ 'disable-apiserver': true });
    expect(importAndPlan({ nodes }).findingsWithId('import-differs')).toHaveLength(2);
  });
});

it.each<[TestSpec, string]>([
  [{ distro: 'kind', kubernetes: '1.34', podSecurity: 'baseline', ingress: 'nginx', workers: 2 }, 'kind.yaml'],
  [{ distro: 'kind', kubernetes: '1.21', podSecurity: 'baseline', api: { sans: ['a.example'] } }, 'kind.yaml'],
  [
    { distro: 'k3s', podSecurity: 'restricted', ingress: 'none', api: { sans: ['a.example'] } },
    `${FIRST_NODE_DIR}/config.yaml`,
  ],
  [
    { distro: 'rke2', podSecurity: 'baseline', cni: 'cilium', config: { profile: 'cis' } },
    `${FIRST_NODE_DIR}/config.yaml`,
  ],
  [{ distro: 'rke', kubernetes: '1.30', podSecurity: 'baseline', cni: 'flannel', workers: 1 }, 'cluster.yml'],
])('a file generated from %j is the same after import and generate', (settings, file) => {
  const first = buildValidPlan(settings);
  const otherFiles = first.files.flatMap(({ path, text }) => [
    [`/in/${path}`, text],
    [`/in/.kubeusher/base/${path}`, text],
  ]);
  const { generated } = importAndPlan(first.text(file), undefined, `/in/${file}`, Object.fromEntries(otherFiles));
  expect(generated.yaml(file)).toEqual(first.yaml(file));
});

describe('every known key', () => {
  const SAMPLES: Record<string, (mark: number) => unknown> = {
    string: (mark) => `m${mark}`,
    int: (mark) => mark,
    list: (mark) => [`m${mark}`],
    map: (mark) => ({ k: `m${mark}` }),
    bool: () => true,
  };
  const IS_SECRET = /(^|[._-])(token|password|secret[-_]key|access[-_]key|ssh_key)$|Secret$|Password$/;

  function setAtPath(parent: Record<string, unknown>, [part = '', ...rest]: string[], value: unknown): void {
    const key = part.replace('[]', '').replace('*', 'any');
    if (rest.length === 0) parent[key] = value;
    else parent[key] ??= part.endsWith('[]') ? [{}] : {};
    if (rest.length > 0) setAtPath([parent[key]].flat()[0] as Record<string, unknown>, rest, value);
  }

  it.each<[string, DistroId, Record<string, string>, object]>([
    ['k3s', 'k3s', k3sKeys, {}],
    ['RKE2', 'rke2', rke2Keys, {}],
    ['kind', 'kind', kindKeys, { ...KIND, nodes: [{}, {}] }],
    ['RKE', 'rke', rkeKeys, { nodes: [{ ...NODE, address: '192.0.2.2' }, NODE] }],
    ['RKE', 'rke2', rkeKeys, { nodes: [{ ...NODE, address: '192.0.2.2' }, NODE] }],
  ])(
    'of %s appears in the files for %s or in a finding, and no credential does',
    (label, distro, keys, base) => {
      const all = Object.keys(keys);
      const leaves = all.filter(
        (key) => !all.some((other) => other.startsWith(`${key}.`) || other.startsWith(`${key}[`)),
      );
      const isConverted = label === 'RKE' && distro === 'rke2';
      const checkKeys = (chosen: string[]): void => {
        const source = structuredClone(base) as Record<string, unknown>;
        const samples = chosen.map((key, index) => {
          const [mark, type] = [700_000 + index, keys[key]?.split(' ')[0] ?? ''];
          setAtPath(source, key.split('.'), SAMPLES[type]?.(mark));
          return { key, mark, type, name: key.split('.').at(-1) ?? '' };
        });
        const { text, findings, files, generated, visible } = importAndPlan(source, distro);
        const written = [...generated.files, ...files].map((file) => file.text).join('\n');
        const lines = text.split('\n');
        const lost = samples.filter(({ key, mark, type, name }) => {
          if (IS_SECRET.test(key) && type === 'string') expect(visible, key).not.toContain(`${mark}`);
          // In a conversion to RKE2, these booleans only affect other keys. The tests of RKE2 and of snapshots cover them.
          if (type === 'bool' && isConverted && /(enabled|snapshot|is_default|fail_swap_on)$/.test(key)) return false;
          const trace = type === 'bool' ? `${name}: true` : `${mark}`;
          const line = lines.findIndex((candidate) => candidate.includes(trace)) + 1;
          const namePattern = new RegExp(`(^|[ .(])${name}([ ,.)[:]|$)`);
          const isReported = findings.some(
            (finding) =>
              finding.file &&
              finding.line &&
              finding.line <= line + (type === 'bool' ? lines.length : 0) &&
              namePattern.test(finding.message),
          );
          return !written.includes(trace) && !isReported;
        });
        expect(lost.map(({ key }) => key)).toEqual([]);
      };
      checkKeys(leaves);
      fc.assert(fc.property(fc.shuffledSubarray(leaves, { minLength: 1, maxLength: 30 }), checkKeys), {
        seed: 3,
        numRuns: 60,
      });
    },
    120_000,
  );
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples have variables in this syntax
import { expect, it } from 'vitest';
import { buildValidPlan } from '../support/plans.ts';
import { API_VERSIONS, buildKubeadmConfig, TOKEN } from './kubeadm-samples.ts';
import { importFiles } from './support.ts';

const header = (kind: string, version = 'v1beta3') => `apiVersion: kubeadm.k8s.io/${version}\nkind: ${kind}\n`;

it.each(API_VERSIONS)('imports %s, and reports what the release has removed at its line', (version) => {
  const text = buildKubeadmConfig(version, 'v1.34.2');
  const { spec, list, visible } = importFiles({ k: text });
  const findLine = (word: string) => text.split('\n').findIndex((line) => line.includes(word)) + 1;
  expect(spec).toMatchObject({
    name: 'prod',
    kubernetes: 'v1.34.2',
    network: { podCidr: '10.1.0.0/16', serviceCidr: '10.96.0.0/12' },
    api: { endpoint: 'api.example.com', sans: ['k.example.com'] },
    nodes: [
      { name: 'a', role: 'control-plane', address: '192.0.2.1' },
      { name: 'b', role: 'worker', address: '192.0.2.2' },
    ],
  });
  expect(spec.config).toEqual({
    ClusterConfiguration: { apiServer: { extraArgs: { 'audit-log-maxage': '30' } } },
    KubeletConfiguration: { maxPods: 50 },
    KubeProxyConfiguration: { mode: 'ipvs' },
  });
  expect(spec.nodes?.[0].config).toEqual({
    InitConfiguration: { nodeRegistration: { taints: [] }, timeouts: { controlPlaneComponentHealthCheck: '8m0s' } },
  });
  expect(list('flag-removed')).toEqual([expect.stringContaining(`k:${findLine('insecure-port')} `)]);
  expect(list('import-dropped').map((finding) => finding.split(' ')[0])).toEqual([
    `k:${findLine('dockershim')}`,
    `k:${findLine('cgroupfs')}`,
  ]);
  expect(visible).not.toContain(TOKEN);
});

it('reads the ConfigMaps of a running cluster, with its control planes', () => {
  const { spec, list } = importFiles({
    k: `apiVersion: v1
kind: List
items:
- kind: ConfigMap
  data:
    ClusterConfiguration: |
      apiVersion: kubeadm.k8s.io/v1beta2
      kind: ClusterConfiguration
      kubernetesVersion: v1.20.4
      typo: 1
    ClusterStatus: |
      apiVersion: kubeadm.k8s.io/v1beta2
      kind: ClusterStatus
      apiEndpoints: {a: {advertiseAddress: 192.0.2.1, bindPort: 6443}, b: {advertiseAddress: 192.0.2.2}}
- kind: ConfigMap
  data:
    kubelet: "apiVersion: kubelet.config.k8s.io/v1beta1\\nkind: KubeletConfiguration\\nmaxPods: 9"
- kind: Secret`,
  });
  expect(spec).toMatchObject({ kubernetes: 'v1.20.4', config: { KubeletConfiguration: { maxPods: 9 } } });
  expect(spec.nodes?.map(({ name, role, address }) => `${name} ${role} ${address}`)).toEqual([
    'a control-plane 192.0.2.1',
    'b control-plane 192.0.2.2',
  ]);
  expect(list('import-unknown-key')).toEqual([expect.stringMatching(/^k:10 /)]);
  expect(list('import-dropped')).toEqual([expect.stringMatching(/^k:18 This Secret/)]);
});

it('imports a generated config back to the same files', () => {
  const nodes = [{ name: 'a', role: 'control-plane', address: '192.0.2.1' }];
  const before = buildValidPlan({ distro: 'kubeadm', name: 'x', podSecurity: 'baseline', nodes });
  const files = Object.fromEntries(
    ['kubeadm.yaml', 'admission.yaml'].map((name) => [name, before.text(`nodes/a/${name}`)]),
  );
  const { spec, generated } = importFiles(files);
  expect(spec.podSecurity).toBe('baseline');
  expect(generated.text('nodes/a/kubeadm.yaml')).toBe(files['kubeadm.yaml']);
});

it('adds the first control plane to a JoinConfiguration', () => {
  const join = `controlPlane: {certificateKey: ${'a'.repeat(64)}}\ndiscovery: {bootstrapToken: {apiServerEndpoint: "lb:6443"}}`;
  const { spec, visible } = importFiles({ k: header('JoinConfiguration') + join });
  expect(spec).toMatchObject({
    api: { endpoint: 'lb' },
    nodes: [{ name: 'control-plane-1' }, { name: 'control-plane-2' }],
  });
  expect(visible).not.toContain('aaaa');
});

it('names the variables of a template, and leaves the CNI to a cluster without kube-proxy', () => {
  const init = 'localAPIEndpoint: {advertiseAddress: "${IP}"}\nskipPhases: [addon/kube-proxy]';
  const { spec, list } = importFiles({ k: header('InitConfiguration') + init });
  expect(spec.cni).toBe('none');
  expect(list('import-unresolved')).toEqual([expect.stringMatching(/^k:3 .*\$\{IP\}/)]);
  expect(list('import-version')).toHaveLength(1);
});

it('keeps an argument that is repeated', () => {
  const args = 'apiServer: {extraArgs: [{name: api-audiences, value: a}, {name: api-audiences, value: b}]}';
  const { generated } = importFiles({ k: header('ClusterConfiguration', 'v1beta4') + args });
  expect(generated.text('nodes/control-plane-1/kubeadm.yaml').match(/api-audiences/g)).toHaveLength(2);
});

it('refuses a version that upgrade does not read', () => {
  expect(() => importFiles({ k: header('MasterConfiguration', 'v1alpha2') })).toThrow(/v1beta1 to v1beta4/);
});

import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { getSharedPath } from '../../support/shared-data.ts';
import { upgraded } from './configs-support.ts';

/** Returns the two sides of a diff whose lines start with a space, `<` for the old side or `>` for the new. */
function splitDiff(diff: string) {
  const side = (without: string) =>
    diff
      .slice(1)
      .split('\n')
      .filter((line) => !line.startsWith(without))
      .map((line) => line.slice(1))
      .join('\n');
  return [side('>'), side('<')];
}

function expectDiff(diff: string, to: number, from = to) {
  const [before, after] = splitDiff(diff);
  const crlf = (text: string) => text.replaceAll('\n', '\r\n');
  const result = upgraded(before, to, from);
  expect(result.text).toBe(after);
  expect(upgraded(crlf(before), to, from).text).toBe(crlf(after));
  return result;
}

const KIND = ' kind: Cluster\n apiVersion: kind.x-k8s.io/v1alpha4';

describe('kind', () => {
  test.for([18, 19, 24, 25, 38])('the config with PodSecurityPolicy and no policy, for 1.%i', (to, context) => {
    const { text, findings } = upgraded(readFileSync(getSharedPath(context, 'cases/kind-v1alpha3.yaml'), 'utf8'), to);
    expect(parse(text).apiVersion).toBe('kind.x-k8s.io/v1alpha4');
    expect(text).not.toMatch(/kubeadm\.k8s\.io|metadata/);
    expect([text.includes('DynamicAuditing'), text.includes('PodSecurityPolicy')]).toEqual([to < 19, to < 25]);
    expect(findings.some(({ message }) => message.includes('enforcement is lost'))).toBe(to >= 25);
  });

  test('v1alpha3, with patches edited inside their strings', () => {
    const { problems } = expectDiff(
      `
 kind: Cluster
<apiVersion: kind.sigs.k8s.io/v1alpha3
>apiVersion: kind.x-k8s.io/v1alpha4
>networking:
>  serviceSubnet: 10.96.0.0/12
 kubeadmConfigPatches:
 - | # for the API server
<  apiVersion: kubeadm.k8s.io/v1beta2
   kind: ClusterConfiguration
<  metadata:
<    name: config

   apiServer:
     extraArgs:
<      enable-admission-plugins: 'PodSecurityPolicy,AlwaysPullImages' # strict
<      v: 4
>      enable-admission-plugins: 'AlwaysPullImages' # strict
>      v: "4"
   ---
   kind: KubeletConfiguration
<  featureGates:
<    TTLAfterFinished: true
<kubeadmConfigPatchesJson6902:
>kubeadmConfigPatchesJSON6902:
 - group: kubeadm.k8s.io
<  version: v1beta2
>  version: v1beta3
   kind: ClusterConfiguration
<  name: config
   patch: |
<    - op: add
<      path: /apiServer/extraArgs/insecure-port
<      value: "0"
     - {op: add, path: /apiServer/certSANs/-, value: dev}
`,
      34,
    );
    expect(problems).toEqual(['12 warning admission-plugin-removed']);
  });

  test("gates, APIs, and a node's image and patches", () => {
    const { problems, findings } = expectDiff(
      `
${KIND}
 featureGates:
<  EphemeralContainers: true
<  SidecarContainers: false
   MemoryQoS: true
<runtimeConfig:
<  batch/v2alpha1: "false"
 nodes:
 - image: kindest/node:v1.21.1@sha256:0123
   kubeadmConfigPatches:
<  - "kind: JoinConfiguration\\napiVersion: kubeadm.k8s.io/v1beta2\\n"
>  - "kind: JoinConfiguration\\n"
   - |-
     kind: InitConfiguration
     nodeRegistration:
       kubeletExtraArgs:
<        - name: node-labels
<          value: a=b
>        node-labels: a=b
`,
      34,
    );
    expect(problems).toEqual(['5 warning feature-gate-removed', '10 warning config-version-pinned']);
    expect(findings.find(({ id }) => id === 'config-version-pinned')?.fix).toMatch(/node:v1\.34\.\d+@sha256:\w{64}/);
  });

  test('JSON patches to arguments are converted to patches to lists', () => {
    const { problems } = expectDiff(
      `
${KIND}
 kubeadmConfigPatchesJSON6902:
 - group: kubeadm.k8s.io
<  version: v1beta3
>  version: v1beta4
   kind: ClusterConfiguration
   patch: |
     - op: add
<      path: /apiServer/extraArgs/v
<      value: "2"
>      path: /apiServer/extraArgs/-
>      value:
>        name: v
>        value: "2"
     - op: remove
       path: /scheduler/extraArgs/profiling
`,
      36,
    );
    expect(problems).toEqual(['11 error kind-patch']);
  });

  test('patches for several versions stay separate, and an invalid one is reported', () => {
    const diff = `
${KIND}
 kubeadmConfigPatches:
 - "{kind: InitConfiguration, apiVersion: kubeadm.k8s.io/v1beta2}"
 - "{kind: InitConfiguration, apiVersion: kubeadm.k8s.io/v1beta3}"
 - "kind: ["
`;
    expect(expectDiff(diff, 34).problems).toEqual(['6 error config-unreadable']);
    expect(expectDiff(diff, 36).problems).toEqual([
      '4 error kind-patch',
      '5 error kind-patch',
      '6 error config-unreadable',
    ]);
  });
});

describe('kubeadm', () => {
  test('v1beta1 to v1beta4', () => {
    const { problems } = expectDiff(
      `
<apiVersion: kubeadm.k8s.io/v1beta1
>apiVersion: kubeadm.k8s.io/v1beta4
 kind: JoinConfiguration
 discovery:
<  timeout: 9m # slow link
   tlsBootstrapToken: x
 nodeRegistration:
<  criSocket: /run/containerd/containerd.sock
<  kubeletExtraArgs: {max-pods: 60, network-plugin: cni}
>  criSocket: unix:///run/containerd/containerd.sock
>  kubeletExtraArgs: [{name: max-pods, value: "60"}]
>timeouts:
>  discovery: 9m # slow link
>  controlPlaneComponentHealthCheck: 8m
 ---
<apiVersion: kubeadm.k8s.io/v1beta1
>apiVersion: kubeadm.k8s.io/v1beta4
 kind: ClusterConfiguration
 kubernetesVersion: v1.14.1
<dns:
<  type: kube-dns
<featureGates:
<  IPv6DualStack: true
 apiServer:
<  timeoutForControlPlane: 8m
   extraArgs:
     # at rest
<    experimental-encryption-provider-config: /etc/key.yaml # secret
<    profiling: false
>    - name: encryption-provider-config
>      value: /etc/key.yaml # secret
>    - name: profiling
>      value: "false"
<---
<apiVersion: kubeadm.k8s.io/v1beta1
<kind: ClusterStatus
`,
      34,
    );
    expect(problems).toEqual(['12 warning config-version-pinned', '14 warning kubeadm-field']);
  });

  test('shared arguments keep their meaning', () => {
    const { text } = upgraded(
      `apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
apiServer:
  extraArgs: &common
    feature-gates: &gates TTLAfterFinished=true
    v: 2
controllerManager:
  extraArgs:
    <<: *common
    profiling: "false"
    feature-gates: *gates
scheduler:
  extraArgs: *common
`,
      34,
    );
    const { apiServer, controllerManager, scheduler } = parse(text);
    const common = [{ name: 'v', value: '2' }];
    expect([apiServer.extraArgs, scheduler.extraArgs]).toEqual([common, common]);
    expect(controllerManager.extraArgs).toHaveLength(2);
    expect(controllerManager.extraArgs).toEqual(
      expect.arrayContaining([...common, { name: 'profiling', value: 'false' }]),
    );
  });

  test('JSON stays JSON', () => {
    const config = {
      apiVersion: 'kubeadm.k8s.io/v1beta3',
      kind: 'ClusterConfiguration',
      scheduler: { extraArgs: { v: '2' } },
    };
    const { text } = upgraded(JSON.stringify(config, null, 2), 31);
    expect(JSON.parse(text).scheduler.extraArgs).toEqual([{ name: 'v', value: '2' }]);
  });

  test('a running cluster keeps what it still needs', () => {
    const { problems } = expectDiff(
      `
<apiVersion: kubeadm.k8s.io/v1beta2
>apiVersion: kubeadm.k8s.io/v1beta3
 kind: ClusterConfiguration
 apiServer:
   extraArgs:
     enable-admission-plugins: PodSecurityPolicy
<    feature-gates: TTLAfterFinished=true,PodSecurity=true
>    feature-gates: PodSecurity=true
`,
      34,
      23,
    );
    expect(problems).toEqual([1, 5, 6].map((line) => `${line} warning change-deferred`));
  });

  test.each([
    ['v1alpha3', 34, '', '1 error config-too-old'],
    ['v1beta4', 30, '', '1 error config-too-new'],
    ['v1beta3', 24, 'nodeRegistration: {criSocket: /var/run/dockershim.sock}', '3 error dockershim-removed'],
  ])('%s for 1.%i with %j needs a manual edit', (version, to, body, problem) => {
    const text = `apiVersion: kubeadm.k8s.io/${version}\nkind: InitConfiguration\n${body}\n`;
    expect(upgraded(text, to)).toMatchObject({ text, problems: [problem] });
  });

  test("kube-proxy's config", () => {
    const diff = `
 apiVersion: kubeproxy.config.k8s.io/v1alpha1
 kind: KubeProxyConfiguration
<udpIdleTimeout: 250ms
<featureGates: {SupportIPVSProxyMode: true}
 mode: userspace
`;
    expect(expectDiff(diff, 26).problems).toEqual(['5 error config-field-removed']);
  });
});

describe('admission and audit', () => {
  test.each([
    [24, 'v1beta1'],
    [25, 'v1'],
  ])('1.%i gets PodSecurityConfiguration %s', (to, version) => {
    const diff = `
<apiVersion: apiserver.k8s.io/v1alpha1
>apiVersion: apiserver.config.k8s.io/v1
 kind: AdmissionConfiguration
 plugins:
 - name: PodSecurity
   configuration:
<    apiVersion: pod-security.admission.config.k8s.io/v1alpha1
>    apiVersion: pod-security.admission.config.k8s.io/${version}
     kind: PodSecurityConfiguration
`;
    expect(expectDiff(diff, to).problems).toEqual([]);
  });

  test('an audit policy moves only when it must', () => {
    const text = 'apiVersion: audit.k8s.io/v1beta1\nkind: Policy\n';
    expect([upgraded(text, 23).text, upgraded(text, 24).text]).toEqual([text, text.replace('beta1', '')]);
  });
});

describe('flags', () => {
  test('k3s and RKE2', () => {
    const diff = `
 kube-apiserver-arg+:
<- enable-admission-plugins=NodeRestriction,PodSecurityPolicy
<- "--service-account-api-audiences=a"
<- feature-gates=RemoveSelfLink=false
>- enable-admission-plugins=NodeRestriction
>- "--api-audiences=a"
<kubelet-arg: container-runtime=remote
 token: x
`;
    expect(expectDiff(diff, 28).problems).toEqual([
      '2 warning admission-plugin-removed',
      '4 warning feature-gate-removed',
    ]);
  });

  test('a file with nothing else in it stays readable', () => {
    expect(parse(upgraded('kubelet-arg:\n- network-plugin=cni\n', 28).text)).toEqual({});
  });

  test('RKE', () => {
    const diff = `
 kubernetes_version: v1.23.16-rancher2-3
 services:
   kube-api:
<    pod_security_policy: true
     admission_configuration:
       apiVersion: apiserver.config.k8s.io/v1
       plugins:
       - configuration:
<          apiVersion: pod-security.admission.config.k8s.io/v1beta1
>          apiVersion: pod-security.admission.config.k8s.io/v1
<  kube-controller:
<    extra_args:
<      pod-eviction-timeout: 30s
`;
    expect(expectDiff(diff, 27).problems).toEqual([
      '1 warning config-version-pinned',
      '4 warning admission-plugin-removed',
      '12 warning flag-removed',
    ]);
  });

  test('a static pod', () => {
    const diff = `
 apiVersion: v1
 kind: Pod
 spec:
   containers:
   - image: registry.k8s.io/kube-scheduler:v1.34.1
     command:
     - /usr/local/bin/kube-scheduler
<    - --port
<    - "0"
<    - --logtostderr
     - --leader-elect=true
<    args: [--feature-gates, "CSIMigration=true,MemoryQoS=true"]
>    args: [--feature-gates, "MemoryQoS=true"]
   - command: [server, --port=0]
`;
    expect(expectDiff(diff, 34).problems).toEqual([]);
  });

  test.each([
    'services:\n  scheduler:\n    extra_args: {port: 1}\n',
    'apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nfeatureGates: {CSIMigration: true}\n',
    '- kubelet-arg\n',
    'just text\n',
  ])('%j is left alone', (text) => {
    expect(upgraded(text, 34)).toMatchObject({ text, findings: [] });
  });
});

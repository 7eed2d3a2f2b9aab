import { describe, expect, test } from 'vitest';
import { buildHostFacts } from '../support/facts.ts';
import { ON_CGROUP_V1, startKubeadm } from '../support/kubeadm-cluster.ts';
import { buildValidPlan, FIRST_NODE_DIR } from '../support/plans.ts';
import { buildNodeSpecs, KUBEADM_SPEC } from '../support/running-cluster.ts';

const CHANGES = /replace \S+|drain \w+/;
const UPGRADES = /upgrade-kubeadm\.sh .*/;
const withArguments = (extraArgs: object) => ({ ClusterConfiguration: { apiServer: { extraArgs } } });

describe('on cgroup v1', () => {
  test('1.35 gets its kubelet setting before the first drain, and every node skips SystemVerification', async () => {
    const lab = await startKubeadm({}, ON_CGROUP_V1);
    lab.stored.kubelet.maxPods = 50;
    expect((await lab.applyWith({ kubernetes: 'v1.35.2' })).errors).toEqual([]);
    expect(lab.listHistory(CHANGES)).toEqual(['replace kubelet-config', 'drain a', 'drain w1']);
    expect(lab.stored.kubelet).toMatchObject({ kind: 'KubeletConfiguration', failCgroupV1: false, maxPods: 50 });
    expect(lab.listHistory(UPGRADES)).toEqual(
      Array(2).fill(expect.stringMatching(/ --ignore-preflight-errors=SystemVerification$/)),
    );
  });

  test.each([
    ['the cluster forbids it', { failCgroupV1: true }, []],
    ['the remedy is skipped', {}, ['cgroup-v1-refused']],
  ])('no node is drained where %s', async (_, kubelet, skip) => {
    const lab = await startKubeadm({}, ON_CGROUP_V1);
    Object.assign(lab.stored.kubelet, kubelet);
    const { errors } = await lab.applyWith({ kubernetes: 'v1.35.2', skip: [...(KUBEADM_SPEC.skip ?? []), ...skip] });
    expect(errors[0]?.message).toMatch(/failCgroupV1: false .* edit configmap kubelet-config/);
    expect(lab.listHistory(CHANGES)).toEqual([]);
  });

  test('the setting is added to a cluster that lacks it before a cgroup v1 node joins', async () => {
    const lab = await startKubeadm({ kubernetes: 'v1.35.2' }, (name) =>
      name === 'w2' ? ON_CGROUP_V1() : ['debian-13'],
    );
    expect((await lab.applyWith({ nodes: buildNodeSpecs('a', 'w1', 'w2') })).errors).toEqual([]);
    expect(lab.listHistory(/join with .*/)).toEqual([expect.stringContaining('"failCgroupV1":false')]);
  });
});

test('an upgrade that needs nothing rewrites no ConfigMap, and skips no check', async () => {
  const config = { KubeletConfiguration: { shutdownGracePeriod: '60s' }, ...withArguments({ profiling: 'false' }) };
  const lab = await startKubeadm({ config });
  lab.stored.kubelet.shutdownGracePeriod = '1m0s';
  const { findings } = await lab.applyWith({ kubernetes: 'v1.35.2' });
  expect(findings.filter(({ id, severity }) => id === 'change-not-applied' && severity !== 'info')).toEqual([]);
  expect(lab.listHistory(CHANGES)).toEqual(['drain a', 'drain w1']);
  expect(lab.listHistory(UPGRADES).join()).not.toContain('--');
});

test("new arguments are written in the cluster's own API version, and a value that was set there is kept", async () => {
  const lab = await startKubeadm({ kubernetes: 'v1.30.14', config: withArguments({ 'audit-log-maxage': '7' }) }, () => [
    'debian-12',
  ]);
  Object.assign(lab.stored.cluster.apiServer.extraArgs, { 'audit-log-maxage': '30', 'oidc-client-id': 'ours' });
  const config = withArguments({ 'audit-log-maxage': '7', profiling: 'false' });
  const { errors, findings } = await lab.applyWith({ kubernetes: 'v1.31.14', config });
  expect(errors).toEqual([]);
  expect(lab.stored.cluster).toMatchObject({ apiVersion: 'kubeadm.k8s.io/v1beta3', kubernetesVersion: 'v1.30.14' });
  expect(lab.stored.cluster.apiServer.extraArgs).toMatchObject({
    'audit-log-maxage': '30',
    'oidc-client-id': 'ours',
    profiling: 'false',
  });
  expect(findings).toContainEqual(
    expect.objectContaining({
      severity: 'warning',
      message: expect.stringContaining('its own value of ClusterConfiguration.apiServer.extraArgs.audit-log-maxage,'),
    }),
  );
});

test('a flag that the new release rejects is removed from the cluster before the drain', async () => {
  const config = withArguments({ 'cloud-provider': 'external', profiling: 'false' });
  const lab = await startKubeadm({ kubernetes: 'v1.32.13', podSecurity: 'privileged', config });
  const { findings } = await lab.applyWith({ kubernetes: 'v1.33.13', config: withArguments({ profiling: 'false' }) });
  expect(lab.stored.cluster.apiServer.extraArgs).toEqual([{ name: 'profiling', value: 'false' }]);
  expect(lab.listHistory(CHANGES).slice(0, 2)).toEqual(['replace kubeadm-config', 'drain a']);
  expect(findings.find(({ id }) => id === 'flag-removed')?.message).toContain('--cloud-provider');
});

describe('PodSecurityPolicy', () => {
  const skip = [...(KUBEADM_SPEC.skip ?? []), 'kubeadm-packages-unavailable'];

  test("is replaced by Pod Security admission where it enforced the spec's level", async () => {
    const lab = await startKubeadm({ kubernetes: 'v1.22.17', podSecurity: 'restricted', skip });
    expect((await lab.applyWith({ kubernetes: 'v1.23.17' })).errors).toEqual([]);
    expect(lab.stored.cluster.apiServer).toMatchObject({ extraVolumes: [{ name: 'admission' }] });
    expect(lab.stored.cluster.apiServer.extraArgs).toEqual({
      'admission-control-config-file': '/etc/kubeusher/admission.yaml',
    });
  });

  test('stops the upgrade to 1.25 if someone else has enabled it', async () => {
    const lab = await startKubeadm({ kubernetes: 'v1.24.17', podSecurity: 'privileged', skip });
    lab.stored.cluster.apiServer = { extraArgs: { 'enable-admission-plugins': 'NodeRestriction,PodSecurityPolicy' } };
    const { errors } = await lab.applyWith({ kubernetes: 'v1.25.16' });
    expect(errors[0]?.message).toMatch(/PodSecurityPolicy.* edit configmap kubeadm-config/);
    expect(lab.listHistory(CHANGES)).toEqual([]);
  });
});

test("a node's patches are applied again, since kubeadm rewrites the pods without them otherwise", async () => {
  const lab = await startKubeadm({ config: { InitConfiguration: { patches: { directory: '/etc/my patches' } } } });
  await lab.applyWith({ kubernetes: 'v1.35.2' });
  expect(lab.listHistory(UPGRADES).map((line) => line.includes('--patches=/etc/my patches'))).toEqual([true, false]);
});

test.each([
  ['1.31', undefined],
  ['1.32', ['SystemVerification']],
  ['1.33', ['SystemVerification']],
  ['1.34', undefined],
])("Enterprise Linux 8's kernel under kubeadm %s needs the checks %j ignored", (kubernetes, ignored) => {
  const result = buildValidPlan({ distro: 'kubeadm', kubernetes }, buildHostFacts('rocky-8'));
  const { nodeRegistration } = result.yaml(`${FIRST_NODE_DIR}/kubeadm.yaml`, 'InitConfiguration');
  expect(nodeRegistration.ignorePreflightErrors).toEqual(ignored);
});

test("a flag in the spec's config that the new release refuses stops the upgrade before it begins", async () => {
  const lab = await startKubeadm({ kubernetes: 'v1.32.13', config: withArguments({ 'cloud-provider': 'external' }) });
  expect((await lab.applyWith({ kubernetes: 'v1.33.13' })).errors).toMatchObject([{ id: 'flag-unknown' }]);
  expect(lab.listHistory(CHANGES)).toEqual([]);
});

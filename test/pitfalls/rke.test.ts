import { expect, test } from 'vitest';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, getPlanFinding, listPlanFindings } from '../support/plans.ts';

test.each([
  ['1.22', '23.0.6', true],
  ['1.26', '24.0.9', undefined],
  ['1.26', '25.0.5', true],
  ['v1.28.8', '26.1.4', true],
  ['1.28', '26.1.4', undefined],
])(
  'the rke that builds %s is set to ignore Docker %s only if that version is not on its list',
  (kubernetes, version, isIgnored) => {
    const facts = buildHostFacts('debian-13', { engines: [buildEngine({ version })] });
    expect(buildValidPlan({ distro: 'rke', kubernetes }, facts).yaml('cluster.yml').ignore_docker_version).toBe(
      isIgnored,
    );
  },
);

test.each([
  ['services.kubelet.extra_args_array', { services: { kubelet: { extra_args_array: { v: ['2'] } } } }],
  [
    'ecr_credential_plugin',
    { private_registries: [{ url: 'a.example', ecr_credential_plugin: { aws_access_key_id: 'a' } }] },
  ],
])('%s gets a warning where the rke of the release does not have it', (key, config) => {
  const warningFor = (kubernetes) => getPlanFinding('rke-key-ignored', { distro: 'rke', kubernetes, config });
  expect(warningFor('1.17')).toMatchObject({ severity: 'warning', message: expect.stringContaining(key) });
  expect(warningFor('1.26')).toBeUndefined();
});

test('an admission config that rke and main.tf read differently gets warnings', () => {
  const plugins = [{ name: 'ImagePolicyWebhook' }, { name: 'EventRateLimit' }];
  const api = { admission_configuration: { plugins }, pod_security_configuration: 'restricted' };
  const findings = listPlanFindings({ distro: 'rke', kubernetes: '1.31', config: { services: { 'kube-api': api } } });
  expect(findings.filter(({ id, severity }) => id.startsWith('rke-') && severity === 'warning')).toMatchObject([
    { id: 'rke-key-ignored', message: expect.stringContaining('ImagePolicyWebhook') },
    { id: 'rke-terraform-differs', message: expect.stringContaining('pod_security_configuration') },
  ]);
});

test('a paid release is not applied without a registry that has its images', () => {
  const severityWith = (config, more = {}) =>
    getPlanFinding('rke-release-mismatch', { distro: 'rke', kubernetes: 'v1.32.13', config }, undefined, {
      applying: true,
      ...more,
    })?.severity;
  expect(severityWith({})).toBe('error');
  expect(severityWith({ private_registries: [{ url: 'registry.example', is_default: true }] })).toBe('warning');
  expect(severityWith({}, { installed: true })).toBe('warning');
});

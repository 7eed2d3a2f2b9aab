import { expect, test } from 'vitest';
import { DISTROS } from '../../src/distros/distros.ts';
import { predictAll } from '../../src/plan/predict.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, getPlanFinding, type TestSpec } from '../support/plans.ts';

test('a ✔ says what kubeusher does, and a skipped remedy says what goes wrong instead', () => {
  const find = (skip: string[]) => getPlanFinding('selinux-unused', { distro: 'k3s', skip }, buildHostFacts('rocky-9'));
  expect(find([])).toMatchObject({
    severity: 'info',
    message: "Set selinux: true in k3s's config, so that SELinux confines its containers.",
  });
  expect(find(['selinux-unused'])).toMatchObject({
    severity: 'warning',
    message: 'On an SELinux host, k3s does not confine its containers by default.',
  });
});

test.for<TestSpec>([
  { distro: 'kind', cni: 'flannel', workers: 2 },
  { distro: 'kind', kubernetes: '1.15', podSecurity: 'restricted' },
  { distro: 'k3s', kubernetes: 'v1.19.5+k3s1', ingress: 'nginx' },
  { distro: 'k3s', kubernetes: '1.35' },
  { distro: 'rke2', config: { profile: 'cis' } },
  { distro: 'rke', workers: 1 },
  { distro: 'kubeadm' },
])('every prevented pitfall of %j has a resolution and a fix', (spec) => {
  const prevented = ['debian-13', 'rocky-8', 'sles-15.2']
    .flatMap((os) => predictAll(buildValidPlan(spec, buildHostFacts(os)).cluster, DISTROS[spec.distro]))
    .filter(({ prediction }) => prediction.kind === 'prevented');
  expect(prevented).not.toEqual([]);
  expect(prevented.filter(({ prediction }) => !prediction.resolution || !prediction.fix).map(({ id }) => id)).toEqual(
    [],
  );
});

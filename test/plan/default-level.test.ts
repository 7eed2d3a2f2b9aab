import { expect, test } from 'vitest';
import { DISTROS } from '../../src/distros/distros.ts';
import { formatMinor } from '../../src/model/cluster.ts';
import { plan } from '../../src/plan/plan.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildTestInput, type TestSpec } from '../support/plans.ts';

test.each(['kind', 'k3s', 'rke2', 'rke', 'kubeadm'] as const)(
  'every minor of %s enforces baseline by default, and none is refused for it',
  (distro) => {
    for (const minor of new Set(DISTROS[distro].releases.map((release) => release.minor))) {
      const answers: TestSpec = { distro, kubernetes: formatMinor(minor), workers: 1 };
      const [byDefault, privileged] = [answers, { ...answers, podSecurity: 'privileged' } as const].map((variant) => {
        const result = plan(buildTestInput(variant, buildHostFacts('debian-13')));
        const errors = result.findings.filter(({ severity }) => severity === 'error').map(({ id }) => id);
        return { errors, text: result.cluster && result.files.map(({ text }) => text).join('\n') };
      });
      expect(byDefault?.errors, answers.kubernetes).toEqual(privileged?.errors);
      expect(byDefault?.text, answers.kubernetes).toContain(minor < 23 ? 'kubeusher-baseline' : 'enforce: baseline');
    }
  },
);

import { expect, test } from 'vitest';
import { buildHostFacts } from '../support/facts.ts';
import { getPlanFinding } from '../support/plans.ts';

test.each([
  ['rocky-8', '4.18.0-553.el8_10.x86_64', undefined],
  ['ubuntu-20.04', '5.4.0-200-generic', undefined],
  ['ubuntu-18.04', '4.15.0-213-generic', 'warning'],
])("Calico on %s is checked against Calico's own list of supported systems", (os, kernel, severity) => {
  const finding = getPlanFinding('kernel-too-old', { distro: 'k3s', cni: 'calico' }, buildHostFacts(os, { kernel }));
  expect(finding?.severity).toBe(severity);
});

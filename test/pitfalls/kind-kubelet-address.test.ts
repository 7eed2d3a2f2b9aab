import { expect, test } from 'vitest';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan } from '../support/plans.ts';

const stepsFor = (kind: string, kubernetes: string, image?: string) => {
  const nodes = [
    { name: 'a', role: 'control-plane' as const, ...(image && { config: { image } }) },
    { name: 'b', role: 'worker' as const },
  ];
  const facts = buildHostFacts('debian-13', { tools: { kind: { installed: true, version: kind } } });
  const { steps } = buildValidPlan({ distro: 'kind', kubernetes, nodes }, facts, { workstation: facts });
  return steps.map(({ id }) => id).filter((id) => id.includes('kubelet-server-name'));
};

test.for([
  ['v0.29.0', '1.33', undefined],
  ['v0.33.0', '1.34', 'example.com/node:1'],
] as const)('with kind %s, the control plane of %s gets the step', ([kind, kubernetes, image]) => {
  expect(stepsFor(kind, kubernetes, image)).toEqual(['nodes/a/kubelet-server-name.sh']);
});

test.for([
  ['v0.27.0', '1.32'],
  ['v0.30.0', '1.34'],
  ['v0.32.0', '1.33'],
])('with kind %s, %s needs none', ([kind, kubernetes]) => {
  expect(stepsFor(kind, kubernetes)).toEqual([]);
});

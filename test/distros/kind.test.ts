import { describe, expect, test } from 'vitest';
import type { Facts } from '../../src/model/facts.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { buildValidPlan } from '../support/plans.ts';

describe("the ports of kind's ingress", () => {
  const spec = { distro: 'kind', ingress: 'traefik' } as const;
  const listHostPorts = (facts: Facts, input = {}) =>
    buildValidPlan(spec, facts, input)
      .yaml('kind.yaml')
      .nodes[0].extraPortMappings.map(({ hostPort }) => hostPort);
  const podmanMachine = buildEngine({ name: 'podman', separateKernel: true });
  const unprivileged = Object.entries({
    'Docker Desktop on macOS': buildHostFacts('macos', { engines: [buildEngine({ separateKernel: true })] }),
    'a rootful Podman on macOS': buildHostFacts('macos', { engines: [podmanMachine] }),
    "Podman's machine on Linux": buildHostFacts('debian-13', { engines: [podmanMachine] }),
    'a rootless Docker': buildHostFacts('debian-13', { engines: [buildEngine({ rootless: true })] }),
  });
  const makeLock = (facts: Facts) => buildValidPlan(spec, facts).cluster;

  test.for(unprivileged)('are high ones with %s, even if the lock has others', ([, facts]) => {
    expect(listHostPorts(facts)).toEqual([8080, 8443]);
    expect(listHostPorts(facts, { lock: makeLock(buildHostFacts('debian-13')) })).toEqual([8080, 8443]);
  });

  test.for(unprivileged)('stay as they are for a cluster that runs on %s', ([, facts]) => {
    expect(listHostPorts(facts, { lock: makeLock(buildHostFacts('debian-13')), installed: true })).toEqual([80, 443]);
  });

  test('stay high on a machine that could bind the low ones', () => {
    expect(listHostPorts(buildHostFacts('debian-13'), { lock: makeLock(buildHostFacts('macos')) })).toEqual([
      8080, 8443,
    ]);
  });
});

test.for([
  ['bridge', true],
  ['flannel', true],
  ['default', false],
  ['calico', false],
] as const)('kind with the CNI %s loads a missing br_netfilter: %s', ([cni, isLoaded]) => {
  const { commands } = buildValidPlan(
    { distro: 'kind', cni },
    buildHostFacts('debian-13', { modules: { br_netfilter: false } }),
  );
  expect(commands.includes('sudo modprobe br_netfilter')).toBe(isLoaded);
});

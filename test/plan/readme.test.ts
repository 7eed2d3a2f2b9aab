import { describe, expect, test } from 'vitest';
import type { NodeSpec } from '../../src/model/spec.ts';
import { formatStep } from '../../src/plan/render/command-blocks.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, type TestSpec } from '../support/plans.ts';

const makeNodes = (...names: string[]): NodeSpec[] =>
  names.map((name, index) => ({
    name,
    role: name.startsWith('s') ? 'control-plane' : 'worker',
    address: `192.0.2.${11 + index}`,
  }));
const NODES = makeNodes('s1', 's2', 's3', 'w1', 'w2');
const ROCKY = buildHostFacts('rocky-9');

/** Lists the lines that a reader types on this node, with the placeholders filled in. */
function listTypedLines(readme: string, { name, role, address = '' }: NodeSpec) {
  const groups = ['every node', role === 'worker' ? 'every worker' : 'every control plane'];
  return [...readme.matchAll(/^On (.*):\n\n```sh\n([\s\S]*?)\n```$/gm)]
    .filter(([, place]) => groups.includes(place) || place.split(/, | and /).includes(name))
    .flatMap(([, , block]) =>
      block
        .replace(/"\$NODE"|\$NODE/g, name)
        .replaceAll('<address>', address)
        .split('\n'),
    );
}

describe('the steps', () => {
  test.each([
    ['k3s', NODES],
    ['rke2', NODES],
    ['kubeadm', NODES],
    // These names are also words of the commands.
    ['rke2', makeNodes('sudo', 'server', 'sh', 'install', 'nodes')],
    ['k3s', makeNodes('s1', 'w1')],
  ] as const)("of %s are each node's own, in order, although nodes share blocks", (distro, nodes) => {
    const { text, steps } = buildValidPlan({ distro, nodes }, ROCKY);
    for (const node of nodes) {
      const own = steps.filter((step) => step.node === node.name).flatMap(formatStep);
      expect(listTypedLines(text('README.md'), node)).toEqual([
        'mkdir -p -m 700 .kubeusher/local',
        ...own.join('\n').split('\n'),
      ]);
    }
  });

  test.each(['k3s', 'rke2', 'kubeadm'] as const)('of %s stay the same when a worker is added', (distro) => {
    const readSteps = (nodes: NodeSpec[]) =>
      buildValidPlan({ distro, nodes }, ROCKY).text('README.md').split('## Steps')[1];
    expect(readSteps(makeNodes('s1', 's2', 's3', 'w1', 'w2', 'w3'))).toBe(readSteps(NODES));
  });

  test('start the first server before another node joins it', () => {
    const readme = buildValidPlan({ distro: 'rke2', nodes: NODES }, ROCKY).text('README.md');
    expect(readme.match(/^# (Start .*|Fetch the join token)/gm)).toEqual([
      '# Start rke2-server',
      '# Fetch the join token',
      '# Start rke2-server',
      '# Fetch the join token',
      '# Start rke2-agent',
    ]);
  });
});

describe('the upgrade', () => {
  function planVersions(spec: TestSpec, ...versions: string[]) {
    const [first, ...later] = versions;
    const result = later.reduce(
      ({ cluster }, kubernetes) => buildValidPlan({ ...spec, kubernetes }, undefined, { lock: cluster }),
      buildValidPlan({ ...spec, kubernetes: first }),
    );
    return { from: result.cluster.upgradeFrom, section: /^## Upgrading.*/ms.exec(result.text('README.md'))?.[0] ?? '' };
  }

  test.each([
    ['k3s', /install-k3s.sh|restart k3s/, ['install-k3s.sh', 'restart k3s']],
    ['rke2', /install-rke2.sh|restart rke2/, ['install-rke2.sh', 'restart rke2']],
    ['kubeadm', /upgrade-kubeadm.sh|restart kubelet/, ['upgrade-kubeadm.sh', 'restart kubelet']],
  ] as const)(
    'of %s saves a snapshot, and then drains, upgrades and uncordons each node',
    (distro, pattern, upgrade) => {
      const { section } = planVersions({ distro, nodes: NODES }, '1.34', '1.35');
      const turn = (heading: string, node: string) => [
        `### Upgrade ${heading}`,
        `drain ${node}`,
        ...upgrade,
        'grep -wF v1.35',
        `uncordon ${node}`,
      ];
      const events = new RegExp(
        `# Save a snapshot|### Upgrade .*|(drain|uncordon) \\S+|grep -wF v1.35|${pattern.source}`,
        'g',
      );
      expect(section.match(events)).toEqual([
        '# Save a snapshot',
        ...turn('s1', 's1'),
        ...turn('s2 and s3', '"$NODE"'),
        ...turn('w1 and w2', '"$NODE"'),
      ]);
      expect(section).not.toMatch(/Paste|first start|start-kubeadm/);
    },
  );

  test('does not drain the only node, and asks for a backup of an external datastore', () => {
    const { section } = planVersions(
      { distro: 'k3s', config: { 'datastore-endpoint': 'https://db.test:2379' } },
      '1.34',
      '1.35',
    );
    expect(section).toContain('back it up yourself');
    expect(section).toContain('restart k3s');
    expect(section).not.toMatch(/drain|cordon|snapshot/);
  });

  test('of RKE is one run of rke after a snapshot, and kind is created again', () => {
    const nodes = makeNodes('s1', 'w1');
    expect(planVersions({ distro: 'rke', nodes }, '1.29', '1.30').section).toMatch(
      /Use rke v1.*snapshot-save.*\nrke up/s,
    );
    expect(planVersions({ distro: 'kind' }, '1.34', '1.35').section).toMatch(
      /cannot upgrade.*kind delete cluster --name kind/s,
    );
  });

  test('has no steps that skip a minor version', () => {
    const { section } = planVersions({ distro: 'k3s' }, '1.33', '1.35');
    expect(section).toContain('generate --kubernetes 1.34');
    expect(section).not.toContain('```');
  });

  test.each([
    [['1.34', '1.34'], undefined],
    [['1.34', '1.35', '1.35'], 'v1.34'],
    [['1.33', '1.34', '1.35'], 'v1.34'],
    [['1.33', '1.35', '1.34'], 'v1.33'],
    [['1.34', '1.35', '1.34'], undefined],
    [['1.35', '1.34'], undefined],
  ])('after the versions %j starts from %s', (versions, minor) => {
    expect(planVersions({ distro: 'k3s' }, ...versions).from?.slice(0, 5)).toBe(minor);
  });

  test('is left out for an existing cluster', () => {
    expect(planVersions({ distro: 'existing' }, '1.34', '1.35')).toEqual({ from: undefined, section: '' });
  });
});

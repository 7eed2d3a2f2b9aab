import { describe, expect, test } from 'vitest';
import { classifyPath } from '../../src/check/classify-path.ts';
import { checkClocks } from '../../src/check/clock-findings.ts';
import type { LiveResult } from '../../src/check/live.ts';
import { listRequiredPaths, type NetworkPath } from '../../src/check/paths.ts';
import { type ClockOffset, NodeReport } from '../../src/check/port-test.ts';
import { buildCheckTable } from '../../src/check/table.ts';
import { DISTROS } from '../../src/distros/distros.ts';
import type { Finding } from '../../src/model/finding.ts';
import type { Plan } from '../../src/model/plan.ts';
import { plan } from '../../src/plan/plan.ts';
import { formatCheck } from '../../src/ui/reports/check.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildTestInput, type TestSpec } from '../support/plans.ts';

const planCluster = (spec: TestSpec) => (plan(buildTestInput(spec, buildHostFacts('debian-13'))) as Plan).cluster;
const listPaths = (spec: TestSpec) => listRequiredPaths(planCluster(spec), DISTROS[spec.distro]);

describe('the paths to test', () => {
  test("follow the config's port and backend", () => {
    const paths = listPaths({
      distro: 'k3s',
      workers: 1,
      config: { 'https-listen-port': 7443, 'flannel-backend': 'host-gw' },
    });
    expect(paths.map(({ to, port }) => `${to.role} ${port}`)).toEqual([
      'control-plane 7443/tcp',
      'control-plane 10250/tcp',
      'worker 10250/tcp',
    ]);
  });

  test('are empty for one node, or on kind', () => {
    expect([...listPaths({ distro: 'k3s' }), ...listPaths({ distro: 'kind', workers: 2 })]).toEqual([]);
  });

  test('grow linearly in a large cluster, and still connect each worker to the control plane', () => {
    const kubelets = listPaths({ distro: 'k3s', workers: 100 }).filter(({ port }) => port === '10250/tcp');
    expect(kubelets.length).toBeLessThan(101 * 35);
    expect(kubelets.filter(({ from }) => from.role === 'control-plane')).toHaveLength(100);
  });
});

test('a name that does not resolve blocks its path at once, while a timeout is tried again', () => {
  const nodes = (['control-plane', 'worker'] as const).map((role) => ({ name: role, role, host: `${role}.example` }));
  const path = listPaths({ distro: 'k3s', nodes })[0] as NetworkPath;
  const classifyFirstTry = (outcome: string) => {
    const report = new NodeReport();
    for (const line of [`listening ${path.port}`, 'ready', `tried 0 ${outcome}`]) report.recordLine(`@trial ${line}`);
    return classifyPath(path, 0, new Map(nodes.map(({ name }) => [name, report])));
  };
  expect(classifyFirstTry('unresolved')).toEqual({ state: 'blocked', reason: 'that name does not resolve' });
  expect(classifyFirstTry('timeout')).toMatchObject({ canChange: true });
});

describe('clocks', () => {
  const describeFindings = (...offsets: [number, number][]) =>
    checkClocks(new Map(offsets.map(([min, max], n): [string, ClockOffset] => [`n${n}`, { min, max }]))).map(
      ({ host, severity, message }) => `${host} ${severity} ${/clock is (.*?)[.,]/.exec(message)?.[1]}`,
    );

  test('a slow response does not count as skew', () =>
    expect(describeFindings([-20, 20], [-4000, 3000], [900, 9000])).toEqual([]));

  test('the clock that differs from the majority is reported', () => {
    expect(describeFindings([5000, 5020], [-20, 20], [-20, 20])).toEqual(['n0 warning 5 s ahead of that of n2']);
  });

  test('of two clocks, the one further from the workstation is reported', () => {
    expect(describeFindings([-7_300_000, -7_299_000], [-20, 20])).toEqual(['n0 error 2 hours behind that of n1']);
  });

  test('nodes that agree with each other but not with the workstation only get a warning', () => {
    expect(describeFindings([600_000, 600_020], [600_000, 600_020])).toEqual([
      "n0 warning 10 minutes ahead of this machine's",
    ]);
  });

  test('a date without nanoseconds may be a second later', () => {
    const report = new NodeReport();
    report.recordLine(`@trial clock ${Math.floor(Date.now() / 1000)}.%N`);
    expect(report.offset?.min).toBeLessThanOrEqual(0);
    expect(report.offset?.max).toBeGreaterThanOrEqual(0);
  });
});

describe('the table', () => {
  const finding = (id: string, severity: Finding['severity'], host?: string): Finding => ({
    id,
    severity,
    host,
    message: id,
    fix: '',
  });
  const live: LiveResult = { findings: [], paths: [], clocksRead: ['control-plane-1'] };

  test('shows the most severe finding of each group, and never ok for what was not read', () => {
    const findings = [
      finding('firewall-blocks-api', 'info', 'control-plane-1'),
      finding('port-blocked', 'error', 'control-plane-1'),
      finding('apparmor-parser-missing', 'info', 'control-plane-1'),
      finding('a-later-pitfall', 'warning', 'control-plane-1'),
      finding('unreachable-host', 'error', 'worker-1'),
    ];
    const [first, unreachable] = buildCheckTable(planCluster({ distro: 'k3s', workers: 1 }), {
      findings,
      live,
      reached: new Set(['control-plane-1']),
    });
    expect(first?.checks).toMatchObject({
      login: 'ok',
      system: 'warning',
      kernel: 'not-tested',
      security: 'mended',
      ports: 'error',
      clock: 'ok',
    });
    expect(Object.values(unreachable?.checks ?? {})).toEqual(['error', ...Array(8).fill('not-tested')]);
  });

  test("kind's nodes share one row", () => {
    const evidence = { findings: [finding('engine-missing', 'error')], live, reached: new Set(['control-plane-1']) };
    expect(buildCheckTable(planCluster({ distro: 'kind', workers: 2 }), evidence)).toMatchObject([
      { host: 'this machine', checks: { tools: 'error', manifests: 'none' } },
    ]);
  });

  test('fits 80 columns, and keeps long names distinguishable', () => {
    const nodes = Array.from({ length: 12 }, (_, n) => ({
      name: `storage-node.rack-seven.frankfurt.example-${n}`,
      role: n === 0 ? ('control-plane' as const) : ('worker' as const),
    }));
    const rows = buildCheckTable(planCluster({ distro: 'k3s', nodes }), { findings: [], live, reached: new Set() });
    const lines = formatCheck(rows, [], [], 'kubeusher apply').map(({ text }) => text);
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(80);
    expect(new Set(lines.slice(1, 13).map((line) => line.split(' ')[0])).size).toBe(12);
  });
});

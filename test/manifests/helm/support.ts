import { join } from 'node:path';
import { Chart } from '../../../src/manifests/helm/chart.ts';
import { upgradeChart } from '../../../src/manifests/helm/upgrade-chart.ts';
import { findChanges } from '../../../src/manifests/migrations/changed-files.ts';
import { CHART_YAML } from './cases.ts';

/** Upgrades a chart in memory, without helm. */
export async function upgradeChartFiles(files: Record<string, string>, { to = 34, from = to, notGiven = '' } = {}) {
  const all = { 'Chart.yaml': CHART_YAML, ...files };
  const toFile = (name: string) => (name in all ? { path: join('c', name), text: all[name] } : undefined);
  const templates = Object.keys(files).filter((name) => name.includes('templates/'));
  const chart = Chart.parse('c', templates.map(toFile), toFile('values.yaml'), toFile('Chart.yaml'));
  const { texts, findings } = await upgradeChart(
    chart,
    { to, from },
    { isGiven: (path) => path !== join('c', notGiven), findObstacle: () => undefined, render: undefined, archives: [] },
  );
  const changed = Object.fromEntries([...texts].map(([path, text]) => [path.slice(2), text]));
  return {
    changed,
    files: { ...files, ...changed },
    findings,
    problems: findings.filter(({ severity }) => severity !== 'info'),
  };
}

/** Returns what `upgrade` makes of helm's output. */
export function upgradeRendering(text: string) {
  const { groups } = findChanges([{ path: 'a.yaml', text }], [], { to: 34, from: 34, skips: 'policy-migration' });
  return groups[0]?.[0].text ?? text;
}

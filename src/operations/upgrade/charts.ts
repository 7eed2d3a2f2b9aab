import { basename, dirname, join, normalize, resolve, sep } from 'node:path';
import { createLocalHost } from '../../host/transport/local-host.ts';
import { createLinkGuard } from '../../manifests/edit/links.ts';
import type { InputFile } from '../../manifests/edit/read-files.ts';
import { listArchives, readChart } from '../../manifests/helm/read-chart.ts';
import { CHART_NOT_RENDERED } from '../../manifests/helm/report/report-chart.ts';
import { upgradeChart } from '../../manifests/helm/upgrade-chart.ts';
import { joinSections } from '../../manifests/migrations/checked-pass.ts';
import type { UpgradeTarget } from '../../manifests/migrations/migration.ts';
import { getErrorMessage, InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { ProgressListener } from '../../model/progress.ts';
import { createHelmRenderer, isHelmInstalled } from './helm-renderer.ts';
import { findTempFile } from './interrupted-write.ts';
import { stopIfInterrupted } from './interruption.ts';
import { type ManifestInputs, mergeUpgradePlans, toChange, type UpgradePlan } from './upgrade-plan.ts';

export interface ChartRun {
  /** The changes to the other files, which a chart may read. */
  others: UpgradePlan;
  signal: AbortSignal;
  onProgress: ProgressListener;
}

const HELM_MISSING: Finding = {
  id: CHART_NOT_RENDERED,
  severity: 'warning',
  message: 'helm is not installed, so the edits to charts were checked on the text of their templates only.',
  fix: 'With helm 3 or later on the PATH, upgrade also compares what each chart renders before and after.',
};

/** An exception in one chart must not stop the others. */
function reportFailure(folder: string, error: unknown): Finding {
  if (error instanceof InterruptedError) throw error;
  return {
    id: 'edit-failed',
    severity: 'error',
    message: `This chart could not be edited safely, so it is left unchanged: ${getErrorMessage(error)}`,
    fix: 'Run helm lint on the chart, or edit it manually.',
    file: join(folder, 'Chart.yaml'),
  };
}

const findChartFolder = ({ path, chart, isChartValues }: InputFile): string | undefined =>
  isChartValues ? dirname(normalize(path)) : chart;

/** Computes the edits to the Helm charts among the files. A chart's files are written together. */
export async function planChartUpgrades(
  { files, paths }: ManifestInputs,
  target: UpgradeTarget,
  { others, signal, onProgress }: ChartRun,
): Promise<UpgradePlan> {
  const host = createLocalHost();
  const hasHelm = await isHelmInstalled(host, signal);
  const guard = createLinkGuard(paths);
  const known = new Map(files.map((file) => [resolve(file.path), file]));
  const otherTexts = new Map(others.files.map(({ path, sections }) => [normalize(path), joinSections(sections)]));
  const findObstacle = (path: string): string | undefined => {
    if (guard(path) !== undefined) return 'a symbolic link leads out of the given folders';
    if (otherTexts.has(path)) return 'it is also changed as a manifest';
    const schema =
      basename(path) === 'values.yaml' ? known.get(resolve(dirname(path), 'values.schema.json'))?.text : '';
    if (/v\d(alpha|beta)\d/.test(schema ?? '')) return "the chart's schema lists the versions that it may have";
    return findTempFile(path) && 'an earlier run did not finish writing it';
  };
  // A subchart comes before its parent, which is then checked with the subchart's edits.
  const charts = [...new Set(files.flatMap((file) => findChartFolder(file) ?? []))].sort(
    (a, b) => resolve(b).split(sep).length - resolve(a).split(sep).length,
  );
  const plans: UpgradePlan[] = [];
  for (const folder of charts) {
    onProgress({ text: 'Checking chart', current: plans.length + 1, total: charts.length });
    await stopIfInterrupted(signal);
    const { texts, findings } = await upgradeChart(readChart(folder, known), target, {
      isGiven: (path) => known.has(resolve(path)),
      findObstacle,
      archives: listArchives(folder),
      render: hasHelm ? createHelmRenderer(folder, { host, signal, minor: target.to, otherTexts }) : undefined,
    }).catch((error: unknown) => ({ texts: new Map<string, string>(), findings: [reportFailure(folder, error)] }));
    for (const [path, text] of texts) otherTexts.set(path, text);
    const changed = [...texts].map(([path, text]) => ({ source: known.get(resolve(path)) as InputFile, text }));
    plans.push({
      files: changed.map(({ source, text }) => ({
        path: source.path,
        sections: [{ before: source.text, after: text }],
      })),
      batches: changed.length === 0 ? [] : [{ folder: '', changes: changed.map(toChange) }],
      findings,
      readableCount: 0,
    });
  }
  const work = mergeUpgradePlans(...plans);
  return hasHelm || work.files.length === 0 ? work : { ...work, findings: [...work.findings, HELM_MISSING] };
}

import type { Lock, UserChart } from '../../model/cluster.ts';
import { isRemoteChart } from '../../model/spec.ts';
import type { PlanInput } from '../input.ts';

/** A remote chart has the spec's version, or else the one that the lock has for the same chart and repository. */
export function resolveUserCharts({ spec, userFiles, chartVersions }: PlanInput, lock: Lock | undefined): UserChart[] {
  return (spec.charts ?? []).map((chart) => {
    const namespace = chart.namespace ?? 'default';
    if (!isRemoteChart(chart)) return { ...chart, namespace, digest: userFiles?.chartDigests.get(chart.chart) };
    const locked = lock?.charts?.find(
      (other) => other.name === chart.name && other.chart === chart.chart && other.repository === chart.repository,
    );
    return { ...chart, namespace, version: chart.version ?? locked?.version ?? chartVersions?.get(chart.name) };
  });
}

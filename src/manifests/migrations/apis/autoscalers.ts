import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from './conversion.ts';

// These are in order of precedence, because an object metric had to set targetValue even if it set averageValue.
const TARGETS = [
  ['targetAverageUtilization', 'Utilization', 'averageUtilization'],
  ['targetAverageValue', 'AverageValue', 'averageValue'],
  ['averageValue', 'AverageValue', 'averageValue'],
  ['targetValue', 'Value', 'value'],
] as const;

function convertSource(source: Cursor): void {
  if (source.at('target', 'kind').exists) source.at('target').rename('describedObject');
  const selector = source.at('selector').takeExcerpt() ?? source.at('metricSelector').takeExcerpt();
  const name = source.at('metricName').takeExcerpt();
  source.replaceKeys(['metricName', 'selector', 'metricSelector'], { metric: { name, selector } });
  const present = TARGETS.filter(([old]) => source.at(old).isSet);
  // A value that was set only because it was required is often 0, which v2 rejects.
  const given = present.filter(([old], index) => index === 0 || Number.parseFloat(source.at(old).text ?? '') !== 0);
  const values = Object.fromEntries(given.map(([old, , key]) => [key, source.at(old).takeExcerpt()]));
  source.replaceKeys(
    TARGETS.map(([old]) => old),
    { target: { type: given[0]?.[1], ...values } },
  );
}

export function convertAutoscaler({ object: { apiVersion, root }, spec, addDetail }: Conversion): void {
  if (apiVersion !== 'autoscaling/v2beta1') return;
  const metrics = spec.at('metrics').items();
  for (const metric of metrics)
    for (const key of ['resource', 'containerResource', 'pods', 'object', 'external']) convertSource(metric.at(key));
  // An exported object's current metrics have the old format. The controller fills them in again.
  root.at('status', 'currentMetrics').remove();
  if (metrics.length > 0) addDetail('converted its metric targets');
}

import type { Distro } from '../distros/distro.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding, Severity } from '../model/finding.ts';
import type { Forecast, Outlook, Pitfall } from '../pitfalls/pitfall.ts';
import { PITFALLS } from '../pitfalls/pitfalls.ts';

export interface Foreseen {
  id: string;
  forecast: Forecast;
}

/** Turns the prediction of a pitfall that the spec skips into a warning with no remedy. */
function applySkip(id: string, prediction: Forecast): Forecast {
  const { outlook, message, node, remedy } = prediction;
  if (remedy === undefined && outlook !== 'mendable') return prediction;
  return { outlook: 'risk', message, node, fix: `kubeusher does nothing about this, because skip lists ${id}.` };
}

function appliesTo({ providers, distros }: Pitfall, { provider, id }: Distro): boolean {
  return (providers?.includes(provider) ?? true) && (distros?.includes(id) ?? true);
}

export function predictAll(cluster: Cluster, distro: Distro): Foreseen[] {
  return PITFALLS.filter((pitfall) => appliesTo(pitfall, distro)).flatMap(({ id, predict, firm }) =>
    (predict?.(cluster, distro) ?? []).map((prediction) => ({
      id,
      forecast: cluster.skip.includes(id) && !firm ? applySkip(id, prediction) : prediction,
    })),
  );
}

export function isImpossible({ forecast }: Foreseen): boolean {
  return forecast.outlook === 'impossible';
}

export function findingOf({ id, forecast }: Foreseen, applying: boolean): Finding {
  const severities: Record<Outlook, Severity> = {
    prevented: 'info',
    note: 'info',
    risk: 'warning',
    mendable: applying ? 'error' : 'warning',
    impossible: 'error',
  };
  const { outlook, resolution, fix, node } = forecast;
  const severity = severities[outlook];
  const message = severity === 'info' ? (resolution ?? forecast.message) : forecast.message;
  return { id, severity, message, fix, ...(node && { host: node.name }) };
}

import type { Distro } from '../distros/distro.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Finding, Severity } from '../model/finding.ts';
import type { Forecast, Outlook, Pitfall } from '../pitfalls/pitfall.ts';
import { PITFALLS } from '../pitfalls/pitfalls.ts';

export interface Foreseen {
  id: string;
  forecast: Forecast;
}

/** What the spec's `skip` leaves of a forecast: a warning, with no remedy. */
function declined(id: string, forecast: Forecast): Forecast {
  const { outlook, message, node, remedy } = forecast;
  if (remedy === undefined && outlook !== 'mendable') return forecast;
  return { outlook: 'risk', message, node, fix: `Nothing is done about it, since skip lists ${id}.` };
}

function appliesTo({ providers, distros }: Pitfall, { provider, id }: Distro): boolean {
  return (providers?.includes(provider) ?? true) && (distros?.includes(id) ?? true);
}

export function predictAll(cluster: Cluster, distro: Distro): Foreseen[] {
  return PITFALLS.filter((pitfall) => appliesTo(pitfall, distro)).flatMap(({ id, predict, firm }) =>
    (predict?.(cluster, distro) ?? []).map((forecast) => ({
      id,
      forecast: cluster.skip.includes(id) && !firm ? declined(id, forecast) : forecast,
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
  const { outlook, message, fix, node } = forecast;
  return { id, severity: severities[outlook], message, fix, ...(node && { host: node.name }) };
}

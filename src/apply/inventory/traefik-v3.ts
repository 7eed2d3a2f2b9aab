import { INGRESS_CHARTS } from '../../addons/ingress.ts';
import { atLeast } from '../../catalog/versions.ts';
import type { Finding } from '../../model/finding.ts';
import { nameRelease } from './helm-releases.ts';
import { locateFinding } from './objects.ts';
import type { Survey } from './survey.ts';

const FIRST_CHART_WITH_V3 = '28';

/** The chart follows the Kubernetes minor, so nobody has chosen this step, and no schema shows what it changes. */
export function announceTraefikV3({ sources, cluster: { ingress } }: Survey): Finding[] {
  const release = sources.find(({ chart }) => chart?.name === INGRESS_CHARTS.traefik)?.chart?.live;
  const wasV2 = release !== undefined && !atLeast(release.chartVersion, FIRST_CHART_WITH_V3);
  if (!wasV2 || !atLeast(ingress?.version ?? '0', FIRST_CHART_WITH_V3)) return [];
  return [
    {
      id: 'traefik-v3',
      severity: 'warning',
      message:
        'This upgrades Traefik from v2 to v3, which reads routing rules differently: Headers() and paths with {placeholders} no longer match.',
      fix: 'Check your routes first: https://doc.traefik.io/traefik/migrate/v2-to-v3-details/',
      ...locateFinding(nameRelease(release)),
    },
  ];
}

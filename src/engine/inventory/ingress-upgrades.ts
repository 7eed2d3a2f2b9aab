import { getAddon } from '../../addons/addons.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { getValueAt } from '../../model/spec.ts';
import { toReleaseName } from './helm-releases.ts';
import { formatObjectName, getFindingLocation, type ResourceObject, toObjectRef } from './objects.ts';
import type { ClusterScan } from './scan.ts';

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const FIRST_TRAEFIK_V3 = '28';

/** A chart's version with the values that it is given. */
interface ChartRevision {
  version: string;
  values: unknown;
}

function servesWithoutClass({ version, values }: ChartRevision): boolean {
  return !isAtLeast(version, '4') || getValueAt(values, 'controller', 'watchIngressWithoutClass') === true;
}

function allowsSnippets({ version, values }: ChartRevision): boolean {
  const getSetting = (key: string): unknown => getValueAt(values, 'controller', 'config', key);
  const chosen = getSetting('allow-snippet-annotations') ?? getValueAt(values, 'controller', 'allowSnippetAnnotations');
  const isAllowed = String(chosen ?? !isAtLeast(version, '4.9')) === 'true';
  return isAllowed && (!isAtLeast(version, '4.12') || getSetting('annotations-risk-level') === 'Critical');
}

function getClass(ingress: ResourceObject): unknown {
  return getValueAt(ingress, 'spec', 'ingressClassName') ?? ingress.metadata.annotations?.[CLASS_ANNOTATION];
}

/** Reports the Ingresses that the new ingress-nginx would no longer serve as they are written. */
async function checkNginx(
  { api, isExisting }: ClusterScan,
  from: ChartRevision,
  to: ChartRevision,
  file: string,
): Promise<Finding[]> {
  const losesClassless = servesWithoutClass(from) && !servesWithoutClass(to);
  const losesSnippets = allowsSnippets(from) && !allowsSnippets(to);
  if (!losesClassless && !losesSnippets) return [];
  return (await api.get('ingresses.networking.k8s.io', '--all-namespaces')).flatMap((ingress) => {
    const ref = toObjectRef(ingress);
    const report = (effect: string, fix: string): Finding => ({
      id: 'ingress-affected',
      // In an existing cluster, another controller may be serving this Ingress.
      severity: isExisting ? 'warning' : 'error',
      message: `The chart ingress-nginx ${to.version} ${effect}.`,
      fix,
      ...getFindingLocation(ref),
    });
    const annotate = ['annotate', `ingress/${ref.name}`, `--namespace=${ref.namespace}`, `${CLASS_ANNOTATION}=nginx`];
    const snippet = Object.keys(ingress.metadata.annotations ?? {}).find((key) =>
      /^nginx\.ingress\.kubernetes\.io\/.*-snippet$/.test(key),
    );
    const risk = isAtLeast(to.version, '4.12') ? ', and controller.config.annotations-risk-level to Critical,' : '';
    const findings: Finding[] = [];
    if (losesClassless && getClass(ingress) === undefined)
      findings.push(
        report(
          `does not serve ${formatObjectName(ref)}, which names no class`,
          `Set its ingress class first:\n$ ${formatShellLine([...api.userKubectl, ...annotate])}`,
        ),
      );
    if (losesSnippets && snippet !== undefined && (getClass(ingress) ?? 'nginx') === 'nginx')
      findings.push(
        report(
          `does not accept ${snippet} on ${formatObjectName(ref)}`,
          `Remove that annotation. If you trust everyone who can create or edit an Ingress, set controller.allowSnippetAnnotations to true${risk} in ${file} instead.`,
        ),
      );
    return findings;
  });
}

/**
 * Reports breaking changes in the ingress controller's next version. That version follows from the Kubernetes minor
 * version, so the user has not chosen it.
 */
export async function checkIngressUpgrade(scan: ClusterScan): Promise<Finding[]> {
  const { name, version } = scan.cluster.ingress ?? {};
  const chartName = name && getAddon(name).installer?.chart?.name;
  const chart = scan.sources.find(
    ({ step, chart }) => step.phase === 'addons' && chartName && chart?.name === chartName,
  )?.chart;
  if (chart?.live === undefined || version === undefined || chart.live.chartVersion === version) return [];
  const from = { version: chart.live.chartVersion, values: chart.live.values };
  if (name === 'nginx') return checkNginx(scan, from, { version, values: chart.values }, chart.contents.values.join());
  if (name !== 'traefik' || isAtLeast(from.version, FIRST_TRAEFIK_V3) || !isAtLeast(version, FIRST_TRAEFIK_V3))
    return [];
  return [
    {
      id: 'traefik-v3',
      severity: 'warning',
      message:
        'This upgrades Traefik from v2 to v3, which reads routing rules differently: Headers() and paths with {placeholders} no longer match.',
      fix: 'Check your routes first: https://doc.traefik.io/traefik/migrate/v2-to-v3-details/',
      ...getFindingLocation(toReleaseName(chart)),
    },
  ];
}

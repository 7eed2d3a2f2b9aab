import { isIP } from 'node:net';
import type { AddonRelease } from '../catalog/types.ts';
import { isAtLeast } from '../catalog/versions.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { buildSchedulingValues, usesLoadBalancer } from './install/ingress.ts';

const CHART = { name: 'traefik', repository: 'https://traefik.github.io/charts' };
const NAMESPACE = 'traefik';

const RELEASES: readonly AddonRelease[] = [
  { version: '41.3.0', from: 25, to: 38 },
  { version: '39.0.9', from: 22, to: 38 },
  { version: '27.0.2', from: 16, to: 38 },
];

/** Fills an Ingress's ADDRESS. Traefik copies a load balancer's, and cannot look up the nodes that it runs on. */
function publishAddress(context: InstallContext): object {
  const { ingressHost, version } = context;
  const toProviderValues = (kubernetesIngress: object): object => ({ providers: { kubernetesIngress } });
  if (usesLoadBalancer(context))
    return isAtLeast(version, '39') ? {} : toProviderValues({ publishedService: { enabled: true } });
  if (ingressHost === undefined) return {};
  const key = isIP(ingressHost) === 0 ? 'hostname' : 'ip';
  const publishedService = { enabled: false };
  if (isAtLeast(version, '41')) return toProviderValues({ publishedService, ingressEndpoint: { [key]: ingressHost } });
  const additionalArguments = [`--providers.kubernetesingress.ingressendpoint.${key}=${ingressHost}`];
  return { ...toProviderValues({ publishedService }), additionalArguments };
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { exposure, version } = context;
  const internal = { type: 'ClusterIP' };
  const hostPortValues = exposure.by === 'host-ports' && {
    deployment: { kind: 'DaemonSet' },
    // A second pod cannot take the same host ports. Before 1.21 a DaemonSet has no surge, and null removes the chart's.
    updateStrategy: { rollingUpdate: { maxUnavailable: 1, maxSurge: cluster.release.minor >= 21 ? 0 : null } },
    ports: { web: { hostPort: 80 }, websecure: { hostPort: 443 } },
    ...(!usesLoadBalancer(context) && { service: isAtLeast(version, '40') ? { spec: internal } : internal }),
    ...buildSchedulingValues(cluster, context),
  };
  // Before 1.18, Kubernetes has neither IngressClasses nor this field of the chart's pod.
  const hasClass = cluster.release.minor >= 18;
  const classValues = hasClass
    ? { ingressClass: { enabled: true, isDefaultClass: true } }
    : { ingressClass: { enabled: false }, podSecurityContext: { fsGroupChangePolicy: null } };
  const values = { ...publishAddress(context), ...classValues, ...hostPortValues };
  return installChart(cluster, context, {
    ...CHART,
    namespace: NAMESPACE,
    values,
    hasCrds: true,
    defaultClassKey: hasClass ? 'ingressClass.isDefaultClass' : undefined,
  });
}

export const traefik: Addon = {
  name: 'traefik',
  label: 'Traefik',
  slot: 'ingress',
  summary: 'To reach your apps over HTTP and HTTPS',
  releases: RELEASES,
  installer: {
    phase: 'addons',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    service: CHART.name,
    install,
    listDownloads: (_, appVersion) => ({ images: [`traefik:${appVersion}`] }),
  },
  workload: 'traefik',
};

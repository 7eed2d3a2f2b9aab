import { isIP } from 'node:net';
import { atLeast } from '../catalog/versions.ts';
import type { Cluster, IngressName } from '../model/cluster.ts';
import { type Addon, type AddonContext, type Chart, chartArtifact, chartChanges, workloadsIn } from './addon.ts';

/** Each is also the name of its release and of its namespace. */
export const INGRESS_CHARTS: Readonly<Record<IngressName, string>> = { traefik: 'traefik', nginx: 'ingress-nginx' };

/** By namespace, what an ingress's own jobs and pods create there without an owner. */
export const BY_PRODUCTS: Readonly<Record<string, readonly string[]>> = {
  'ingress-nginx': [
    'Secret/ingress-nginx-admission',
    'Lease/ingress-nginx-leader',
    'Lease/ingress-controller-leader',
    'ConfigMap/ingress-controller-leader',
    'ConfigMap/ingress-controller-leader-nginx',
  ],
};

const CONTROL_PLANE_TAINTS = ['control-plane', 'master'].map((role) => ({
  key: `node-role.kubernetes.io/${role}`,
  operator: 'Exists',
  effect: 'NoSchedule',
}));

function placement(hostname: string | undefined): object {
  return {
    ...(hostname !== undefined && { nodeSelector: { 'kubernetes.io/hostname': hostname } }),
    tolerations: CONTROL_PLANE_TAINTS,
  };
}

function ingressChart(cluster: Cluster, { access }: AddonContext, chart: Omit<Chart, 'namespace' | 'phase'>): Addon {
  const namespace = chart.name;
  return {
    namespace,
    artifacts: [chartArtifact(chart)],
    changes: chartChanges(cluster, access, { ...chart, namespace, phase: 'addons' }),
    watch: { query: workloadsIn(namespace), namespace, selector: `app.kubernetes.io/name=${chart.name}` },
  };
}

/** Fills an Ingress's ADDRESS. Traefik copies a load balancer's, and cannot look up the nodes that it runs on. */
function publishTraefikAddress({ exposure, ingressHost }: AddonContext, version: string): object {
  const provider = (kubernetesIngress: object): object => ({ providers: { kubernetesIngress } });
  if (exposure.by !== 'host-ports')
    return atLeast(version, '39') ? {} : provider({ publishedService: { enabled: true } });
  if (ingressHost === undefined) return {};
  const key = isIP(ingressHost) === 0 ? 'hostname' : 'ip';
  const publishedService = { enabled: false };
  if (atLeast(version, '41')) return provider({ publishedService, ingressEndpoint: { [key]: ingressHost } });
  const additionalArguments = [`--providers.kubernetesingress.ingressendpoint.${key}=${ingressHost}`];
  return { ...provider({ publishedService }), additionalArguments };
}

export function traefik(cluster: Cluster, setting: AddonContext, version: string): Addon {
  const { exposure } = setting;
  const internal = { type: 'ClusterIP' };
  const onNodes = exposure.by === 'host-ports' && {
    deployment: { kind: 'DaemonSet' },
    // A second pod cannot take the same host ports. Before 1.21 a DaemonSet has no surge, and null removes the chart's.
    updateStrategy: { rollingUpdate: { maxUnavailable: 1, maxSurge: cluster.release.minor >= 21 ? 0 : null } },
    ports: { web: { hostPort: 80 }, websecure: { hostPort: 443 } },
    service: atLeast(version, '40') ? { spec: internal } : internal,
    ...placement(exposure.hostname),
  };
  // Before 1.18, Kubernetes has neither IngressClasses nor this field of the chart's pod.
  const hasClass = cluster.release.minor >= 18;
  const general = hasClass
    ? { ingressClass: { enabled: true, isDefaultClass: true } }
    : { ingressClass: { enabled: false }, podSecurityContext: { fsGroupChangePolicy: null } };
  const values = { ...publishTraefikAddress(setting, version), ...general, ...onNodes };
  return ingressChart(cluster, setting, {
    name: INGRESS_CHARTS.traefik,
    repository: 'https://traefik.github.io/charts',
    version,
    values,
    hasDefinitions: true,
    defaultClassKey: hasClass ? 'ingressClass.isDefaultClass' : undefined,
  });
}

export function nginx(cluster: Cluster, setting: AddonContext, version: string): Addon {
  const { exposure } = setting;
  const onNodes = exposure.by === 'host-ports' && {
    kind: 'DaemonSet',
    hostPort: { enabled: true },
    service: { type: 'ClusterIP' },
    // An Ingress's ADDRESS is then that of the controller's nodes, not the Service's inside the cluster.
    publishService: { enabled: false },
    // Helm waits for these jobs, and the control plane may be the only node.
    admissionWebhooks: { patch: { tolerations: CONTROL_PLANE_TAINTS } },
    ...placement(exposure.hostname),
  };
  const onKind = cluster.distro === 'kind' && {
    extraArgs: { 'publish-status-address': 'localhost' },
    // By default there is a worker with 32 threads for each core, which passes Podman's pids limit on a large machine.
    config: { 'worker-processes': '2' },
  };
  // Charts before 4 serve every Ingress and need no class.
  const asDefault = atLeast(version, '4') && { ingressClassResource: { default: true } };
  const values = { controller: { ...onKind, ...asDefault, ...onNodes } };
  const repository = 'https://kubernetes.github.io/ingress-nginx';
  const defaultClassKey = asDefault ? 'controller.ingressClassResource.default' : undefined;
  return ingressChart(cluster, setting, { name: INGRESS_CHARTS.nginx, repository, version, values, defaultClassKey });
}

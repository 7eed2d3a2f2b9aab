import { atLeast } from '../catalog/versions.ts';
import type { Cluster, IngressName } from '../model/cluster.ts';
import { type Addon, type Chart, chartArtifact, chartChanges, type Setting, workloadsIn } from './addon.ts';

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

function ingressChart(cluster: Cluster, { access }: Setting, chart: Omit<Chart, 'namespace' | 'phase'>): Addon {
  const namespace = chart.name;
  return {
    namespace,
    artifacts: [chartArtifact(chart)],
    changes: chartChanges(cluster, access, { ...chart, namespace, phase: 'addons' }),
    watch: { query: workloadsIn(namespace), namespace, selector: `app.kubernetes.io/name=${chart.name}` },
  };
}

export function traefik(cluster: Cluster, setting: Setting, version: string): Addon {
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
  const values = { ...general, ...onNodes };
  return ingressChart(cluster, setting, {
    name: INGRESS_CHARTS.traefik,
    repository: 'https://traefik.github.io/charts',
    version,
    values,
    defaultClassKey: hasClass ? 'ingressClass.isDefaultClass' : undefined,
  });
}

export function nginx(cluster: Cluster, setting: Setting, version: string): Addon {
  const { exposure } = setting;
  const onNodes = exposure.by === 'host-ports' && {
    kind: 'DaemonSet',
    hostPort: { enabled: true },
    service: { type: 'ClusterIP' },
    // Helm waits for these jobs, and the control plane may be the only node.
    admissionWebhooks: { patch: { tolerations: CONTROL_PLANE_TAINTS } },
    ...placement(exposure.hostname),
  };
  // Charts before 4 serve every Ingress and need no class.
  const asDefault = atLeast(version, '4') && { ingressClassResource: { default: true } };
  const values = { controller: { ...asDefault, ...onNodes } };
  const repository = 'https://kubernetes.github.io/ingress-nginx';
  const defaultClassKey = asDefault ? 'controller.ingressClassResource.default' : undefined;
  return ingressChart(cluster, setting, { name: INGRESS_CHARTS.nginx, repository, version, values, defaultClassKey });
}

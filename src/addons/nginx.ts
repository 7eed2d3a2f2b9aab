import type { AddonRelease } from '../catalog/types.ts';
import { isAtLeast } from '../catalog/versions.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { buildSchedulingValues, listIngressTolerations, usesLoadBalancer } from './install/ingress.ts';

const CHART = { name: 'ingress-nginx', repository: 'https://kubernetes.github.io/ingress-nginx' };
const NAMESPACE = 'ingress-nginx';

const RELEASES: readonly AddonRelease[] = [
  { version: '4.15.1', from: 31, to: 35 },
  { version: '4.14.5', from: 30, to: 34 },
  { version: '4.13.9', from: 29, to: 33 },
  { version: '4.12.8', from: 28, to: 32 },
  { version: '4.11.8', from: 26, to: 30 },
  { version: '4.9.1', from: 25, to: 29 },
  { version: '4.3.0', from: 22, to: 25 },
  { version: '4.2.5', from: 20, to: 24 },
  { version: '4.1.4', from: 19, to: 23 },
  // Upstream lists no tests below 1.19. These two ranges go as far back as the chart and the controller accept.
  { version: '3.41.0', from: 16, to: 21 },
  { version: '2.16.0', from: 15, to: 15 },
];

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { exposure, version } = context;
  const hostPortValues = exposure.by === 'host-ports' && {
    kind: 'DaemonSet',
    hostPort: { enabled: true },
    // Without a load balancer, an Ingress's ADDRESS is that of the controller's nodes, not the Service's in the cluster.
    ...(!usesLoadBalancer(context) && { service: { type: 'ClusterIP' }, publishService: { enabled: false } }),
    // Helm waits for these jobs, and the control plane may be the only node.
    admissionWebhooks: { patch: { tolerations: listIngressTolerations(cluster, context) } },
    ...buildSchedulingValues(cluster, context),
  };
  const kindValues = cluster.distro === 'kind' && {
    extraArgs: { 'publish-status-address': 'localhost' },
    // The default, a worker with 32 threads for each core, exceeds Podman's pids limit on a large machine.
    config: { 'worker-processes': '2' },
  };
  // Charts before 4 serve every Ingress and need no class.
  const defaultClassValues = isAtLeast(version, '4') && { ingressClassResource: { default: true } };
  const values = { controller: { ...kindValues, ...defaultClassValues, ...hostPortValues } };
  const defaultClassKey = defaultClassValues ? 'controller.ingressClassResource.default' : undefined;
  return installChart(cluster, context, { ...CHART, namespace: NAMESPACE, values, defaultClassKey });
}

export const nginx: Addon = {
  name: 'nginx',
  aliases: ['ingress-nginx'],
  label: 'ingress-nginx',
  slot: 'ingress',
  summary: 'Only for apps that depend on it',
  endOfLife: '2026-03-24',
  releases: RELEASES,
  installer: {
    phase: 'addons',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    service: `${CHART.name}-controller`,
    install,
    listDownloads: (_, appVersion) => ({ images: [`registry.k8s.io/ingress-nginx/controller:v${appVersion}`] }),
    createdObjects: [
      'Secret/ingress-nginx-admission',
      'Lease/ingress-nginx-leader',
      'Lease/ingress-controller-leader',
      'ConfigMap/ingress-controller-leader',
      'ConfigMap/ingress-controller-leader-nginx',
    ],
  },
  workload: 'nginx',
};

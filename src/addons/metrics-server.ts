import type { AddonRelease } from '../catalog/types.ts';
import { addStep } from '../manifests/draft/change.ts';
import type { Cluster } from '../model/cluster.ts';
import { formatShellLine } from '../model/command.ts';
import { succeeds } from '../model/step.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { listNamespaceEvidence } from './install/kubectl.ts';
import { buildTolerationValues, listRequiredTolerations } from './install/scheduling.ts';

const NAME = 'metrics-server';
const CHART = { name: NAME, repository: 'https://kubernetes-sigs.github.io/metrics-server/' };

const RELEASES: readonly AddonRelease[] = [
  { version: '3.13.1', from: 31, to: 38 },
  { version: '3.12.2', from: 27, to: 38 },
  { version: '3.11.0', from: 25, to: 38 },
];

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { node, kubectl } = context.access;
  const values = buildTolerationValues(listRequiredTolerations(cluster, context));
  const chart = installChart(cluster, context, { ...CHART, namespace: NAME, values });
  // While its API is registered and does not answer, no namespace can be deleted, and helm prints errors.
  const wait = addStep({
    id: 'metrics-api',
    title: 'Wait until the metrics API answers',
    phase: context.phase,
    node,
    conditions: [succeeds([...kubectl, 'get', '--raw', '/apis/metrics.k8s.io/v1beta1/nodes'])],
    actions: [],
    waitsForResult: true,
    manualCommands: [formatShellLine([...kubectl, 'rollout', 'status', `deployment/${NAME}`, '--namespace', NAME])],
    evidence: [
      { argv: [...kubectl, 'logs', `deployment/${NAME}`, '--namespace', NAME, '--tail=50'] },
      ...listNamespaceEvidence(kubectl, NAME),
    ],
  });
  return { ...chart, changes: [...chart.changes, wait] };
}

export const metricsServer: Addon = {
  name: NAME,
  label: NAME,
  summary: 'Figures for kubectl top and autoscaling',
  releases: RELEASES,
  // It accepts only kubelet certificates that the cluster has signed.
  dependencies: ['kubelet-csr-approver'],
  installer: {
    phase: 'addons',
    namespace: { name: NAME, podSecurity: 'restricted' },
    chart: CHART,
    install,
    listDownloads: (_, appVersion) => ({ images: [`registry.k8s.io/metrics-server/metrics-server:v${appVersion}`] }),
  },
  workload: NAME,
};

// Puts a server's manifests and bundled charts into the real API server. Follows k3s's pkg/deploy and k3s-io/helm-controller.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PROGRAMS } from '../cluster/host.mjs';
import { listManifests, renderCharts, toObject } from './charts.mjs';

const CONFIGS = '/apis/helm.cattle.io/v1/helmchartconfigs';
/** Where the nodes read which charts are on. */
const CHARTS_PATH = '/api/v1/namespaces/kube-system/configmaps/lab-charts';

export const readCharts = async (api) => JSON.parse((await api.find(CHARTS_PATH))?.data.charts ?? '[]');

const toPath = ({ kind, namespace, name }) => `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`;

export const CHART_CONFIG_DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'helmchartconfigs.helm.cattle.io' },
  spec: {
    group: 'helm.cattle.io',
    names: { kind: 'HelmChartConfig', plural: 'helmchartconfigs' },
    scope: 'Namespaced',
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

export const defineChartConfigs = (api) =>
  api.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', CHART_CONFIG_DEFINITION);

/** Gives a function that applies the files that have changed. Deleting a file leaves its objects, as it really does. */
export function watchManifests(node, machine, kubeconfig) {
  const applied = new Map();
  return async () => {
    for (const path of listManifests(node, machine)) {
      const text = machine.read(path);
      if (applied.get(path) === text) continue;
      const words = ['--kubeconfig', kubeconfig, '--cache-dir', '/tmp/kubectl-cache', 'apply', '--filename', path];
      await promisify(execFile)(`${PROGRAMS}/kubectl`, words);
      applied.set(path, text);
    }
  };
}

/** Brings the workloads in line with the flags and the HelmChartConfigs in the cluster. */
export async function deployCharts(api, node) {
  const before = await readCharts(api);
  const names = before.map(({ name }) => name);
  const charts = renderCharts(node, (await api.get(CONFIGS)).items, names);
  if (JSON.stringify(charts) === JSON.stringify(before)) return;
  const workloads = charts.flatMap((chart) => chart.workloads);
  for (const workload of workloads) {
    // Calico's operator labels the namespace that it makes. Its own namespace relies on being exempt.
    const labels = workload.namespace === 'calico-system' ? { 'pod-security.kubernetes.io/enforce': 'privileged' } : {};
    await api.create('/api/v1/namespaces', { metadata: { name: workload.namespace, labels } });
    await api.apply(toPath(workload), toObject(workload));
  }
  for (const path of before.flatMap((chart) => chart.workloads).map(toPath))
    if (!workloads.map(toPath).includes(path)) await api.remove(path);
  const metadata = { name: 'lab-charts' };
  await api.apply(CHARTS_PATH, {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata,
    data: { charts: JSON.stringify(charts) },
  });
}

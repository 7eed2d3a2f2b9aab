import { addStep, type Change, yamlFile } from '../manifests/draft/change.ts';
import type { Artifact } from '../model/artifact.ts';
import type { Cluster, UserChart } from '../model/cluster.ts';
import { type ChartSpec, isMap, isRemoteChart } from '../model/spec.ts';
import type { ChartContents } from '../model/step.ts';
import { toExplicitPath } from '../util/explicit-path.ts';
import type { Chart, ClusterAccess } from './addon.ts';
import { buildChartSourceArgs, buildChartStep, describeChartArtifact, formatChartTitle } from './install/helm.ts';

/** Returns `undefined` for a chart on disk. */
export function findRemoteChart(spec: Pick<ChartSpec, 'chart' | 'repository'>): Chart | undefined {
  const { chart, repository } = spec;
  if (!isRemoteChart(spec)) return undefined;
  const slash = chart.lastIndexOf('/');
  return repository === undefined
    ? { name: chart.slice(slash + 1), repository: chart.slice(0, slash) }
    : { name: chart, repository };
}

/** Builds the helm arguments that name the chart. */
export function buildUserChartSource(cluster: Cluster, chart: UserChart): string[] {
  const remote = findRemoteChart(chart);
  if (remote !== undefined) return buildChartSourceArgs(cluster, remote, chart.version);
  // Without ./ in front, helm could take the path for a repository's name or for an option.
  return [toExplicitPath(chart.chart)];
}

export function listUserChartArtifacts({ charts }: Cluster): Artifact[] {
  return charts.flatMap((chart) => {
    const remote = findRemoteChart(chart);
    return remote === undefined || chart.version === undefined ? [] : describeChartArtifact(remote, chart.version);
  });
}

/** Finds a release's workloads before its objects are known. `apply` then waits for exactly those of the release. */
export function buildReleaseQuery({ name, namespace }: Pick<UserChart, 'name' | 'namespace'>): string[] {
  return [
    'deployments,daemonsets,statefulsets',
    '--namespace',
    namespace,
    '--selector',
    `app.kubernetes.io/instance=${name}`,
  ];
}

function buildChanges(cluster: Cluster, access: ClusterAccess, chart: UserChart): Change[] {
  const { name, namespace, version, values, digest } = chart;
  const file = `helm/${name}.own-values.yaml`;
  const source = buildUserChartSource(cluster, chart);
  const contents: ChartContents = {
    kind: 'chart',
    name,
    namespace,
    source,
    values: values === undefined ? [] : [isMap(values) ? file : values],
    howToLeaveOut: `remove ${name} from charts`,
    specKey: ['charts', cluster.charts.indexOf(chart)],
  };
  const labels = {
    id: `chart ${name}`,
    title: formatChartTitle(name, version),
    phase: 'apps',
    extraInput: digest ?? undefined,
  } as const;
  return [
    ...(isMap(values) ? [yamlFile(file, `Values for your chart ${name}, from the spec`, [values])] : []),
    addStep(buildChartStep(cluster, access, contents, labels)),
  ];
}

/** Plans the releases of the spec's `charts`, in their order. */
export function buildUserChartChanges(cluster: Cluster, access: ClusterAccess): Change[] {
  return cluster.charts.flatMap((chart) => buildChanges(cluster, access, chart));
}

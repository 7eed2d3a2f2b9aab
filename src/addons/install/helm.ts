import { addStep, yamlFile } from '../../manifests/draft/change.ts';
import { type Artifact, getArtifactPath } from '../../model/artifact.ts';
import { type Cluster, getStepTimeout } from '../../model/cluster.ts';
import { type Command, formatCommand } from '../../model/command.ts';
import { isMap, mergeValues } from '../../model/spec.ts';
import { buildValuesArgs, type ChartContents, run, type Step, succeeds } from '../../model/step.ts';
import type { AddonInstallation, Chart, ClusterAccess, InstallContext } from '../addon.ts';
import { buildWorkloadQuery, SERVER_SIDE } from './kubectl.ts';

/** Makes helm 4 patch objects as helm 3 does. Otherwise it fails on any field that an operator has since written. */
export const CLIENT_SIDE = '--server-side=false';

export interface ChartSettings extends Chart, Pick<ChartContents, 'storageClass' | 'replicaCounts'> {
  namespace: string;
  values: object;
  /** The key of the value that makes the chart's IngressClass or StorageClass the default. */
  defaultClassKey?: string;
  /** The chart has a `crds` folder. */
  hasCrds?: boolean;
  /** The chart's pods modify objects of the Helm release. */
  hasOperator?: boolean;
}

export function getValuesFile(chart: string): string {
  return `helm/${chart}.values.yaml`;
}

/** Builds the helm arguments that name a chart in its repository. Without a version, helm takes the newest. */
export function buildRemoteChartArgs({ name, repository }: Chart, version: string | undefined): string[] {
  const location = repository.startsWith('oci://')
    ? [`${repository.replace(/\/+$/, '')}/${name}`]
    : [name, '--repo', repository];
  return version === undefined ? location : [...location, '--version', version];
}

export function describeChartArtifact(chart: Chart, version: string): Artifact {
  const from = `its repository: helm pull ${buildRemoteChartArgs(chart, version).join(' ')}`;
  return { path: `charts/${chart.name}-${version}.tgz`, from };
}

/** Builds the helm arguments that name the chart, in its repository or among the artifacts. */
export function buildChartSourceArgs(cluster: Cluster, chart: Chart, version: string | undefined): string[] {
  return cluster.artifacts === undefined || version === undefined
    ? buildRemoteChartArgs(chart, version)
    : [getArtifactPath(cluster, describeChartArtifact(chart, version).path)];
}

/** Builds a helm command that waits for the chart's hooks until the step's timeout. Helm's default is five minutes. */
export function makeHelmCommand(cluster: Cluster, argv: readonly string[]): Command {
  // Helm 4 watches in a way that a server before 1.19 neither refuses nor understands, and would wait for ever.
  const env = cluster.release.minor < 19 && { env: { KUBE_FEATURE_WatchListClient: 'false' } };
  return { argv: [...argv, '--timeout', getStepTimeout(cluster)], ...env };
}

export function formatChartTitle(name: string, version: string | undefined): string {
  return `Install the chart ${name}${version === undefined ? '' : ` ${version}`}`;
}

/** Builds the step that installs or upgrades a release. */
export function buildChartStep(
  cluster: Cluster,
  { node, helm }: ClusterAccess,
  contents: ChartContents,
  labels: Pick<Step, 'id' | 'title' | 'phase' | 'extraInput'>,
  notes: readonly string[] = [],
): Step {
  const { name, namespace, source, values, notDefaultClass, storageClass } = contents;
  const args = [name, ...source, '--namespace', namespace, ...buildValuesArgs(values)];
  const upgrade = [...helm, 'upgrade', '--install', ...args];
  const command = makeHelmCommand(cluster, upgrade);
  const classKind = storageClass === undefined ? 'IngressClass' : 'StorageClass';
  // Unlike `upgrade --install`, `install` refuses to replace an existing release.
  const onExistingCluster = [
    formatCommand(makeHelmCommand(cluster, [...helm, 'install', ...args, ...(notDefaultClass ?? [])])),
    '# To change it later, write upgrade in place of install.',
    ...(notDefaultClass
      ? [`# Leave out --set if the cluster has no default ${classKind}, to make this one the default.`]
      : []),
  ];
  // `helm status` also prints the chart's notes, which may have the word "deployed" whatever the status.
  const listDeployed = [...helm, 'list', '--deployed', '--short', '--namespace', namespace];
  return {
    ...labels,
    node,
    conditions: [succeeds(listDeployed, { prints: name })],
    inputs: values,
    actions: [{ kind: 'run', command }],
    earlierActions: [run(...upgrade)],
    installs: contents,
    manualCommands: [...(cluster.distro === 'existing' ? onExistingCluster : [formatCommand(command)]), ...notes],
  };
}

/**
 * Lists notes for the README about what `apply` does besides running helm, depending on the cluster and helm's version.
 */
function listChartNotes({ kubectl }: ClusterAccess, chart: ChartSettings, source: readonly string[]): string[] {
  const show = formatCommand({ argv: ['helm', 'show', 'crds', ...source] });
  const apply = formatCommand({ argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] });
  return [
    ...(chart.hasOperator ? [`# With helm 4, add ${CLIENT_SIDE}.`] : []),
    ...(chart.hasCrds
      ? ["# Helm never upgrades the chart's CRDs. Before an upgrade, if they are yours:", `#   ${show} | ${apply}`]
      : []),
  ];
}

/** Plans an add-on's values file, which includes the values that the spec gives, and the step that installs it. */
export function installChart(
  cluster: Cluster,
  { access, version, phase, howToLeaveOut, specKey, settings = {} }: InstallContext,
  chart: ChartSettings,
): Required<Pick<AddonInstallation, 'changes' | 'artifacts' | 'watch'>> {
  const { name, repository, namespace, defaultClassKey, storageClass, replicaCounts } = chart;
  const file = getValuesFile(name);
  const source = buildChartSourceArgs(cluster, chart, version);
  const contents: ChartContents = {
    kind: 'chart',
    name,
    namespace,
    source,
    values: typeof settings.values === 'string' ? [file, settings.values] : [file],
    howToLeaveOut,
    specKey: settings.values === undefined ? undefined : specKey,
    notDefaultClass: defaultClassKey === undefined ? undefined : ['--set', `${defaultClassKey}=false`],
    storageClass,
    replicaCounts,
  };
  const values = isMap(settings.values) ? (mergeValues(chart.values, settings.values) as object) : chart.values;
  const labels = { id: file, title: formatChartTitle(name, version), phase };
  return {
    changes: [
      yamlFile(file, `Values for the chart ${name} ${version}, from ${repository}`, [values]),
      addStep(buildChartStep(cluster, access, contents, labels, listChartNotes(access, chart, source))),
    ],
    artifacts: [describeChartArtifact(chart, version)],
    watch: { query: buildWorkloadQuery(namespace), namespace, selector: `app.kubernetes.io/name=${name}` },
  };
}

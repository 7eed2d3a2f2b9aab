import { addStep, yamlFile } from '../../manifests/draft/change.ts';
import { type Artifact, getArtifactPath } from '../../model/artifact.ts';
import { type Cluster, getStepTimeout } from '../../model/cluster.ts';
import { type Command, formatCommand } from '../../model/command.ts';
import { run, succeeds } from '../../model/step.ts';
import type { AddonInstallation, Chart, InstallContext } from '../addon.ts';
import { SERVER_SIDE } from './kubectl.ts';

/** Makes helm 4 patch objects as helm 3 does. Otherwise it fails on any field that an operator has since written. */
export const CLIENT_SIDE = '--server-side=false';

export interface ChartSettings extends Chart {
  namespace: string;
  values: object;
  /** For an ingress controller, the key of the value that makes its IngressClass the default. */
  defaultClassKey?: string;
  /** The chart has a `crds` folder. */
  hasCrds?: boolean;
  /** The chart's pods modify objects of the Helm release. */
  hasOperator?: boolean;
}

export function getValuesFile(chart: string): string {
  return `helm/${chart}.values.yaml`;
}

export function describeChartArtifact({ name, repository }: Chart, version: string): Artifact {
  const from = `its repository: helm pull ${name} --repo ${repository} --version ${version}`;
  return { path: `charts/${name}-${version}.tgz`, from };
}

/** Builds the helm arguments that name the chart, in its repository or among the artifacts. */
export function buildChartSourceArgs(cluster: Cluster, chart: Chart, version: string): string[] {
  return cluster.artifacts === undefined
    ? [chart.name, '--repo', chart.repository, '--version', version]
    : [getArtifactPath(cluster, describeChartArtifact(chart, version).path)];
}

/** Builds a helm command that waits for the chart's hooks until the step's timeout. Helm's default is five minutes. */
export function makeHelmCommand(cluster: Cluster, argv: readonly string[]): Command {
  // Helm 4 watches in a way that a server before 1.19 neither refuses nor understands, and would wait for ever.
  const env = cluster.release.minor < 19 && { env: { KUBE_FEATURE_WatchListClient: 'false' } };
  return { argv: [...argv, '--timeout', getStepTimeout(cluster)], ...env };
}

/**
 * Lists notes for the README about what `apply` does besides running helm, depending on the cluster and helm's version.
 */
function listChartNotes(
  cluster: Cluster,
  { access: { kubectl }, version }: InstallContext,
  chart: ChartSettings,
): string[] {
  const show = formatCommand({ argv: ['helm', 'show', 'crds', ...buildChartSourceArgs(cluster, chart, version)] });
  const apply = formatCommand({ argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] });
  return [
    ...(chart.hasOperator ? [`# With helm 4, add ${CLIENT_SIDE}.`] : []),
    ...(chart.hasCrds
      ? ["# Helm never upgrades the chart's CRDs. Before an upgrade, if they are yours:", `#   ${show} | ${apply}`]
      : []),
  ];
}

/** Plans the values file, and the step that installs or upgrades the release. */
export function installChart(
  cluster: Cluster,
  context: InstallContext,
  chart: ChartSettings,
): Required<Pick<AddonInstallation, 'changes' | 'artifacts'>> {
  const { version, phase } = context;
  const { node, helm } = context.access;
  const { name, repository, namespace } = chart;
  const file = getValuesFile(name);
  const source = buildChartSourceArgs(cluster, chart, version);
  const args = [name, ...source, '--namespace', namespace, '--values', file];
  const upgrade = [...helm, 'upgrade', '--install', ...args];
  const command = makeHelmCommand(cluster, upgrade);
  const notDefaultClass = chart.defaultClassKey === undefined ? undefined : ['--set', `${chart.defaultClassKey}=false`];
  // Unlike `upgrade --install`, `install` refuses to replace an existing release.
  const onExistingCluster = [
    formatCommand(makeHelmCommand(cluster, [...helm, 'install', ...args, ...(notDefaultClass ?? [])])),
    '# To change it later, write upgrade in place of install.',
    ...(notDefaultClass
      ? ['# Leave out --set if the cluster has no default IngressClass, to make this one the default.']
      : []),
  ];
  // `helm status` also prints the chart's notes, which may have the word "deployed" whatever the status.
  const listDeployed = [...helm, 'list', '--deployed', '--short', '--namespace', namespace];
  const changes = [
    yamlFile(file, `Values for the chart ${name} ${version}, from ${repository}`, [chart.values]),
    addStep({
      id: file,
      title: `Install the chart ${name} ${version}`,
      phase,
      node,
      conditions: [succeeds(listDeployed, { prints: name })],
      inputs: [file],
      actions: [{ kind: 'run', command }],
      earlierActions: [run(...upgrade)],
      installs: { kind: 'chart', name, namespace, source, values: file, notDefaultClass },
      manualCommands: [
        ...(cluster.distro === 'existing' ? onExistingCluster : [formatCommand(command)]),
        ...listChartNotes(cluster, context, chart),
      ],
    }),
  ];
  return { changes, artifacts: [describeChartArtifact(chart, version)] };
}

import { addStep, yamlFile } from '../../manifests/draft/change.ts';
import { type Artifact, artifactPath } from '../../model/artifact.ts';
import { type Cluster, getStepLimit } from '../../model/cluster.ts';
import { type Command, formatCommand } from '../../model/command.ts';
import { run, succeeds } from '../../model/step.ts';
import type { Chart, Installation, InstallContext } from '../addon.ts';
import { SERVER_SIDE } from './kubectl.ts';

/** Makes helm 4 patch objects as helm 3 does. Otherwise it fails on any field that an operator has since written. */
export const CLIENT_SIDE = '--server-side=false';

export interface ChartSettings extends Chart {
  namespace: string;
  values: object;
  /** For an ingress: the key of its values that makes its IngressClass the default. */
  defaultClassKey?: string;
  /** It has a `crds` folder. */
  hasDefinitions?: boolean;
  /** Its pods write to objects of the release. */
  hasOperator?: boolean;
}

export function valuesFile(chart: string): string {
  return `helm/${chart}.values.yaml`;
}

export function chartArtifact({ name, repository }: Chart, version: string): Artifact {
  const from = `its repository: helm pull ${name} --repo ${repository} --version ${version}`;
  return { path: `charts/${name}-${version}.tgz`, from };
}

/** How helm's arguments name it. */
export function chartSource(cluster: Cluster, chart: Chart, version: string): string[] {
  return cluster.artifacts === undefined
    ? [chart.name, '--repo', chart.repository, '--version', version]
    : [artifactPath(cluster, chartArtifact(chart, version).path)];
}

/** A helm command that waits for the chart's hooks. Helm's own limit for that is five minutes. */
export function makeHelmCommand(cluster: Cluster, argv: readonly string[]): Command {
  // Helm 4 watches in a way that a server before 1.19 neither refuses nor understands, and would wait for ever.
  const env = cluster.release.minor < 19 && { env: { KUBE_FEATURE_WatchListClient: 'false' } };
  return { argv: [...argv, '--timeout', getStepLimit(cluster)], ...env };
}

/** What `apply` does besides the chart's command, once it has looked at the cluster and at helm. */
function listChartNotes(
  cluster: Cluster,
  { access: { kubectl }, version }: InstallContext,
  chart: ChartSettings,
): string[] {
  const show = formatCommand({ argv: ['helm', 'show', 'crds', ...chartSource(cluster, chart, version)] });
  const apply = formatCommand({ argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] });
  return [
    ...(chart.hasOperator ? [`# With helm 4, add ${CLIENT_SIDE}.`] : []),
    ...(chart.hasDefinitions
      ? ["# Helm never upgrades the chart's CRDs. Before an upgrade, if they are yours:", `#   ${show} | ${apply}`]
      : []),
  ];
}

/** Plans the values file, and the step that installs or upgrades the release. */
export function installChart(
  cluster: Cluster,
  context: InstallContext,
  chart: ChartSettings,
): Required<Pick<Installation, 'changes' | 'artifacts'>> {
  const { version, phase } = context;
  const { node, helm } = context.access;
  const { name, repository, namespace } = chart;
  const file = valuesFile(name);
  const source = chartSource(cluster, chart, version);
  const args = [name, ...source, '--namespace', namespace, '--values', file];
  const upgrade = [...helm, 'upgrade', '--install', ...args];
  const command = makeHelmCommand(cluster, upgrade);
  const notDefaultClass = chart.defaultClassKey === undefined ? undefined : ['--set', `${chart.defaultClassKey}=false`];
  // Unlike `upgrade --install`, this refuses a release that is there.
  const besideOthers = [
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
      holds: [succeeds(listDeployed, { prints: name })],
      inputs: [file],
      actions: [{ kind: 'run', command }],
      earlierActions: [run(...upgrade)],
      installs: { kind: 'chart', name, namespace, source, values: file, notDefaultClass },
      byHand: [
        ...(cluster.distro === 'existing' ? besideOthers : [formatCommand(command)]),
        ...listChartNotes(cluster, context, chart),
      ],
    }),
  ];
  return { changes, artifacts: [chartArtifact(chart, version)] };
}

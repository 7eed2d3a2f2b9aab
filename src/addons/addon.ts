import { isIPv4, isIPv6 } from 'node:net';
import { addStep, type Change, yamlFile } from '../manifests/draft/change.ts';
import { type Artifact, artifactPath } from '../model/artifact.ts';
import { type Cluster, getStepLimit } from '../model/cluster.ts';
import { type Command, formatCommand } from '../model/command.ts';
import { type Phase, run, type Step, succeeds } from '../model/step.ts';

/** How steps reach the cluster. Both commands name their cluster, so the user's current context plays no part. */
export interface Access {
  /** Where they run; `null` is the machine that runs kubeusher. */
  node: string | null;
  kubectl: readonly string[];
  helm: readonly string[];
}

/** What a distribution tells the add-ons about itself. */
export interface AddonContext {
  access: Access;
  /**
   * How traffic from outside finds an ingress: through somebody's load balancer, through k3s's (whose pods take
   * host ports and forward packets), or on ports 80 and 443 of every node or of the named one.
   */
  exposure: { by: 'load-balancer' | 'service-lb' } | { by: 'host-ports'; hostname?: string };
  /** An address or a name at which the ingress answers, where the plan knows one. */
  ingressHost?: string;
}

export interface Addon {
  /** The namespace that it is installed into. */
  namespace?: string;
  changes: Change[];
  /** What its steps read from the spec's `artifacts` instead of fetching it. */
  artifacts?: Artifact[];
  /** A file that every node needs. */
  nodeFile?: { name: string; text: string; to: string };
  /** Arguments for `kubectl get` that find its workloads, and its pods' label for `kubectl logs`. */
  watch?: { query: readonly string[]; namespace: string; selector: string };
}

export type AddonMaker = (cluster: Cluster, setting: AddonContext, version: string) => Addon;

/** For resource definitions, which are too large for kubectl's annotation. Helm or an operator wrote them before. */
export const SERVER_SIDE: readonly string[] = ['--server-side', '--force-conflicts'];

/** Makes helm 4 patch objects as helm 3 does. Otherwise it fails on any field that an operator has since written. */
export const CLIENT_SIDE = '--server-side=false';

interface Submission {
  id: string;
  title: string;
  phase: Phase;
  /** Such as `-f FILE`. */
  source: readonly string[];
}

export function submitStep({ node, kubectl }: Access, { source, ...naming }: Submission): Step {
  return {
    ...naming,
    node,
    holds: [succeeds([...kubectl, 'diff', ...source])],
    actions: [{ kind: 'submit', command: { argv: [...kubectl, 'apply', ...source] } }],
    result: [succeeds([...kubectl, 'get', ...source, '--output', 'name'])],
    installs: { kind: 'manifests', source },
  };
}

export function manifestStep(access: Access, file: string, phase: Phase, byHand?: readonly string[]): Change {
  const step = submitStep(access, { id: file, title: `Apply ${file}`, phase, source: ['-f', file] });
  return addStep({ ...step, ...(byHand && { byHand }) });
}

export interface Chart {
  /** Also the release's name. */
  name: string;
  repository: string;
  version: string;
  namespace: string;
  phase: Phase;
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

type ChartRelease = Pick<Chart, 'name' | 'repository' | 'version'>;

export function chartArtifact({ name, repository, version }: ChartRelease): Artifact {
  const from = `its repository: helm pull ${name} --repo ${repository} --version ${version}`;
  return { path: `charts/${name}-${version}.tgz`, from };
}

/** How helm's arguments name it. */
export function chartSource(cluster: Cluster, chart: ChartRelease): string[] {
  return cluster.artifacts === undefined
    ? [chart.name, '--repo', chart.repository, '--version', chart.version]
    : [artifactPath(cluster, chartArtifact(chart).path)];
}

/** A helm command that waits for the chart's hooks. Helm's own limit for that is five minutes. */
export function makeHelmCommand(cluster: Cluster, argv: readonly string[]): Command {
  // Helm 4 watches in a way that a server before 1.19 neither refuses nor understands, and would wait for ever.
  const env = cluster.release.minor < 19 && { env: { KUBE_FEATURE_WatchListClient: 'false' } };
  return { argv: [...argv, '--timeout', getStepLimit(cluster)], ...env };
}

/** What `apply` does besides the chart's command, once it has looked at the cluster and at helm. */
function listChartNotes(cluster: Cluster, { kubectl }: Access, chart: Chart): string[] {
  const show = formatCommand({ argv: ['helm', 'show', 'crds', ...chartSource(cluster, chart)] });
  const apply = formatCommand({ argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] });
  return [
    ...(chart.hasOperator ? [`# With helm 4, add ${CLIENT_SIDE}.`] : []),
    ...(chart.hasDefinitions
      ? ["# Helm never upgrades the chart's CRDs. Before an upgrade, if they are yours:", `#   ${show} | ${apply}`]
      : []),
  ];
}

export function chartChanges(cluster: Cluster, access: Access, chart: Chart): Change[] {
  const { node, helm } = access;
  const { name, repository, version, namespace, phase } = chart;
  const file = valuesFile(name);
  const source = chartSource(cluster, chart);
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
  return [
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
        ...listChartNotes(cluster, access, chart),
      ],
    }),
  ];
}

/**
 * Whether the pod network is to use each node's InternalIP, which an `address` sets. Without one, a CNI keeps its own
 * choice of device. Its tunnels are IPv4, and a node with an IPv6 `address` has no InternalIP for them.
 */
export function followsNodeAddresses({ nodes }: Cluster): boolean {
  const addresses = nodes.flatMap(({ address }) => address ?? []);
  return addresses.some((address) => isIPv4(address)) && !addresses.some((address) => isIPv6(address));
}

export function workloadsIn(namespace: string): string[] {
  return ['deployments,daemonsets', '--namespace', namespace];
}

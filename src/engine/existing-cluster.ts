import { join } from 'node:path';
import { FIRST_WITH_PSA } from '../addons/pod-security.ts';
import { minorOf } from '../catalog/versions.ts';
import { type Cluster, minorName } from '../model/cluster.ts';
import { shellLine } from '../model/command.ts';
import type { Finding } from '../model/finding.ts';
import { checkImmutableSettings, reportOtherCluster } from '../operations/guards/ownership.ts';
import { overlap } from '../util/cidr.ts';
import { complaintOf, query } from './commands.ts';
import type { ClusterContext } from './context.ts';
import { IDENTITY_FILE, readExistingIdentity } from './state/identity.ts';
import { JOURNAL_FILE } from './state/journal.ts';
import { type ApiObject, objectsOf } from './steps/readiness.ts';

/** What an existing cluster says about itself. */
export interface ExistingCluster {
  context: string;
  minor: number;
  /** The UID of kube-system, which lasts as long as the cluster. */
  id: string | undefined;
  nodes: ApiObject[];
  /** The context's namespace, where objects without one go. */
  namespace: string;
}

function unreachable(message: string, fix: string): Finding {
  return { id: 'cluster-unreachable', severity: 'error', message, fix };
}

/** The minor in an API server's answer to `/version`. */
export function parseServerMinor(answer: string): number | undefined {
  const version = /"gitVersion":\s*"(v1\.\d+)/.exec(answer)?.[1];
  return version === undefined ? undefined : minorOf(version);
}

/** Only reads. `pinned` is the spec's context; without one it takes the current context, this once. */
export async function queryExistingCluster(
  run: ClusterContext,
  pinned: string | undefined,
): Promise<ExistingCluster | Finding> {
  const context = pinned ?? (await query(run, { argv: ['kubectl', 'config', 'current-context'] })).stdout.trim();
  if (context === '') {
    return unreachable(
      'kubectl has no current context, so there is no cluster to add to.',
      'Set KUBECONFIG, or name a context in kubeusher.yaml.',
    );
  }
  const kubectl = (...args: string[]): { argv: string[] } => ({
    argv: ['kubectl', `--context=${context}`, '--request-timeout=15s', ...args],
  });
  const command = kubectl('get', '--raw', '/version');
  const result = await query(run, command);
  const minor = parseServerMinor(result.stdout);
  if (minor === undefined) {
    const fix =
      pinned === undefined
        ? 'Check it with: kubectl get nodes'
        : 'This folder is pinned to that context. Check that your kubeconfig has it.';
    return unreachable(`The context ${context} does not answer: ${complaintOf(command, result)}`, fix);
  }
  const get = async (...args: string[]): Promise<ApiObject[]> =>
    objectsOf((await query(run, kubectl('get', ...args, '--output', 'json'))).stdout);
  const [[system], nodes, own] = await Promise.all([
    get('namespace', 'kube-system'),
    get('nodes'),
    query(run, kubectl('config', 'view', '--minify', '--output', 'jsonpath={.contexts[0].context.namespace}')),
  ]);
  return {
    context,
    minor,
    id: system?.metadata?.uid,
    nodes,
    namespace: own.stdout.trim() || 'default',
  };
}

function versionFindings({ release, podSecurity }: Cluster, { minor }: ExistingCluster): Finding[] {
  if (release.minor === minor) return [];
  const hasOtherMechanism = release.minor >= FIRST_WITH_PSA !== minor >= FIRST_WITH_PSA;
  return [
    {
      id: 'version-mismatch',
      // The level would be written in a form that this cluster refuses or ignores.
      severity: hasOtherMechanism && podSecurity !== 'privileged' ? 'error' : 'warning',
      message: `The files are for Kubernetes ${minorName(release.minor)}, and the cluster runs ${minorName(minor)}.`,
      fix: `Set kubernetes: "${minorName(minor)}" in kubeusher.yaml.`,
    },
  ];
}

function rangeFindings({ cni, network }: Cluster, { nodes }: ExistingCluster): Finding[] {
  const outside = nodes
    .map((node) => node.spec?.podCIDR)
    .find((cidr) => cidr?.includes('.') && !overlap(cidr, network.podCidr));
  if (outside === undefined || (cni?.name !== 'flannel' && cni?.name !== 'canal')) return [];
  const message = `The cluster has given a node the pod range ${outside}, which is not part of ${network.podCidr}.`;
  return [
    { id: 'pod-range-mismatch', severity: 'error', message, fix: "Set network.podCidr to the cluster's own range." },
  ];
}

function namespaceFindings(
  { manifests }: Cluster,
  { context, namespace }: ExistingCluster,
  recorded = namespace,
): Finding[] {
  if (manifests.length === 0 || recorded === namespace) return [];
  return [
    {
      id: 'namespace-changed',
      severity: 'error',
      message: `The context's namespace is now ${namespace}, so your manifests would no longer go to ${recorded}.`,
      fix: `Set it back: ${shellLine(['kubectl', 'config', 'set-context', context, `--namespace=${recorded}`])}`,
    },
  ];
}

/** Release 0.1.0 did not note what a namespace had before, so its labels cannot be taken back. */
function levelFindings({ podSecurity }: Cluster, earlier: string = podSecurity): Finding[] {
  if (podSecurity !== 'privileged' || earlier === podSecurity) return [];
  return [
    {
      id: 'level-remains',
      severity: 'warning',
      message: `The namespace default keeps the level ${earlier} from the last apply, which did not note what it had before.`,
      fix: 'Remove its pod-security labels by hand.',
    },
  ];
}

export function checkExistingCluster(
  { journal: { claim }, folder }: ClusterContext,
  cluster: Cluster,
  given: ExistingCluster,
): Finding[] {
  const identity = readExistingIdentity(folder);
  const differing = Object.entries({ [IDENTITY_FILE]: identity?.clusterId, [JOURNAL_FILE]: claim?.clusterId })
    .filter(([, id]) => id !== undefined && given.id !== undefined && id !== given.id)
    .map(([file]) => join(folder, file));
  if (differing.length > 0)
    return reportOtherCluster(`What the context ${given.context} now leads to`, `delete ${differing.join(' and ')}`);
  const own = claim?.distro === cluster.distro ? claim : undefined;
  return [
    ...versionFindings(cluster, given),
    ...rangeFindings(cluster, given),
    ...checkImmutableSettings(cluster, own),
    ...namespaceFindings(cluster, given, identity?.namespace ?? own?.namespace),
    ...(identity === undefined ? levelFindings(cluster, own?.podSecurity) : []),
  ];
}

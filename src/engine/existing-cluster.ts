import { parseMinor } from '../catalog/versions.ts';
import type { Finding } from '../model/finding.ts';
import { complaintOf, query } from './commands.ts';
import type { ClusterContext } from './context.ts';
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
  return version === undefined ? undefined : parseMinor(version);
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

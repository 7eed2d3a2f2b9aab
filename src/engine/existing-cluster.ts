import { parseMinor } from '../catalog/versions.ts';
import type { Finding } from '../model/finding.ts';
import { findFailureCause, query } from './commands.ts';
import type { ClusterContext } from './context.ts';
import { type ApiObject, parseApiObjects } from './steps/readiness.ts';

/** The facts that an existing cluster reports about itself. */
export interface ExistingCluster {
  context: string;
  minor: number;
  /** The UID of kube-system, which lasts as long as the cluster. */
  id: string | undefined;
  nodes: ApiObject[];
  /** The address of the Service `kubernetes`, which lies in the service range. */
  serviceAddress?: string;
  /** The kubeconfig's URL without any credentials, and the host in it. */
  server?: string;
  apiHost?: string;
  /** The context's namespace, which is used for objects that name none. */
  namespace: string;
}

function reportUnreachable(message: string, fix: string): Finding {
  return { id: 'cluster-unreachable', severity: 'error', message, fix };
}

/** Parses the minor version from an API server's response to `/version`. */
export function parseServerMinor(response: string): number | undefined {
  const version = /"gitVersion":\s*"(v1\.\d+)/.exec(response)?.[1];
  return version === undefined ? undefined : parseMinor(version);
}

/** Reads the cluster without changing it. `pinned` is the spec's context; without one, the current context is used. */
export async function queryExistingCluster(
  context: ClusterContext,
  pinned: string | undefined,
): Promise<ExistingCluster | Finding> {
  const kubeContext =
    pinned ?? (await query(context, { argv: ['kubectl', 'config', 'current-context'] })).stdout.trim();
  if (kubeContext === '') {
    return reportUnreachable(
      'kubectl has no current context, so there is no cluster to install into.',
      'Set KUBECONFIG, or name a context in kubeusher.yaml.',
    );
  }
  const kubectl = (...args: string[]): { argv: string[] } => ({
    argv: ['kubectl', `--context=${kubeContext}`, '--request-timeout=15s', ...args],
  });
  const command = kubectl('get', '--raw', '/version');
  const result = await query(context, command);
  const minor = parseServerMinor(result.stdout);
  if (minor === undefined) {
    const fix =
      pinned === undefined
        ? 'Check the connection with: kubectl get nodes'
        : 'This folder is pinned to that context. Check that your kubeconfig has it.';
    return reportUnreachable(
      `Cannot reach the cluster of the context ${kubeContext}: ${findFailureCause(command, result)}`,
      fix,
    );
  }
  const get = async (...args: string[]): Promise<ApiObject[]> =>
    parseApiObjects((await query(context, kubectl('get', ...args, '--output', 'json'))).stdout);
  const [[kubeSystem], nodes, contextNamespace, server, service] = await Promise.all([
    get('namespace', 'kube-system'),
    get('nodes'),
    query(context, kubectl('config', 'view', '--minify', '--output', 'jsonpath={.contexts[0].context.namespace}')),
    query(context, kubectl('config', 'view', '--minify', '--output', 'jsonpath={.clusters[0].cluster.server}')),
    query(
      context,
      kubectl('get', 'service/kubernetes', '--namespace=default', '--output', 'jsonpath={.spec.clusterIP}'),
    ),
  ]);
  return {
    context: kubeContext,
    minor,
    id: kubeSystem?.metadata?.uid,
    nodes,
    serviceAddress: service.stdout.trim(),
    server: URL.canParse(server.stdout) ? new URL(server.stdout).origin : undefined,
    apiHost: URL.canParse(server.stdout) ? new URL(server.stdout).hostname.replace(/^\[|]$/g, '') : undefined,
    namespace: contextNamespace.stdout.trim() || 'default',
  };
}

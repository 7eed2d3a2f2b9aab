import { parseDocument } from 'yaml';
import { joinHostPort } from '../../model/destination.ts';
import { getErrorCode } from '../../model/errors.ts';
import type { KubeconfigSource } from '../../model/step.ts';
import { queryOutput } from '../commands.ts';
import { type ClusterContext, toNodeContext } from '../context.ts';
import { StepError } from '../errors.ts';
import type { ApiEndpoint } from './api-endpoint.ts';
import { parseKubeconfigCredentials } from './kubeconfig.ts';

/** Every distribution's API server certificate includes this name. */
const COMMON_NAME = 'kubernetes';
const FIRST_TUNNEL_PORT = 16443;
const TUNNEL_PORTS = 100;

async function openTunnel(
  context: ClusterContext,
  node: string,
  remotePort: number,
  authority: Buffer,
): Promise<ApiEndpoint> {
  const host = context.nodes.get(node)?.remote;
  const firstPort = context.journal.tunnelPort ?? FIRST_TUNNEL_PORT;
  for (let port = firstPort; host !== undefined && port < firstPort + TUNNEL_PORTS; port++) {
    const endpoint = {
      address: '127.0.0.1',
      port,
      serverName: COMMON_NAME,
      tunnel: { destination: host.name, remotePort },
    };
    try {
      await host.tunnel({ localPort: port, remotePort });
    } catch (error) {
      if (getErrorCode(error) !== 'EADDRINUSE') throw error;
      // The port may be in use by a tunnel to this cluster that the user opened after the last run.
      if (!(await context.api.probe(endpoint, authority))) continue;
    }
    context.journal.tunnelPort = port;
    return endpoint;
  }
  throw new StepError(`The API server cannot be reached, and no port from ${firstPort} is free for a tunnel.`);
}

async function findEndpoint(
  context: ClusterContext,
  remote: NonNullable<KubeconfigSource['remote']>,
  cluster: Record<string, unknown>,
): Promise<ApiEndpoint> {
  const port = Number(new URL(String(cluster.server)).port || 443);
  const authority = Buffer.from(String(cluster['certificate-authority-data']), 'base64');
  const configured = (await context.nodes.get(remote.node)?.remote?.readSettings())?.hostname;
  const endpoints = [...new Set([...remote.addresses, ...(configured ? [configured] : [])])].map(
    (address): ApiEndpoint => ({
      address,
      port,
      serverName: remote.certified.includes(address) ? undefined : COMMON_NAME,
    }),
  );
  const search = new AbortController();
  const probes = endpoints.map((endpoint) => context.api.probe(endpoint, authority, search.signal));
  for (const [index, endpoint] of endpoints.entries()) {
    if (!(await probes[index])) continue;
    // A probe that gets no response would keep the process from exiting.
    search.abort();
    return endpoint;
  }
  return openTunnel(context, remote.node, port, authority);
}

/** Fetches the cluster's kubeconfig, with a server address that works from the workstation. */
export async function fetchKubeconfig(context: ClusterContext, { from, remote }: KubeconfigSource): Promise<string> {
  const text = await queryOutput(
    remote === undefined || remote.isInFolder ? context : toNodeContext(context, remote.node),
    from,
  );
  const cluster = parseKubeconfigCredentials(text)?.cluster;
  if (remote === undefined || cluster === undefined) return text;
  context.api.endpoint ??= await findEndpoint(context, remote, cluster);
  const { address, port, serverName } = context.api.endpoint;
  const document = parseDocument(text);
  document.setIn(['clusters', 0, 'cluster', 'server'], `https://${joinHostPort(address, port)}`);
  if (serverName !== undefined) document.setIn(['clusters', 0, 'cluster', 'tls-server-name'], serverName);
  return document.toString({ lineWidth: 0, indentSeq: false });
}

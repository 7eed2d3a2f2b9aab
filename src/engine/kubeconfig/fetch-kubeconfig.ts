import { parseDocument } from 'yaml';
import { joinHostPort } from '../../model/destination.ts';
import { getErrorCode } from '../../model/errors.ts';
import type { KubeconfigSource } from '../../model/step.ts';
import { outputOf } from '../commands.ts';
import { type ClusterContext, on } from '../context.ts';
import { StepError } from '../errors.ts';
import type { ApiEndpoint } from './api-endpoint.ts';
import { credentialsOf } from './kubeconfig.ts';

/** Every distribution's API certificate holds this name. */
const COMMON_NAME = 'kubernetes';
const FIRST_TUNNEL_PORT = 16443;
const TUNNEL_PORTS = 100;

async function tunnelWay(
  run: ClusterContext,
  node: string,
  remotePort: number,
  authority: Buffer,
): Promise<ApiEndpoint> {
  const host = run.sites.get(node)?.remote;
  const first = run.journal.tunnelPort ?? FIRST_TUNNEL_PORT;
  for (let port = first; host !== undefined && port < first + TUNNEL_PORTS; port++) {
    const way = { address: '127.0.0.1', port, serverName: COMMON_NAME, tunnel: { destination: host.name, remotePort } };
    try {
      await host.tunnel({ localPort: port, remotePort });
    } catch (error) {
      if (getErrorCode(error) !== 'EADDRINUSE') throw error;
      // It may be the user's own tunnel, from the last run.
      if (!(await run.api.probe(way, authority))) continue;
    }
    run.journal.tunnelPort = port;
    return way;
  }
  throw new StepError(`The API server cannot be reached, and no port from ${first} is free for a tunnel.`);
}

async function findWay(
  run: ClusterContext,
  remote: NonNullable<KubeconfigSource['remote']>,
  cluster: Record<string, unknown>,
): Promise<ApiEndpoint> {
  const port = Number(new URL(String(cluster.server)).port || 443);
  const authority = Buffer.from(String(cluster['certificate-authority-data']), 'base64');
  const configured = (await run.sites.get(remote.node)?.remote?.settings())?.hostname;
  const ways = [...new Set([...remote.addresses, ...(configured ? [configured] : [])])].map(
    (address): ApiEndpoint => ({
      address,
      port,
      serverName: remote.certified.includes(address) ? undefined : COMMON_NAME,
    }),
  );
  const search = new AbortController();
  const answers = ways.map((way) => run.api.probe(way, authority, search.signal));
  for (const [index, way] of ways.entries()) {
    if (!(await answers[index])) continue;
    // An address that stays silent would keep the program from ending.
    search.abort();
    return way;
  }
  return tunnelWay(run, remote.node, port, authority);
}

/** The cluster's kubeconfig, as it works from the workstation. */
export async function fetchKubeconfig(run: ClusterContext, { from, remote }: KubeconfigSource): Promise<string> {
  const text = await outputOf(remote === undefined || remote.isInFolder ? run : on(run, remote.node), from);
  const cluster = credentialsOf(text)?.cluster;
  if (remote === undefined || cluster === undefined) return text;
  run.api.way ??= await findWay(run, remote, cluster);
  const { address, port, serverName } = run.api.way;
  const document = parseDocument(text);
  document.setIn(['clusters', 0, 'cluster', 'server'], `https://${joinHostPort(address, port)}`);
  if (serverName !== undefined) document.setIn(['clusters', 0, 'cluster', 'tls-server-name'], serverName);
  return document.toString({ lineWidth: 0, indentSeq: false });
}

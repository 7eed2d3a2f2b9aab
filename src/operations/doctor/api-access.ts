import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { getLastErrorLine, type Kubectl } from '../../diagnose/gather-api.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { StepError } from '../../engine/errors.ts';
import { fetchKubeconfig } from '../../engine/kubeconfig/fetch-kubeconfig.ts';
import type { Host } from '../../host/host.ts';
import { listControlPlanes } from '../../model/cluster.ts';
import { getErrorCode, getErrorMessage } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';

/** A kubectl that the API server answers, or why there is none. `isUnasked`: it is not the server's fault. */
export type ApiAccess = { kubectl: Kubectl; detour?: string } | { failure: string; isUnasked?: boolean };

const ANSWER_LIMIT_MS = 12_000;
const LIST_LIMIT_MS = 60_000;
/** Above those that apply hands out. */
const FIRST_TUNNEL_PORT = 16_600;
const TUNNEL_PORTS = 50;

export async function tryKubectl(host: Host, words: readonly string[], signal: AbortSignal): Promise<ApiAccess> {
  const within =
    (limitMs: number): Kubectl =>
    (...args) =>
      host.run({ argv: [...words, ...args] }, { signal: AbortSignal.any([signal, AbortSignal.timeout(limitMs)]) });
  // Anybody may read /version, so it would not show that the credentials are refused.
  const result = await within(ANSWER_LIMIT_MS)('get', '--raw', '/api');
  if (result.exitCode === 127) return { failure: `${words[0]} is not installed`, isUnasked: true };
  return result.exitCode === 0 ? { kubectl: within(LIST_LIMIT_MS) } : { failure: getLastErrorLine(result) };
}

/** The local end of a new tunnel to this control plane's API server. */
async function tunnelTo({ sites }: ClusterContext, node: string, remotePort: number): Promise<number | undefined> {
  const remote = sites.get(node)?.remote;
  for (let localPort = FIRST_TUNNEL_PORT; remote && localPort < FIRST_TUNNEL_PORT + TUNNEL_PORTS; localPort++) {
    try {
      await remote.tunnel({ localPort, remotePort });
      return localPort;
    } catch (error) {
      if (getErrorCode(error) !== 'EADDRINUSE') return undefined;
    }
  }
  return undefined;
}

/** A clone has no kubeconfig, nor has a folder whose apply failed early. It is fetched, and kept only for this run. */
async function borrowKubeconfig(looking: ClusterContext, { steps }: Plan): Promise<string> {
  for (const { node, actions } of steps) {
    const source = actions.find((action) => action.kind === 'kubeconfig');
    if (source === undefined) continue;
    const host = (node !== null && looking.sites.get(node)?.host) || looking.workstation;
    const signal = AbortSignal.any([looking.signal, AbortSignal.timeout(LIST_LIMIT_MS)]);
    const text = await fetchKubeconfig({ ...looking, host, signal }, source);
    const folder = mkdtempSync(join(tmpdir(), 'kubeusher-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    writeFileSync(join(folder, 'kubeconfig'), text, { mode: 0o600 });
    return join(folder, 'kubeconfig');
  }
  throw new StepError('No node has a host.');
}

/** The folder's own cluster, never the current context: at its address, or through ssh to any control plane. */
export async function reachOwnApi(looking: ClusterContext, plan: Plan): Promise<ApiAccess> {
  const { cluster } = plan;
  const distro = DISTROS[cluster.distro];
  let kubeconfig = resolve(looking.folder, FOLDER_KUBECONFIG);
  try {
    if (!readTextFile(kubeconfig)) kubeconfig = await borrowKubeconfig(looking, plan);
  } catch (error) {
    return { failure: `the folder has no kubeconfig, and none could be fetched: ${getErrorMessage(error)}` };
  }
  const words = distro.addons
    .getContext(cluster)
    .access.kubectl.map((word) => (word === FOLDER_KUBECONFIG ? kubeconfig : word));
  const direct = await tryKubectl(looking.workstation, words, looking.signal);
  if ('kubectl' in direct || direct.isUnasked) return direct;

  const isTunnelUsual = looking.journal.tunnelPort !== undefined;
  let failure = isTunnelUsual ? 'no control plane can be reached over ssh' : direct.failure;
  for (const node of listControlPlanes(cluster)) {
    const port = await tunnelTo(
      looking,
      node.name,
      Number.parseInt(distro.requirements.getNodeRequirements(cluster, node).openPorts[0] ?? '', 10),
    );
    if (port === undefined) continue;
    const flags = [`--server=https://127.0.0.1:${port}`, '--tls-server-name=kubernetes'];
    const access = await tryKubectl(looking.workstation, [...words, ...flags], looking.signal);
    if ('kubectl' in access) return isTunnelUsual ? access : { ...access, detour: direct.failure };
    if (isTunnelUsual) failure = `through ssh to ${node.name}: ${access.failure}`;
  }
  return { failure };
}

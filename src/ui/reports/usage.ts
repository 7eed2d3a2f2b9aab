import { isAbsolute, join } from 'node:path';
import { planAddons } from '../../addons/chosen.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { IDENTITY_FILE } from '../../engine/state/identity.ts';
import { suggestNoProxy } from '../../engine/tools/workstation-proxy.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import { command, describeFolder, type Line } from '../lines.ts';

/** Returns the kubectl command line that the steps use, but with the user's kubeconfig instead of the folder's. */
function buildUserKubectl(cluster: Cluster, { journal, kubeconfigs }: ClusterContext): readonly string[] {
  const { kubectl } = DISTROS[cluster.distro].addons.getContext(cluster).access;
  if (!kubectl.includes(FOLDER_KUBECONFIG)) return kubectl;
  const binary = kubectl.slice(0, -2);
  // k3s's kubectl reads root's kubeconfig unless --kubeconfig is passed.
  const file = binary[0] === 'kubectl' ? [] : ['--kubeconfig', kubeconfigs[0] ?? ''];
  return [...binary, ...file, '--context', journal.context ?? cluster.name];
}

const COMMIT_HINT: Line = {
  text: `Commit the folder, including ${IDENTITY_FILE}, so that a clone can recognise this cluster.`,
  tone: 'dim',
};

function formatHeadline(headline: string, { api: { endpoint } }: ClusterContext): Line[] {
  if (endpoint?.tunnel === undefined) return [{ text: `${headline} Try:`, tone: 'good' }];
  const forward = `${endpoint.port}:127.0.0.1:${endpoint.tunnel.remotePort}`;
  return [
    { text: `${headline} This machine can reach its API only over ssh, so open a tunnel first:`, tone: 'good' },
    command(formatShellLine(['ssh', '-fN', '-L', forward, endpoint.tunnel.destination])),
  ];
}

/** Explains how to use the cluster. `isFullyReady` means that every node was set up and confirmed to be ready. */
export function formatUsage(
  cluster: Cluster,
  context: ClusterContext,
  isFullyReady: boolean,
  {
    toolFolders,
    env,
    ingressUrl: url,
  }: { ingressUrl?: string; toolFolders: readonly string[]; env: NodeJS.ProcessEnv },
): Line[] {
  const { endpoint } = context.api;
  const noProxy = endpoint === undefined || endpoint.tunnel ? undefined : suggestNoProxy(endpoint.address, env);
  const distro = DISTROS[cluster.distro];
  const kubectl = (...args: string[]): Line =>
    command(formatShellLine([...buildUserKubectl(cluster, context), ...args]));
  const addons = planAddons(cluster, distro.addons.getContext(cluster));
  const namespace = addons.find(({ slot }) => slot === 'ingress')?.namespace ?? 'kube-system';
  const from = endpoint?.tunnel ? " from the nodes' network" : '';
  const urlLine: Line = addons.some(({ servesPage }) => servesPage)
    ? { text: `Open ${url}${from} to see your first page.`, tone: 'good' }
    : { text: `The ingress is reachable at ${url}${from} (it returns 404 until you add an Ingress).` };
  const ingress =
    url === undefined
      ? [
          { text: 'To find the ingress address, look at its Service:' },
          kubectl('get', 'services', '--namespace', namespace),
        ]
      : [urlLine];
  const hints = addons
    .flatMap(({ usage = [] }) => usage)
    .flatMap(({ text, commands = [] }) => [{ text }, ...commands.map((argv) => command(formatShellLine(argv)))]);
  const mounts = cluster.mounts.map(({ name, path }) => ({
    text: `Pods in the namespace default can mount ${describeFolder(isAbsolute(path) ? path : join(context.folder, path))} as the claim ${name}.`,
  }));
  const headline =
    isFullyReady && distro.provider !== 'existing'
      ? `${cluster.name} is ready.`
      : `The steps for ${cluster.name} are done.`;
  return [
    ...formatHeadline(headline, context),
    ...(toolFolders.length === 0 ? [] : [command(`export PATH=${quoteShellWord(toolFolders.join(':'))}:"$PATH"`)]),
    ...(noProxy === undefined ? [] : [command(`export NO_PROXY=${quoteShellWord(noProxy)}`)]),
    kubectl('get', 'pods', '--all-namespaces'),
    ...hints,
    ...mounts,
    ...(cluster.ingress === null ? [] : ingress),
    ...(distro.provider === 'containers' ? [] : [COMMIT_HINT]),
  ];
}

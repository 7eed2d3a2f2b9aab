import { planAddons } from '../../addons/chosen.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { IDENTITY_FILE } from '../../engine/state/identity.ts';
import { suggestNoProxy } from '../../engine/tools/workstation-proxy.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import { findIngressUrl } from '../../plan/render/describe.ts';
import { command, type Line } from '../lines.ts';

/** The steps' own kubectl, turned to the user's kubeconfig. */
function userKubectl(cluster: Cluster, { journal, kubeconfigs }: ClusterContext): readonly string[] {
  const { kubectl } = DISTROS[cluster.distro].addons.getContext(cluster).access;
  if (!kubectl.includes(FOLDER_KUBECONFIG)) return kubectl;
  const program = kubectl.slice(0, -2);
  // k3s's kubectl reads root's file unless it is told otherwise.
  const file = program[0] === 'kubectl' ? [] : ['--kubeconfig', kubeconfigs[0] ?? ''];
  return [...program, ...file, '--context', journal.context ?? cluster.name];
}

const COMMIT: Line = {
  text: `Commit the folder with ${IDENTITY_FILE}: by that, a clone knows this cluster.`,
  tone: 'dim',
};

function tunnelLines(headline: string, { api: { way } }: ClusterContext): Line[] {
  if (way?.tunnel === undefined) return [{ text: `${headline} Try:`, tone: 'good' }];
  const forward = `${way.port}:127.0.0.1:${way.tunnel.remotePort}`;
  return [
    { text: `${headline} Only ssh reaches its API from here, so open a tunnel, then try it:`, tone: 'good' },
    command(formatShellLine(['ssh', '-fN', '-L', forward, way.tunnel.destination])),
  ];
}

/** How to use the cluster. `isWhole`: every node was set up, and was seen to be ready. */
export function formatUsage(
  cluster: Cluster,
  looking: ClusterContext,
  isWhole: boolean,
  { toolFolders, env }: { toolFolders: readonly string[]; env: NodeJS.ProcessEnv },
): Line[] {
  const { way } = looking.api;
  const noProxy = way === undefined || way.tunnel ? undefined : suggestNoProxy(way.address, env);
  const distro = DISTROS[cluster.distro];
  const kubectl = (...args: string[]): Line => command(formatShellLine([...userKubectl(cluster, looking), ...args]));
  const url = findIngressUrl(cluster);
  const namespace = planAddons(cluster, distro.addons.getContext(cluster)).at(-1)?.namespace ?? '';
  const ingress =
    url === undefined
      ? [
          { text: "The ingress's address is that of its Service:" },
          kubectl('get', 'services', '--namespace', namespace),
        ]
      : [
          {
            text: `The ingress answers at ${url} (${way?.tunnel ? "in the nodes' network, " : ''}with 404 until you add an Ingress).`,
          },
        ];
  const headline =
    isWhole && distro.provider !== 'existing' ? `${cluster.name} is ready.` : `The steps for ${cluster.name} are done.`;
  return [
    ...tunnelLines(headline, looking),
    ...(toolFolders.length === 0 ? [] : [command(`export PATH=${quoteShellWord(toolFolders.join(':'))}:"$PATH"`)]),
    ...(noProxy === undefined ? [] : [command(`export NO_PROXY=${quoteShellWord(noProxy)}`)]),
    kubectl('get', 'pods', '--all-namespaces'),
    ...(cluster.ingress === null ? [] : ingress),
    ...(distro.provider === 'containers' ? [] : [COMMIT]),
  ];
}

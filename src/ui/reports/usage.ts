import { isAbsolute, join } from 'node:path';
import { listChosenAddons, type PlannedAddon, planAddons } from '../../addons/chosen.ts';
import { DISTROS } from '../../distros/distros.ts';
import { buildUserKubectl } from '../../engine/kubeconfig/user-kubectl.ts';
import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { IDENTITY_FILE } from '../../engine/state/identity.ts';
import { suggestNoProxy } from '../../engine/tools/workstation-proxy.ts';
import { formatReleaseName } from '../../model/cluster.ts';
import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import { joinHostPort } from '../../model/destination.ts';
import type { ApplyJob } from '../../operations/apply/job.ts';
import { pluralize } from '../../util/text.ts';
import { formatTable } from '../columns.ts';
import { command, describeFolder, type Line, paragraphs } from '../lines.ts';

interface RunResult {
  ingressUrl?: string;
  toolFolders: readonly string[];
  env: NodeJS.ProcessEnv;
}

type NextCommand = readonly [purpose: string, ...commands: string[]];

function describeIngress({ context }: ApplyJob, addons: readonly PlannedAddon[], url: string): string {
  const from = context.api.endpoint?.tunnel ? " from the nodes' network" : '';
  return addons.some(({ servesPage }) => servesPage)
    ? `Open ${url}${from} to see your first page.`
    : `${url}${from} (404 until you add an Ingress)`;
}

function listWhatExists(job: ApplyJob, addons: readonly PlannedAddon[], url: string | undefined): [string, string][] {
  const { context, existing, plan } = job;
  const { cluster } = plan;
  const { endpoint } = context.api;
  const nodeCount = existing?.nodes.length ?? cluster.nodes.length;
  const software = `${DISTROS[cluster.distro].label} ${formatReleaseName(cluster.release)}`;
  const installed = [
    ...listChosenAddons(cluster).map(({ label }) => label),
    ...cluster.charts.map(({ name }) => name),
    ...cluster.manifests.map(({ path }) => path),
  ];
  const rows: [string, string | false | undefined][] = [
    [
      'Cluster',
      existing
        ? `${existing.context}, with ${pluralize(nodeCount, 'node')}`
        : `${software}, ${pluralize(nodeCount, 'node')}`,
    ],
    ['API', existing?.server ?? (endpoint && `https://${joinHostPort(endpoint.address, endpoint.port)}`)],
    ['Installed', installed.length > 0 && installed.join(', ')],
    ['Ingress', cluster.ingress !== null && url !== undefined && describeIngress(job, addons, url)],
    ...cluster.mounts.map(({ name, path }): [string, string] => [
      'Mount',
      `Pods in the namespace default can mount ${describeFolder(isAbsolute(path) ? path : join(context.folder, path))} as the claim ${name}.`,
    ]),
  ];
  return rows.filter((row): row is [string, string] => typeof row[1] === 'string');
}

/** Lists what this shell needs before kubectl can reach the cluster. */
function listPreparations({ context: { api } }: ApplyJob, { toolFolders, env }: RunResult): NextCommand[] {
  const { endpoint } = api;
  const noProxy = endpoint === undefined || endpoint.tunnel ? undefined : suggestNoProxy(endpoint.address, env);
  const exports = [
    ...(toolFolders.length === 0 ? [] : [`export PATH=${quoteShellWord(toolFolders.join(':'))}:"$PATH"`]),
    ...(noProxy === undefined ? [] : [`export NO_PROXY=${quoteShellWord(noProxy)}`]),
  ];
  const preparations: NextCommand[] = exports.length === 0 ? [] : [['Set up this shell:', ...exports]];
  if (endpoint?.tunnel === undefined) return preparations;
  const { remotePort, destination } = endpoint.tunnel;
  const ssh = formatShellLine(['ssh', '-fN', '-L', `${endpoint.port}:127.0.0.1:${remotePort}`, destination]);
  return [['This machine can reach the API only over ssh, so open a tunnel first:', ssh], ...preparations];
}

function listNextCommands(job: ApplyJob, addons: readonly PlannedAddon[], url: string | undefined): NextCommand[] {
  const { context, plan } = job;
  const kubectl = (...args: string[]): string => formatShellLine([...buildUserKubectl(plan.cluster, context), ...args]);
  const namespace = addons.find(({ slot }) => slot === 'ingress')?.namespace ?? 'kube-system';
  const findAddress: NextCommand = [
    'Find the address of the ingress:',
    kubectl('get', 'services', '--namespace', namespace),
  ];
  return [
    ['See the pods:', kubectl('get', 'pods', '--all-namespaces')],
    ...(plan.cluster.ingress !== null && url === undefined ? [findAddress] : []),
    ...addons
      .flatMap(({ usage = [] }) => usage)
      .map(({ text, commands = [] }): NextCommand => [text, ...commands.map(formatShellLine)]),
    ['If something goes wrong, find the cause:', formatOwnCommand('doctor', ...formatSpecFlag(context.folder))],
  ];
}

const COMMIT_HINT: Line = {
  text: `Commit the folder, including ${IDENTITY_FILE}, so that a clone can recognise this cluster.`,
  tone: 'dim',
};

/** Says what now exists, and how to use it. `isFullyReady` means that every node was set up and confirmed to be ready. */
export function formatUsage(job: ApplyJob, isFullyReady: boolean, result: RunResult): Line[] {
  const { cluster } = job.plan;
  const distro = DISTROS[cluster.distro];
  const addons = planAddons(cluster, distro.addons.getContext(cluster));
  const headline =
    isFullyReady && distro.provider !== 'existing'
      ? `${cluster.name} is ready.`
      : `The steps for ${cluster.name} are done.`;
  const next = [...listPreparations(job, result), ...listNextCommands(job, addons, result.ingressUrl)];
  return paragraphs(
    [{ text: headline, tone: 'good' }, ...formatTable(listWhatExists(job, addons, result.ingressUrl))],
    next.flatMap(([text, ...commands]): Line[] => [
      { text },
      ...commands.map((line): Line => ({ ...command(line), tone: 'accent' })),
    ]),
    distro.provider === 'containers' ? [] : [COMMIT_HINT],
  );
}

import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Section } from '../../diagnose/bundle.ts';
import { type FromApi, gatherFromApi } from '../../diagnose/gather-api.ts';
import { gatherFromNode, type NodeAccess } from '../../diagnose/gather-node.ts';
import { DISTROS } from '../../distros/distros.ts';
import { containerOf, engineName, findKindCluster } from '../../distros/kind/names.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { readJournal } from '../../engine/state/journal.ts';
import type { Cluster } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { plan } from '../../plan/plan.ts';
import type { Terminal } from '../../ui/terminal.ts';
import { type Inputs, requireSpec } from '../folder/inputs.ts';
import { buildPlanInput, getFolder } from '../folder/prepare.ts';
import { lookingFrom, reachNodes } from '../phases/connect.ts';
import { checkRootAccess, grantRoot } from '../phases/root-access.ts';
import { provideKubectl, provideTools } from '../phases/tools.ts';
import type { Workstation } from '../workstation.ts';
import { type ApiAccess, reachOwnApi, tryKubectl } from './api-access.ts';

/** What is left of a kubelet on a machine that is a node, even while it is down. */
const NODE_FOLDERS = ['/var/lib/kubelet', '/var/lib/rancher/k3s', '/var/lib/rancher/rke2'];

async function askApi(access: ApiAccess): Promise<FromApi> {
  if ('kubectl' in access) {
    const { sections, ...rest } = await gatherFromApi(access.kubectl);
    if (access.detour === undefined) return { sections, ...rest };
    const lines = [`The API server gave no answer: it does through ssh, but not at its address: ${access.detour}`];
    return { sections: [{ source: 'API', lines }, ...sections], ...rest };
  }
  const section = access.isUnasked
    ? { source: 'nodes, pods and events', unread: access.failure }
    : { source: 'API', lines: [`The API server gave no answer: ${access.failure}`] };
  return { sections: [section], nodes: undefined, wellNodes: new Set() };
}

/** Why each node that gives no root does not. In a terminal, sudo's password is asked for. */
async function rootRefusals(
  looking: ClusterContext,
  console: Terminal,
  machine: Workstation,
): Promise<Map<string, string>> {
  const refusals = new Map<string, string>();
  const asking = new Set<string>();
  const ask = async ([node, { host }]: [string, { host: Workstation['host'] }]): Promise<void> => {
    const access = await checkRootAccess(host, console.signal);
    if (access.state === 'refused') refusals.set(node, `sudo refused: ${access.cause}`);
    if (access.state === 'password') asking.add(node);
  };
  await Promise.all([...looking.sites].map(ask));
  const isGranted = console.canAsk && (await grantRoot(looking, asking, console, machine)).length === 0;
  for (const node of isGranted ? [] : asking) refusals.set(node, 'sudo asks for a password');
  return refusals;
}

function nodesOf(
  cluster: Cluster,
  { sites }: ClusterContext,
  refusals: Map<string, string>,
): (NodeAccess & { known: string })[] {
  const distro = DISTROS[cluster.distro];
  return cluster.nodes.flatMap((node) => {
    const [host, family] = [sites.get(node.name)?.host, node.facts?.os.family ?? undefined];
    if (host === undefined) return [];
    const own = { name: node.name, host, family, withoutRoot: refusals.get(node.name) };
    if (distro.provider === 'machines')
      return {
        ...own,
        known: distro.config.getNodeName?.(cluster, node) ?? node.name,
        runsOnDocker: distro.requirements.engine === 'docker',
      };
    const known = containerOf(cluster, node);
    return { ...own, known, container: { engine: engineName(cluster), name: known } };
  });
}

/** The cluster of a folder. Nothing is changed, in the folder or anywhere else. */
export async function gatherFromFolder(given: Inputs, console: Terminal, machine: Workstation): Promise<Section[]> {
  const { signal } = console;
  const spec = requireSpec(given, 'Name one with -f.');
  const folder = getFolder(given, spec);
  const journal = readJournal(folder);
  const { sites, probed, workstation, findings: unreached } = await reachNodes(spec, console, machine);
  const { input } = buildPlanInput({ ...given, probed }, spec, workstation, 'apply');
  const looking = lookingFrom(machine, { sites, folder, journal, signal });
  const [setting, { provider }] = [{ folder, env: machine.env }, DISTROS[spec.distro]];
  if (provider === 'existing') {
    machine.equip(await provideKubectl(input, setting, console, 'none'));
    return gatherFromContext(spec.context ?? input.lock?.context, console, machine);
  }
  const result = plan(input);
  if (result.cluster === null) {
    const { id = 'invalid-spec', message = 'The spec gives no cluster.', fix = '' } = result.findings[0] ?? {};
    throw new InputError(id, message, fix, { file: given.source?.file });
  }
  const { cluster } = result;
  machine.equip(await provideTools(cluster, setting, console, 'none'));
  const refusals = provider === 'machines' ? await rootRefusals(looking, console, machine) : new Map();
  const api = await askApi(await reachOwnApi(looking, result));
  const nodes = nodesOf(cluster, looking, refusals);
  const logs = await Promise.all(nodes.map((node) => gatherFromNode(node, api.wellNodes.has(node.known), signal)));
  const absent = nodes.filter(({ known }) => api.nodes?.includes(known) === false);
  // Pods and Node objects name a node as the cluster does, and its logs must be tied to those.
  const asKnown = (section: Section): Section => ({
    ...section,
    host: nodes.find(({ name }) => name === section.host)?.known,
  });
  return [
    { source: `the cluster ${cluster.name}`, distro: cluster.distro, kindCluster: findKindCluster(cluster) },
    ...api.sections,
    ...absent.map(({ known }) => ({ source: 'nodes', lines: [`Node/${known} has not joined the cluster`] })),
    ...unreached.map(({ host, message }) => ({ source: 'logs', host, unread: message })),
    ...logs.flat().map(asKnown),
  ];
}

/** A context of the user's kubeconfig, by default the current one, and this machine if it is one of its nodes. */
export async function gatherFromContext(
  pinned: string | undefined,
  console: Terminal,
  machine: Workstation,
): Promise<Section[]> {
  const [{ signal }, { host }] = [console, machine];
  const words = ['kubectl', ...(pinned === undefined ? [] : [`--context=${pinned}`])];
  const format = '--output=jsonpath={.clusters[0].cluster.server} {.current-context}';
  const view = await host.run({ argv: [...words, 'config', 'view', '--minify', format] }, { signal });
  const [server = '', ...name] = view.exitCode === 0 ? view.stdout.trim().split(' ') : [];
  const mayBeHere = /^$|\/\/(127\.|localhost|\[::1\])/.test(server) && NODE_FOLDERS.some((path) => existsSync(path));
  const lack =
    view.exitCode === 127
      ? 'kubectl is not installed'
      : `kubectl has no ${pinned ? `context ${pinned}` : 'current context'}`;
  if (server === '' && !mayBeHere) {
    const fix = "Name a log, a cluster's spec with -f, or a kubeconfig with KUBECONFIG.";
    throw new InputError('no-cluster', `There is no cluster to examine: ${lack}.`, fix);
  }
  const api = await askApi(server === '' ? { failure: lack, isUnasked: true } : await tryKubectl(host, words, signal));
  const title = { source: server === '' ? 'this machine' : `the context ${name.join(' ')}` };
  const own = hostname().toLowerCase();
  if (!(api.nodes?.includes(own) ?? mayBeHere)) {
    const gap = { source: "nodes' journals and denials", unread: 'no spec says how to reach the nodes' };
    return [title, ...api.sections, gap];
  }
  const withoutRoot = (await machine.becomeRoot(console)) ? undefined : 'sudo did not grant root';
  const logs = await gatherFromNode({ name: own, host, withoutRoot }, api.wellNodes.has(own), signal);
  const others = { source: "other nodes' journals and denials", unread: 'no spec says how to reach them' };
  return [title, ...api.sections, ...logs, ...((api.nodes?.length ?? 1) > 1 ? [others] : [])];
}

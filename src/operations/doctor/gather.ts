import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Section } from '../../diagnose/bundle.ts';
import { type GatheredFromApi, gatherFromApi } from '../../diagnose/gather-api.ts';
import { gatherFromNode } from '../../diagnose/gather-node.ts';
import type { Origin } from '../../diagnose/origin-hints.ts';
import { findKindCluster } from '../../distros/kind/names.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { readJournal } from '../../engine/state/journal.ts';
import { InputError } from '../../model/errors.ts';
import { plan } from '../../plan/plan.ts';
import type { Session } from '../context.ts';
import { type Inputs, requireSpec } from '../folder/inputs.ts';
import { buildPlanInput, getFolder } from '../folder/prepare.ts';
import { connectNodes } from '../phases/connect.ts';
import { checkRootAccess, grantRoot } from '../phases/root-access.ts';
import { provideKubectl, provideTools } from '../phases/tools.ts';
import type { Workstation } from '../workstation.ts';
import { type ApiAccess, reachOwnApi, tryKubectl } from './api-access.ts';

/** What is left of a kubelet on a machine that is a node, even while it is down. */
const NODE_FOLDERS = ['/var/lib/kubelet', '/var/lib/rancher/k3s', '/var/lib/rancher/rke2'];

async function askApi(access: ApiAccess): Promise<GatheredFromApi> {
  if ('kubectl' in access) {
    const { sections, ...rest } = await gatherFromApi(access.kubectl);
    if (access.detour === undefined) return { sections, ...rest };
    const lines = [`The API server gave no answer: it does through ssh, but not at its address: ${access.detour}`];
    return { sections: [{ source: 'API', lines }, ...sections], ...rest };
  }
  const section = access.isUnasked
    ? { source: 'nodes, pods and events', unread: access.failure }
    : { source: 'API', lines: [`The API server gave no answer: ${access.failure}`] };
  return { sections: [section], nodes: undefined, healthyNodes: new Set() };
}

/** Why each node that gives no root does not. In a terminal, sudo's password is asked for. */
async function findRootRefusals(context: ClusterContext, session: Session): Promise<Map<string, string>> {
  const refusals = new Map<string, string>();
  const asking = new Set<string>();
  const ask = async ([node, { host }]: [string, { host: Workstation['host'] }]): Promise<void> => {
    const access = await checkRootAccess(host, session.signal);
    if (access.state === 'refused') refusals.set(node, `sudo refused: ${access.cause}`);
    if (access.state === 'password') asking.add(node);
  };
  await Promise.all([...context.sites].map(ask));
  const isGranted = session.prompter && (await grantRoot(context, asking, session)).length === 0;
  for (const node of isGranted ? [] : asking) refusals.set(node, 'sudo asks for a password');
  return refusals;
}

/** Gathers from the cluster of a folder. Nothing is changed, in the folder or anywhere else. */
export async function gatherFromFolder(
  given: Inputs,
  session: Session,
): Promise<{ sections: Section[]; kindCluster?: Origin['kindCluster'] }> {
  const { signal } = session;
  const spec = requireSpec(given, 'Name one with -f.');
  const folder = getFolder(given, spec);
  const { provider, context, probed, workstationFacts, unreached } = await connectNodes(
    { folder, spec, journal: readJournal(folder) },
    session,
  );
  const { input } = buildPlanInput({ ...given, probed }, spec, workstationFacts, 'apply');
  const { locateNode } = provider;
  if (locateNode === undefined) {
    await provideKubectl(input, folder, session, 'none');
    return { sections: await gatherFromContext(spec.context ?? input.lock?.context, session) };
  }
  const result = plan(input);
  if (result.cluster === null) {
    const { id = 'invalid-spec', message = 'The spec gives no cluster.', fix = '' } = result.findings[0] ?? {};
    throw new InputError(id, message, fix, { file: given.source?.file });
  }
  const { cluster } = result;
  await provideTools(cluster, folder, session, 'none');
  const refusals = provider.hasOwnHosts ? await findRootRefusals(context, session) : undefined;
  const api = await askApi(await reachOwnApi(context, result));
  const nodes = cluster.nodes.flatMap((node) => {
    const { name, facts } = node;
    const host = context.sites.get(name)?.host;
    const family = facts?.os.family ?? undefined;
    return host === undefined
      ? []
      : { name, host, family, withoutRoot: refusals?.get(name), ...locateNode(cluster, node) };
  });
  const logs = await Promise.all(nodes.map((node) => gatherFromNode(node, api.healthyNodes.has(node.known), signal)));
  const absent = nodes.filter(({ known }) => api.nodes?.includes(known) === false);
  // Pods and Node objects name a node as the cluster does, and its logs must be tied to those.
  const asKnown = (section: Section): Section => ({
    ...section,
    host: nodes.find(({ name }) => name === section.host)?.known,
  });
  const sections = [
    { source: `the cluster ${cluster.name}`, distro: cluster.distro },
    ...api.sections,
    ...absent.map(({ known }) => ({ source: 'nodes', lines: [`Node/${known} has not joined the cluster`] })),
    ...unreached.map(({ host, message }) => ({ source: 'logs', host, unread: message })),
    ...logs.flat().map(asKnown),
  ];
  return { sections, kindCluster: findKindCluster(cluster) };
}

/** A context of the user's kubeconfig, by default the current one, and this machine if it is one of its nodes. */
export async function gatherFromContext(pinned: string | undefined, session: Session): Promise<Section[]> {
  const { signal, workstation, prompter } = session;
  const { host } = workstation;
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
  const withoutRoot = (await workstation.becomeRoot(prompter !== undefined, signal))
    ? undefined
    : 'sudo did not grant root';
  const logs = await gatherFromNode({ name: own, host, withoutRoot }, api.healthyNodes.has(own), signal);
  const others = { source: "other nodes' journals and denials", unread: 'no spec says how to reach them' };
  return [title, ...api.sections, ...logs, ...((api.nodes?.length ?? 1) > 1 ? [others] : [])];
}

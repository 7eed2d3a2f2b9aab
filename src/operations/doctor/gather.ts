import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { BundleSection } from '../../diagnose/bundle.ts';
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
import { type ApiAccess, connectToFolderApi, tryKubectl } from './api-access.ts';

/** One of these folders shows that a machine is a node, even while its kubelet is down. */
const NODE_FOLDERS = ['/var/lib/kubelet', '/var/lib/rancher/k3s', '/var/lib/rancher/rke2'];

async function queryApi(access: ApiAccess): Promise<GatheredFromApi> {
  if ('kubectl' in access) {
    const { sections, ...rest } = await gatherFromApi(access.kubectl);
    if (access.directFailure === undefined) return { sections, ...rest };
    const lines = [
      `The API server gave no answer: it responds through ssh, but not at its address: ${access.directFailure}`,
    ];
    return { sections: [{ source: 'API', lines }, ...sections], ...rest };
  }
  const section = access.wasNotTried
    ? { source: 'nodes, pods and events', unread: access.failure }
    : { source: 'API', lines: [`The API server gave no answer: ${access.failure}`] };
  return { sections: [section], nodes: undefined, healthyNodes: new Set() };
}

/** Returns the reason for each node on which root is not available. In a terminal, it asks for the sudo password. */
async function findRootRefusals(context: ClusterContext, session: Session): Promise<Map<string, string>> {
  const refusals = new Map<string, string>();
  const needingPassword = new Set<string>();
  const checkNode = async ([node, { host }]: [string, { host: Workstation['host'] }]): Promise<void> => {
    const access = await checkRootAccess(host, session.signal);
    if (access.state === 'refused') refusals.set(node, `sudo refused: ${access.cause}`);
    if (access.state === 'password') needingPassword.add(node);
  };
  await Promise.all([...context.nodes].map(checkNode));
  const isGranted = session.prompter && (await grantRoot(context, needingPassword, session)).length === 0;
  for (const node of isGranted ? [] : needingPassword) refusals.set(node, 'sudo asks for a password');
  return refusals;
}

/** Gathers from the cluster of a folder. Nothing is changed, in the folder or anywhere else. */
export async function gatherFromFolder(
  inputs: Inputs,
  session: Session,
): Promise<{ sections: BundleSection[]; kindCluster?: Origin['kindCluster'] }> {
  const { signal } = session;
  const spec = requireSpec(inputs, 'Pass a spec with -f.');
  const folder = getFolder(inputs, spec);
  const { provider, context, probed, workstationFacts, unreached } = await connectNodes(
    { folder, spec, journal: readJournal(folder) },
    session,
  );
  const { input } = buildPlanInput({ ...inputs, probed }, spec, workstationFacts, 'apply');
  const { locateNode } = provider;
  if (locateNode === undefined) {
    await provideKubectl(input, folder, session, 'none');
    return { sections: await gatherFromContext(spec.context ?? input.lock?.context, session) };
  }
  const result = plan(input);
  if (result.cluster === null) {
    const { id = 'invalid-spec', message = 'The spec cannot be planned.', fix = '' } = result.findings[0] ?? {};
    throw new InputError(id, message, fix, { file: inputs.source?.file });
  }
  const { cluster } = result;
  await provideTools(cluster, folder, session, 'none');
  const refusals = provider.hasOwnHosts ? await findRootRefusals(context, session) : undefined;
  const api = await queryApi(await connectToFolderApi(context, result));
  const nodes = cluster.nodes.flatMap((node) => {
    const { name, facts } = node;
    const host = context.nodes.get(name)?.host;
    const family = facts?.os.family ?? undefined;
    return host === undefined
      ? []
      : { name, host, family, withoutRoot: refusals?.get(name), ...locateNode(cluster, node) };
  });
  const logs = await Promise.all(
    nodes.map((node) => gatherFromNode(node, api.healthyNodes.has(node.kubernetesName), signal)),
  );
  const absent = nodes.filter(({ kubernetesName }) => api.nodes?.includes(kubernetesName) === false);
  // Pods and Node objects use a node's Kubernetes name, so its logs need that name to be matched with them.
  const useKubernetesName = (section: BundleSection): BundleSection => ({
    ...section,
    host: nodes.find(({ name }) => name === section.host)?.kubernetesName,
  });
  const sections = [
    { source: `the cluster ${cluster.name}`, distro: cluster.distro },
    ...api.sections,
    ...absent.map(({ kubernetesName }) => ({
      source: 'nodes',
      lines: [`Node/${kubernetesName} has not joined the cluster`],
    })),
    ...unreached.map(({ host, message }) => ({ source: 'logs', host, unread: message })),
    ...logs.flat().map(useKubernetesName),
  ];
  return { sections, kindCluster: findKindCluster(cluster) };
}

/**
 * Gathers from a context of the user's kubeconfig, by default the current one, and from the workstation if that is one
 * of the cluster's nodes.
 */
export async function gatherFromContext(contextName: string | undefined, session: Session): Promise<BundleSection[]> {
  const { signal, workstation, prompter } = session;
  const { host } = workstation;
  const argv = ['kubectl', ...(contextName === undefined ? [] : [`--context=${contextName}`])];
  const format = '--output=jsonpath={.clusters[0].cluster.server} {.current-context}';
  const view = await host.run({ argv: [...argv, 'config', 'view', '--minify', format] }, { signal });
  const [server = '', ...name] = view.exitCode === 0 ? view.stdout.trim().split(' ') : [];
  const mayBeLocalNode =
    /^$|\/\/(127\.|localhost|\[::1\])/.test(server) && NODE_FOLDERS.some((path) => existsSync(path));
  const reason =
    view.exitCode === 127
      ? 'kubectl is not installed'
      : `kubectl has no ${contextName ? `context ${contextName}` : 'current context'}`;
  if (server === '' && !mayBeLocalNode) {
    const fix = "Pass a log file, pass a cluster's spec with -f, or set KUBECONFIG.";
    throw new InputError('no-cluster', `There is no cluster to examine: ${reason}.`, fix);
  }
  const api = await queryApi(
    server === '' ? { failure: reason, wasNotTried: true } : await tryKubectl(host, argv, signal),
  );
  const title = { source: server === '' ? 'this machine' : `the context ${name.join(' ')}` };
  const localName = hostname().toLowerCase();
  if (!(api.nodes?.includes(localName) ?? mayBeLocalNode)) {
    const gap = { source: "nodes' journals and denials", unread: 'no spec says how to reach the nodes' };
    return [title, ...api.sections, gap];
  }
  const withoutRoot = (await workstation.becomeRoot(prompter !== undefined, signal))
    ? undefined
    : 'sudo did not grant root';
  const logs = await gatherFromNode({ name: localName, host, withoutRoot }, api.healthyNodes.has(localName), signal);
  const others = { source: "other nodes' journals and denials", unread: 'no spec says how to reach them' };
  return [title, ...api.sections, ...logs, ...((api.nodes?.length ?? 1) > 1 ? [others] : [])];
}

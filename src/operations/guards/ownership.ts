import { hostname } from 'node:os';
import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, on } from '../../engine/context.ts';
import type { FileChange } from '../../engine/folder/compare-folder.ts';
import { authorityOf, type Credentials, credentialsOf } from '../../engine/kubeconfig/kubeconfig.ts';
import { IDENTITY_FILE, readIdentity } from '../../engine/state/identity.ts';
import { type Claim, JOURNAL_FILE, readJournal } from '../../engine/state/journal.ts';
import { keyOf } from '../../engine/state/ledger.ts';
import { hasChangedInputs } from '../../engine/steps/bookkeeping.ts';
import { checkAll } from '../../engine/steps/conditions.ts';
import { type Cluster, type Node, releaseName } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Spec } from '../../model/spec.ts';
import { OWN_KUBECONFIG, type Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';

export function buildClaim(cluster: Cluster, given?: { id?: string; namespace: string }): Claim {
  const { name, release, cni, network } = cluster;
  const distro = DISTROS[cluster.distro];
  const pods = cni && { cni: cni.name, 'network.podCidr': network.podCidr };
  const own = distro.provider !== 'existing' && {
    cni: cni?.name ?? 'none',
    ...(distro.lifecycle.upgrade === undefined && { kubernetes: releaseName(release) }),
    'network.podCidr': network.podCidr,
    'network.serviceCidr': network.serviceCidr,
  };
  return {
    hostname: hostname(),
    distro: distro.id,
    name,
    fixed: { ...pods, ...own, ...distro.config.getImmutableSettings?.(cluster) },
    clusterId: given?.id,
    namespace: given?.namespace,
    podSecurity: cluster.podSecurity,
  };
}

/** What a node records: that of its cluster, and its own. */
export function listImmutableNodeSettings(cluster: Cluster, node: Node): Record<string, string> {
  const distro = DISTROS[cluster.distro];
  return {
    ...buildClaim(cluster).fixed,
    ...(distro.config.getNodeName && { 'the Node name': distro.config.getNodeName(cluster, node) }),
    ...distro.config.getImmutableNodeSettings?.(cluster, node),
  };
}

/** Whether an `apply` of this folder has begun to set this cluster up: in any clone, or for containers on this machine. */
export function isClaimed(folder: string, { distro, name = distro }: Pick<Spec, 'distro' | 'name'>): boolean {
  const { provider } = DISTROS[distro];
  if (provider === 'machines') return readIdentity(folder) !== undefined;
  const { claim } = readJournal(folder);
  return claim?.hostname === hostname() && claim.distro === distro && (provider === 'existing' || claim.name === name);
}

function refusal(id: string, message: string, fix: string): Finding[] {
  return [{ id, severity: 'error', message, fix }];
}

const WHY_FIXED: Record<string, string> = {
  cni: "every pod's interface belongs to it",
  'network.podCidr': 'each node keeps the part of it that it was given',
  'network.serviceCidr': "the Services' addresses and the API's certificate come from it",
  'config.data-dir': 'it would start an empty cluster there',
  'the datastore': 'the other one is empty',
};
export const HALF_CREATED = 'half-created';
const START_ANEW = 'Set it back, or start anew with kubeusher destroy, which loses all that is in the cluster.';

export function checkImmutableSettings(
  cluster: Cluster,
  claim: Pick<Claim, 'fixed'> | undefined,
  node?: Node,
): Finding[] {
  const wanted = {
    distro: cluster.distro,
    ...(node === undefined ? buildClaim(cluster).fixed : listImmutableNodeSettings(cluster, node)),
  };
  const fix = DISTROS[cluster.distro].lifecycle.planRemoval === undefined ? 'Set it back.' : START_ANEW;
  return Object.entries(wanted).flatMap(([key, value]) => {
    const running = claim?.fixed[key] ?? value;
    const why = key in WHY_FIXED ? `: ${WHY_FIXED[key]}` : '';
    const message = `The cluster was set up with ${key} ${running}, and cannot change to ${value} while it runs${why}.`;
    return running === value ? [] : refusal('unchangeable', message, fix);
  });
}

export function reportOtherCluster(what: string, way: string): Finding[] {
  return refusal(
    'other-cluster',
    `${what} is not the cluster that this folder was applied to.`,
    `If that is as you want it, ${way}.`,
  );
}

/** The file is emptied before kind starts, and kind writes it last of all. */
function isHalfCreated({ folder }: ClusterContext): boolean {
  return readTextFile(join(folder, OWN_KUBECONFIG)) === '';
}

/** For a cluster of containers. Asks, since facts can be unknown: one that exists, running or stopped, must be this folder's, and stay what it is. */
export async function checkContainers(
  run: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  changes: readonly FileChange[],
): Promise<Finding[]> {
  const start = steps.findLast(({ phase }) => phase === 'start');
  if (start === undefined || !(await checkAll(run, start.holds.slice(0, 1))).holds) return [];
  if (!cluster.installed) {
    const message =
      'A cluster of this name is already here, which this folder did not set up. kubeusher never installs over a cluster.';
    return refusal('cluster-already-present', message, 'Remove it first, or add to it with distro: existing.');
  }
  if (isHalfCreated(run)) {
    const message =
      'An earlier run was cut off while kind created the cluster, and kind cannot finish a half-made one.';
    return refusal(HALF_CREATED, message, 'Remove it with kubeusher destroy, then apply again.');
  }
  const fixed = checkImmutableSettings(cluster, run.journal.claim);
  const pending = new Map(changes.flatMap(({ path, text }) => (text === null ? [] : [[path, String(text)]])));
  if (fixed.length > 0 || !hasChangedInputs({ ...run, pending }, start, run.journal.steps[keyOf(start)])) return fixed;
  return refusal(
    'unchangeable',
    `${start.inputs?.join(' or ')} has changed, and is read only when the cluster is created.`,
    START_ANEW,
  );
}

/** What the cluster hands out now: `undefined` for nothing, and `null` if it cannot be asked. This can need root. */
async function credentialsThere(run: ClusterContext, steps: readonly Step[]): Promise<Credentials | undefined | null> {
  const step = steps.find(({ phase }) => phase === 'access');
  const fetch = step?.actions.find((action) => action.kind === 'kubeconfig');
  const node = fetch?.remote?.isInFolder ? null : (fetch?.remote?.node ?? step?.node ?? null);
  if (fetch === undefined || (node !== null && !run.sites.has(node))) return null;
  return credentialsOf((await query(on(run, node), fetch.from)).stdout);
}

/** The cluster may have been removed and another put in its place. */
export async function checkIdentity(run: ClusterContext, cluster: Cluster, steps: readonly Step[]): Promise<Finding[]> {
  const isShared = DISTROS[cluster.distro].provider === 'machines';
  // What the journal knows is of the cluster before it.
  if (!isShared && isHalfCreated(run)) return [];
  const { contextCluster } = run.journal;
  const known = isShared ? readIdentity(run.folder)?.authority : contextCluster && authorityOf(contextCluster);
  const there = cluster.installed && known !== undefined ? await credentialsThere(run, steps) : null;
  if (!there || authorityOf(there.cluster) === known) return [];
  const way = isShared
    ? `take the line "authority" out of ${join(run.folder, IDENTITY_FILE)}`
    : `delete ${join(run.folder, JOURNAL_FILE)}`;
  return reportOtherCluster('The one that runs there now', way);
}

/** The first node joins nobody, so once it has been uninstalled by hand it would found a second cluster. */
export async function checkFounder(run: ClusterContext, cluster: Cluster, steps: readonly Step[]): Promise<Finding[]> {
  const [first, ...others] = cluster.nodes;
  const hasStarted = ({ name }: Node): boolean => run.sites.get(name)?.record?.hasStarted === true;
  if (DISTROS[cluster.distro].nodes.hasOwnSsh || !hasStarted(first) || !others.some(hasStarted)) return [];
  if ((await credentialsThere(run, steps)) !== undefined) return [];
  const way = others.some((node) => node.role === 'control-plane' && hasStarted(node))
    ? `List a running control plane first, and delete the Node ${first.name} so that it can join anew.`
    : 'Restore it from a snapshot, or start anew with kubeusher destroy.';
  const message = 'The cluster has been removed from the first control plane, so it would found a second one.';
  return [{ id: 'founder-wiped', severity: 'error', message, fix: way, host: first.name }];
}

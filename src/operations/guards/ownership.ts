import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, on } from '../../engine/context.ts';
import type { FileChange } from '../../engine/folder/compare-folder.ts';
import { authorityOf, type Credentials, credentialsOf } from '../../engine/kubeconfig/kubeconfig.ts';
import { buildClaim, listImmutableNodeSettings, reportOtherCluster } from '../../engine/state/claim.ts';
import type { Claim } from '../../engine/state/journal.ts';
import { keyOf } from '../../engine/state/ledger.ts';
import { hasChangedInputs } from '../../engine/steps/bookkeeping.ts';
import { checkAll } from '../../engine/steps/conditions.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { FOLDER_KUBECONFIG, type Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';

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

/** The file is emptied before kind starts, and kind writes it last of all. */
export function isHalfCreated({ folder }: ClusterContext): boolean {
  return readTextFile(join(folder, FOLDER_KUBECONFIG)) === '';
}

/** For a cluster of containers. Asks, since facts can be unknown: one that exists, running or stopped, must be this folder's, and stay what it is. */
export async function checkContainers(
  run: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  changes: readonly FileChange[],
): Promise<Finding[]> {
  const start = steps.findLast(({ phase }) => phase === 'start');
  if (start === undefined || !(await checkAll(run, start.conditions.slice(0, 1))).holds) return [];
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

/**
 * Compares the running cluster's certificate authority with the `known` one, since the cluster may have been removed
 * and another put in its place. `howToAccept` says how to make the folder forget the old one.
 */
export async function checkAuthority(
  run: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  known: string | undefined,
  howToAccept: string,
): Promise<Finding[]> {
  const there = cluster.installed && known !== undefined ? await credentialsThere(run, steps) : null;
  return !there || authorityOf(there.cluster) === known
    ? []
    : reportOtherCluster('The one that runs there now', howToAccept);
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

export function reportCannotDestroy(message: string, fix: string): Finding[] {
  return refusal('cannot-destroy', message, fix);
}

/** Another distribution's uninstaller would not remove this cluster, and could remove something else. */
export function checkRecordedDistro(recorded: string | undefined, distro: string): Finding[] {
  return recorded === undefined || recorded === distro
    ? []
    : reportCannotDestroy(
        `The cluster was set up with ${recorded}, and the spec says ${distro}.`,
        'Set it back first.',
      );
}

import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, toNodeContext } from '../../engine/context.ts';
import type { FileChange } from '../../engine/folder/compare-folder.ts';
import {
  computeAuthorityDigest,
  type KubeconfigCredentials,
  parseKubeconfigCredentials,
} from '../../engine/kubeconfig/kubeconfig.ts';
import { buildClaim, listImmutableNodeSettings, reportOtherCluster } from '../../engine/state/claim.ts';
import type { ClusterClaim } from '../../engine/state/journal.ts';
import { getStepKey } from '../../engine/state/step-state.ts';
import { checkConditions } from '../../engine/steps/conditions.ts';
import { hasChangedInputs } from '../../engine/steps/step-digest.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { FOLDER_KUBECONFIG, type Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';

function buildRefusal(id: string, message: string, fix: string): Finding[] {
  return [{ id, severity: 'error', message, fix }];
}

const IMMUTABILITY_REASONS: Record<string, string> = {
  cni: "the CNI manages every pod's network interface",
  'network.podCidr': 'each node keeps the subnet that it was assigned',
  'network.serviceCidr': "the Service addresses and the API server's certificate depend on that range",
  'config.data-dir': 'the new directory would start an empty cluster',
  'the datastore': 'the new datastore would be empty',
};
export const HALF_CREATED = 'half-created';
const REVERT_OR_RECREATE =
  'Revert the change, or start over with kubeusher destroy, which deletes everything in the cluster.';

export function checkImmutableSettings(
  cluster: Cluster,
  claim: Pick<ClusterClaim, 'fixed'> | undefined,
  node?: Node,
): Finding[] {
  const wanted = {
    distro: cluster.distro,
    ...(node === undefined ? buildClaim(cluster).fixed : listImmutableNodeSettings(cluster, node)),
  };
  const fix = DISTROS[cluster.distro].lifecycle.planRemoval === undefined ? 'Revert the change.' : REVERT_OR_RECREATE;
  return Object.entries(wanted).flatMap(([key, value]) => {
    const running = claim?.fixed[key] ?? value;
    const why = key in IMMUTABILITY_REASONS ? `: ${IMMUTABILITY_REASONS[key]}` : '';
    const message = `The cluster was set up with ${key} ${running}, and cannot change to ${value} while it runs${why}.`;
    return running === value ? [] : buildRefusal('unchangeable', message, fix);
  });
}

/** The folder's kubeconfig is emptied before kind starts, and kind writes it last. */
export function isHalfCreated({ folder }: ClusterContext): boolean {
  return readTextFile(join(folder, FOLDER_KUBECONFIG)) === '';
}

/**
 * Checks that a container cluster that already exists, running or stopped, belongs to this folder and needs no change
 * that it cannot take. It looks for the cluster itself, because the facts can be unknown.
 */
export async function checkContainers(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  changes: readonly FileChange[],
): Promise<Finding[]> {
  const start = steps.findLast(({ phase }) => phase === 'start');
  if (start === undefined || !(await checkConditions(context, start.conditions.slice(0, 1))).isMet) return [];
  if (!cluster.installed) {
    const message =
      'A cluster with this name already exists, and this folder did not set it up. kubeusher never installs over a cluster.';
    return buildRefusal('cluster-already-present', message, 'Remove it first, or add to it with distro: existing.');
  }
  if (isHalfCreated(context)) {
    const message = 'An earlier run was interrupted while kind was creating the cluster, and kind cannot resume that.';
    return buildRefusal(HALF_CREATED, message, 'Remove it with kubeusher destroy, then apply again.');
  }
  const fixed = checkImmutableSettings(cluster, context.journal.claim);
  const pending = new Map(changes.flatMap(({ path, text }) => (text === null ? [] : [[path, String(text)]])));
  if (fixed.length > 0 || !hasChangedInputs({ ...context, pending }, start, context.journal.steps[getStepKey(start)]))
    return fixed;
  return buildRefusal(
    'unchangeable',
    `${start.inputs?.join(' or ')} has changed, and is read only when the cluster is created.`,
    REVERT_OR_RECREATE,
  );
}

/**
 * Fetches the cluster's current credentials, which can need root. Returns `undefined` if it has none, and `null` if it
 * cannot be queried.
 */
async function fetchCurrentCredentials(
  context: ClusterContext,
  steps: readonly Step[],
): Promise<KubeconfigCredentials | undefined | null> {
  const step = steps.find(({ phase }) => phase === 'access');
  const fetch = step?.actions.find((action) => action.kind === 'kubeconfig');
  const node = fetch?.remote?.isInFolder ? null : (fetch?.remote?.node ?? step?.node ?? null);
  if (fetch === undefined || (node !== null && !context.nodes.has(node))) return null;
  return parseKubeconfigCredentials((await query(toNodeContext(context, node), fetch.from)).stdout);
}

/**
 * Compares the running cluster's certificate authority with the `known` one, since the cluster may have been removed
 * and another put in its place. `howToAccept` says how to make the folder forget the old one.
 */
export async function checkAuthority(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  known: string | undefined,
  howToAccept: string,
): Promise<Finding[]> {
  const current = cluster.installed && known !== undefined ? await fetchCurrentCredentials(context, steps) : null;
  return !current || computeAuthorityDigest(current.cluster) === known
    ? []
    : reportOtherCluster('The running cluster', howToAccept);
}

/** The first node does not join a cluster, so after a manual uninstall it would create a second one. */
export async function checkFirstControlPlane(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
): Promise<Finding[]> {
  const [first, ...others] = cluster.nodes;
  const hasStarted = ({ name }: Node): boolean => context.nodes.get(name)?.record?.hasStarted === true;
  if (DISTROS[cluster.distro].nodes.hasOwnSsh || !hasStarted(first) || !others.some(hasStarted)) return [];
  if ((await fetchCurrentCredentials(context, steps)) !== undefined) return [];
  const fix = others.some((node) => node.role === 'control-plane' && hasStarted(node))
    ? `List a running control plane first, and delete the Node ${first.name} so that it can join again.`
    : 'Restore it from a snapshot, or start over with kubeusher destroy.';
  const message =
    'The cluster has been removed from the first control plane, so that node would create a second cluster.';
  return [{ id: 'founder-wiped', severity: 'error', message, fix, host: first.name }];
}

export function reportCannotDestroy(message: string, fix: string): Finding[] {
  return buildRefusal('cannot-destroy', message, fix);
}

/** Another distribution's uninstaller would not remove this cluster, and could remove something else. */
export function checkRecordedDistro(recorded: string | undefined, distro: string): Finding[] {
  return recorded === undefined || recorded === distro
    ? []
    : reportCannotDestroy(
        `The cluster was set up with ${recorded}, and the spec says ${distro}.`,
        'Revert distro in the spec first.',
      );
}

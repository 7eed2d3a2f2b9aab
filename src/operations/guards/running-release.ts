import { isPaidRelease } from '../../catalog/paid-releases.ts';
import { isAtLeast, parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, toNodeContext } from '../../engine/context.ts';
import { HostLostError } from '../../engine/errors.ts';
import type { NodeRecord } from '../../engine/state/node-record.ts';
import { getStepKey } from '../../engine/state/step-state.ts';
import { AWAITS_REBOOT_PREFIX, readBootId } from '../../engine/steps/reboot.ts';
import { type Cluster, formatMinor, formatReleaseName, type Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { PlanInput } from '../../plan/input.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { listSpecNodes } from '../../spec/layers.ts';

/** Reads the releases of the binaries on a node, oldest first. */
async function readInstalledReleases(
  context: ClusterContext,
  { distro }: Pick<Cluster, 'distro'>,
  node: Node,
): Promise<string[]> {
  const command = DISTROS[distro].nodes.getVersionCommand?.(node);
  const printed = command === undefined ? '' : (await query(toNodeContext(context, node.name), command)).stdout;
  return [...(printed.match(/\bv1\.\d+\.\d+[\w+.-]*/g) ?? [])].sort((a, b) => (isAtLeast(a, b) ? 1 : -1));
}

/**
 * A paid release can be kept only if the nodes already have it. Returns `undefined` if no paid release is involved, or
 * if the connection to a node is lost.
 */
export async function readNodeReleases(
  context: ClusterContext,
  { spec, lock }: PlanInput,
): Promise<PlanInput['nodeReleases']> {
  if (!isPaidRelease(spec.kubernetes) && !isPaidRelease(lock?.release.tag)) return undefined;
  const entries = listSpecNodes(spec)
    .filter(({ name }) => context.nodes.has(name))
    .map(async (node) => [node.name, await readInstalledReleases(context, spec, { ...node, facts: null })] as const);
  try {
    return new Map(await Promise.all(entries));
  } catch (error) {
    // The membership check, which comes next, reports the lost node.
    if (error instanceof HostLostError) return undefined;
    throw error;
  }
}

async function awaitsReboot(
  context: ClusterContext,
  steps: readonly Step[],
  node: Node,
  record: NodeRecord,
): Promise<boolean> {
  const state = AWAITS_REBOOT_PREFIX + (await readBootId(toNodeContext(context, node.name)));
  return steps.some((step) => record.steps[getStepKey(step)] === state);
}

/** Reads a member's state. The record says what kubeusher installed, but someone may have upgraded the node since. */
export async function readMember(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  node: Node,
  record: NodeRecord,
): Promise<Member> {
  const installed = await readInstalledReleases(context, cluster, node);
  const [oldest = record.release] = installed;
  const isUpgrading = record.movingTo !== undefined;
  const release = isUpgrading || isAtLeast(record.release, oldest) ? record.release : oldest;
  const { tag, minor } = cluster.release;
  // A channel's release is known only by its minor.
  const isCurrent = tag === null ? parseMinor(release) === minor : release === tag;
  return {
    node,
    release,
    newestRelease: installed.at(-1) ?? release,
    isUpgrading,
    isCurrent,
    hasSnapshot: record.snapshotFor === formatReleaseName(cluster.release),
    isReturningFromReboot: record.isRebooting === true && !(await awaitsReboot(context, steps, node, record)),
    hasRecordedCordon: record.wasCordoned !== undefined,
  };
}

/** Reports why the running cluster cannot move to the planned release, if it cannot. */
export function checkReleaseChange(cluster: Cluster, members: readonly Member[]): Finding[] {
  const buildRefusal = (id: string, message: string, fix: string): Finding[] => [
    { id, severity: 'error', message, fix },
  ];
  const wanted = formatReleaseName(cluster.release);
  const others = members.filter(({ isCurrent }) => !isCurrent).map(({ release }) => release);
  const newer = others.find((release) => isAtLeast(release, wanted));
  if (newer !== undefined) {
    const fix = `Get the folder as it was last applied, or set kubernetes: "${newer}".`;
    return buildRefusal('unchangeable', `The cluster runs ${newer}, and cannot be downgraded to ${wanted}.`, fix);
  }
  const partlyUpgraded = members.find(({ newestRelease }) => parseMinor(newestRelease) > cluster.release.minor);
  if (partlyUpgraded !== undefined) {
    const message = `${partlyUpgraded.node.name} already has ${partlyUpgraded.newestRelease}, which may have changed the datastore, so it cannot be downgraded to ${wanted}.`;
    const fix = `Finish the upgrade with kubernetes: "${partlyUpgraded.newestRelease}", or restore the snapshot from before the upgrade.`;
    return buildRefusal('unchangeable', message, fix);
  }
  const oldest = Math.min(...others.map(parseMinor));
  if (cluster.release.minor <= oldest + 1) return [];
  const message = `A node runs ${formatMinor(oldest)}, and an upgrade to ${formatMinor(cluster.release.minor)} would skip a minor version.`;
  return buildRefusal(
    'minor-skipped',
    message,
    `Set kubernetes: "${formatMinor(oldest + 1)}" and apply, then repeat for each later minor version.`,
  );
}

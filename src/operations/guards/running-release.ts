import { isPaidRelease } from '../../catalog/paid-releases.ts';
import { isAtLeast, parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, on } from '../../engine/context.ts';
import { HostLost } from '../../engine/errors.ts';
import { keyOf } from '../../engine/state/ledger.ts';
import type { NodeRecord } from '../../engine/state/node-record.ts';
import { bootOf, REBOOT_FROM } from '../../engine/steps/reboot.ts';
import { type Cluster, formatMinor, formatReleaseName, type Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { PlanInput } from '../../plan/input.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { listSpecNodes } from '../../spec/layers.ts';

/** The oldest first. */
async function installedOn(
  looking: ClusterContext,
  { distro }: Pick<Cluster, 'distro'>,
  node: Node,
): Promise<string[]> {
  const command = DISTROS[distro].nodes.getVersionCommand?.(node);
  const printed = command === undefined ? '' : (await query(on(looking, node.name), command)).stdout;
  return [...(printed.match(/\bv1\.\d+\.\d+[\w+.-]*/g) ?? [])].sort((a, b) => (isAtLeast(a, b) ? 1 : -1));
}

/** Whether a paid release can stay depends on the nodes having it. `undefined` if none is at stake, or a node is lost. */
export async function readNodeReleases(
  looking: ClusterContext,
  { spec, lock }: PlanInput,
): Promise<PlanInput['nodeReleases']> {
  if (!isPaidRelease(spec.kubernetes) && !isPaidRelease(lock?.release.tag)) return undefined;
  const entries = listSpecNodes(spec)
    .filter(({ name }) => looking.sites.has(name))
    .map(async (node) => [node.name, await installedOn(looking, spec, { ...node, facts: null })] as const);
  try {
    return new Map(await Promise.all(entries));
  } catch (error) {
    // The check of the cluster's members, which comes next, reports the node.
    if (error instanceof HostLost) return undefined;
    throw error;
  }
}

async function awaitsReboot(
  looking: ClusterContext,
  steps: readonly Step[],
  node: Node,
  record: NodeRecord,
): Promise<boolean> {
  const state = REBOOT_FROM + (await bootOf(on(looking, node.name)));
  return steps.some((step) => record.steps[keyOf(step)] === state);
}

/** The record says what kubeusher installed, and somebody may have upgraded the node since. */
export async function readMember(
  looking: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  node: Node,
  record: NodeRecord,
): Promise<Member> {
  const installed = await installedOn(looking, cluster, node);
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
    isReturningFromReboot: record.isRebooting === true && !(await awaitsReboot(looking, steps, node, record)),
    hasRecordedCordon: record.wasCordoned !== undefined,
  };
}

/** Why the running cluster cannot move to the release of the plan. */
export function checkReleaseChange(cluster: Cluster, members: readonly Member[]): Finding[] {
  const refusal = (id: string, message: string, fix: string): Finding[] => [{ id, severity: 'error', message, fix }];
  const wanted = formatReleaseName(cluster.release);
  const others = members.filter(({ isCurrent }) => !isCurrent).map(({ release }) => release);
  const newer = others.find((release) => isAtLeast(release, wanted));
  if (newer !== undefined) {
    const fix = `Get the folder as it was last applied, or set kubernetes: "${newer}".`;
    return refusal('unchangeable', `The cluster runs ${newer}, and cannot go back to ${wanted}.`, fix);
  }
  const halfway = members.find(({ newestRelease }) => parseMinor(newestRelease) > cluster.release.minor);
  if (halfway !== undefined) {
    const message = `${halfway.node.name} already has ${halfway.newestRelease}, which may have changed the datastore, so it cannot go back to ${wanted}.`;
    const fix = `Finish the upgrade with kubernetes: "${halfway.newestRelease}", or restore the snapshot from before it.`;
    return refusal('unchangeable', message, fix);
  }
  const oldest = Math.min(...others.map(parseMinor));
  if (cluster.release.minor <= oldest + 1) return [];
  const message = `A node runs ${formatMinor(oldest)}, and an upgrade to ${formatMinor(cluster.release.minor)} would skip a minor.`;
  return refusal('minor-skipped', message, `Set kubernetes: "${formatMinor(oldest + 1)}" and apply, then the next.`);
}

import type { Finding } from '../../model/finding.ts';
import { getValueAt } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';
import { type ApplyCommand, checkCollisions, checkRenderFailures } from './collisions.ts';
import type { ConfirmedInventory } from './confirm-inventory.ts';
import { checkCrdUpgrades } from './crd-upgrades.ts';
import { checkIngressUpgrade } from './ingress-upgrades.ts';
import { checkUnfinishedReleases } from './interrupted-releases.ts';
import { findDroppedVolumeClaims, findLeftovers, reportLeftovers } from './leftovers.ts';
import { type LabelPlan, planLabels } from './namespace-labels.ts';
import { formatObjectName, getFindingLocation, isNamespace, type ResourceObject, toObjectRef } from './objects.ts';
import { findOwnCni, type OwnCni, reportMissingCni } from './own-cni.ts';
import { checkPodNetwork } from './pod-network.ts';
import { checkPodSecurityLevels } from './pod-security-levels.ts';
import { type KeptObject, planRemoval, type RemovalPlan } from './removal-plan.ts';
import { type ClusterScan, type ScanOptions, scanCluster } from './scan.ts';
import { checkDefaultClasses } from './second-default-class.ts';

/** What the steps would do to a cluster, and the findings about those changes. */
export interface ClusterReview {
  scan: ClusterScan;
  labels: LabelPlan;
  leftovers: ConfirmedInventory;
  ownCni: OwnCni;
  /** Volume claims that a chart's new values no longer have. */
  droppedVolumeClaims: ResourceObject[];
  /** Set only when pruning. */
  removal?: RemovalPlan;
  findings: Finding[];
}

export interface ReviewOptions extends ScanOptions {
  apply: ApplyCommand;
  /** The steps on the nodes have run, and those that use the API are next. */
  isFinalReview: boolean;
}

export function reportKept(kept: readonly KeptObject[]): Finding[] {
  return kept.map(({ objectName, reason }) => ({
    id: 'not-removed',
    severity: 'warning',
    message: `${formatObjectName(objectName)} is not removed, because ${reason}.`,
    fix: 'Delete it yourself once nobody needs it.',
    ...getFindingLocation(objectName),
  }));
}

export async function planPrune({
  scan,
  leftovers,
  droppedVolumeClaims,
}: Omit<ClusterReview, 'findings'>): Promise<RemovalPlan> {
  const isNeeded = (namespaceOrCrd: ResourceObject): boolean =>
    scan.items.some(({ ref }) =>
      isNamespace(toObjectRef(namespaceOrCrd))
        ? ref.namespace === namespaceOrCrd.metadata.name
        : ref.group === getValueAt(namespaceOrCrd, 'spec', 'group') &&
          ref.kind === getValueAt(namespaceOrCrd, 'spec', 'names', 'kind'),
    );
  const plan = await planRemoval(scan.api, leftovers, isNeeded);
  return { ...plan, volumes: [...plan.volumes, ...droppedVolumeClaims] };
}

/** Reviews the steps against the cluster without changing it. Throws a `StepError` if anything cannot be read. */
export async function reviewCluster(steps: readonly Step[], options: ReviewOptions): Promise<ClusterReview> {
  const { apply, isFinalReview, choices } = options;
  const scan = await scanCluster(steps, options);
  const labels = await planLabels(scan, apply);
  const leftovers = findLeftovers(scan, labels);
  const review: Omit<ClusterReview, 'findings'> = {
    scan,
    labels,
    leftovers,
    ownCni: await findOwnCni(scan),
    droppedVolumeClaims: await findDroppedVolumeClaims(scan),
  };
  const removal = choices.prune ? await planPrune(review) : undefined;
  const checks = await Promise.all([
    checkPodNetwork(scan),
    checkCollisions(scan, apply),
    checkCrdUpgrades(scan, apply),
    checkIngressUpgrade(scan),
    checkDefaultClasses(scan),
    checkPodSecurityLevels(scan, labels, !isFinalReview),
  ]);
  const findings = [
    ...checkRenderFailures(scan, isFinalReview),
    ...checks.flat(),
    ...checkUnfinishedReleases(scan),
    ...labels.findings,
    ...reportMissingCni(review.ownCni),
    ...(removal ? reportKept(removal.kept) : reportLeftovers(scan, leftovers, review.droppedVolumeClaims, apply)),
  ];
  return { ...review, removal, findings };
}

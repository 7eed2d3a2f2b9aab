import type { Finding } from '../../model/finding.ts';
import { valueAt } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';
import { type ApplyCommand, checkCollisions, checkSources } from './collisions.ts';
import { checkDefinitions } from './definitions.ts';
import type { Held } from './held.ts';
import { checkIngressUpgrade } from './ingress-upgrades.ts';
import { checkUnfinishedReleases } from './interrupted-releases.ts';
import { findDroppedClaims, findLeftovers, nameLeftovers } from './leftovers.ts';
import { type LabelPlan, planLabels } from './namespace-labels.ts';
import { formatName, isNamespace, locateFinding, type Resource, toRef } from './objects.ts';
import { checkPodLevels } from './pod-levels.ts';
import { checkPodNetwork } from './pod-network.ts';
import { type Kept, planRemoval, type RemovalPlan } from './removal.ts';
import { checkDefaultClasses } from './second-default-class.ts';
import { type Survey, type SurveySetting, surveyCluster } from './survey.ts';

/** What the steps would do to a cluster, and the findings about those changes. */
export interface Review {
  survey: Survey;
  labels: LabelPlan;
  leftovers: Held;
  /** Volume claims that a chart's new values no longer have. */
  droppedClaims: Resource[];
  /** Set only when pruning. */
  removal?: RemovalPlan;
  findings: Finding[];
}

export interface ReviewSetting extends SurveySetting {
  apply: ApplyCommand;
  /** The steps on the nodes have run, and those that use the API are next. */
  isLastLook: boolean;
}

export function nameKept(kept: readonly Kept[]): Finding[] {
  return kept.map(({ what: objectName, reason }) => ({
    id: 'not-removed',
    severity: 'warning',
    message: `${formatName(objectName)} is not removed, because ${reason}.`,
    fix: 'Delete it yourself once nobody needs it.',
    ...locateFinding(objectName),
  }));
}

export async function planPrune({
  survey: scan,
  leftovers,
  droppedClaims: droppedVolumeClaims,
}: Omit<Review, 'findings'>): Promise<RemovalPlan> {
  const isNeeded = (namespaceOrCrd: Resource): boolean =>
    scan.items.some(({ ref }) =>
      isNamespace(toRef(namespaceOrCrd))
        ? ref.namespace === namespaceOrCrd.metadata.name
        : ref.group === valueAt(namespaceOrCrd, 'spec', 'group') &&
          ref.kind === valueAt(namespaceOrCrd, 'spec', 'names', 'kind'),
    );
  const plan = await planRemoval(scan.api, leftovers, isNeeded);
  return { ...plan, volumes: [...plan.volumes, ...droppedVolumeClaims] };
}

/** Reviews the steps against the cluster without changing it. Throws a `StepError` if anything cannot be read. */
export async function reviewCluster(steps: readonly Step[], options: ReviewSetting): Promise<Review> {
  const { apply, isLastLook: isFinalReview, choices } = options;
  const scan = await surveyCluster(steps, options);
  const labels = await planLabels(scan, apply);
  const leftovers = findLeftovers(scan, labels);
  const review: Omit<Review, 'findings'> = {
    survey: scan,
    labels,
    leftovers,
    droppedClaims: await findDroppedClaims(scan),
  };
  const removal = choices.prune ? await planPrune(review) : undefined;
  const checks = await Promise.all([
    checkPodNetwork(scan),
    checkCollisions(scan, apply),
    checkDefinitions(scan, apply),
    checkIngressUpgrade(scan),
    checkDefaultClasses(scan),
    checkPodLevels(scan, labels, !isFinalReview),
  ]);
  const findings = [
    ...checkSources(scan, isFinalReview),
    ...checks.flat(),
    ...checkUnfinishedReleases(scan),
    ...labels.findings,
    ...(removal ? nameKept(removal.kept) : nameLeftovers(scan, leftovers, review.droppedClaims, apply)),
  ];
  return { ...review, removal, findings };
}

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

/** What the steps would do to a cluster, and what speaks against it. */
export interface Review {
  survey: Survey;
  labels: LabelPlan;
  leftovers: Held;
  /** Volume claims that a chart's new values no longer have. */
  droppedClaims: Resource[];
  /** With `prune`. */
  removal?: RemovalPlan;
  findings: Finding[];
}

export interface ReviewSetting extends SurveySetting {
  apply: ApplyCommand;
  /** The steps that use the API are next, and those on the nodes have run. */
  isLastLook: boolean;
}

export function nameKept(kept: readonly Kept[]): Finding[] {
  return kept.map(({ what, reason }) => ({
    id: 'not-removed',
    severity: 'warning',
    message: `${formatName(what)} stays, because ${reason}.`,
    fix: 'Delete it yourself once nobody needs it.',
    ...locateFinding(what),
  }));
}

export async function planPrune({ survey, leftovers, droppedClaims }: Omit<Review, 'findings'>): Promise<RemovalPlan> {
  const isNeeded = (holder: Resource): boolean =>
    survey.items.some(({ ref }) =>
      isNamespace(toRef(holder))
        ? ref.namespace === holder.metadata.name
        : ref.group === valueAt(holder, 'spec', 'group') && ref.kind === valueAt(holder, 'spec', 'names', 'kind'),
    );
  const plan = await planRemoval(survey.api, leftovers, isNeeded);
  return { ...plan, volumes: [...plan.volumes, ...droppedClaims] };
}

/** Only reads. Throws a `Setback` for anything that cannot be read. */
export async function reviewCluster(steps: readonly Step[], setting: ReviewSetting): Promise<Review> {
  const { apply, isLastLook, choices } = setting;
  const survey = await surveyCluster(steps, setting);
  const labels = await planLabels(survey, apply);
  const leftovers = findLeftovers(survey, labels);
  const found = { survey, labels, leftovers, droppedClaims: await findDroppedClaims(survey) };
  const removal = choices.prune ? await planPrune(found) : undefined;
  const checks = await Promise.all([
    checkPodNetwork(survey),
    checkCollisions(survey, apply),
    checkDefinitions(survey, apply),
    checkIngressUpgrade(survey),
    checkDefaultClasses(survey),
    checkPodLevels(survey, labels, !isLastLook),
  ]);
  const findings = [
    ...checkSources(survey, isLastLook),
    ...checks.flat(),
    ...checkUnfinishedReleases(survey),
    ...labels.findings,
    ...(removal ? nameKept(removal.kept) : nameLeftovers(survey, leftovers, found.droppedClaims, apply)),
  ];
  return { ...found, removal, findings };
}

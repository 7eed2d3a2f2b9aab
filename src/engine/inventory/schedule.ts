import { DISTROS } from '../../distros/distros.ts';
import type { Step } from '../../model/step.ts';
import { buildNodeSettingsStep, NODE_SETTINGS_STEP } from '../../plan/draft/node-settings.ts';
import { hasWrittenSettings } from '../steps/node-settings.ts';
import { adaptStep } from './adapt-steps.ts';
import { getAccess } from './connect.ts';
import { hasHelm } from './helm-releases.ts';
import { orderAroundOwnCni } from './own-cni.ts';
import { checkNamespacesAndCrds, type KeptObject, type RemovalPlan } from './removal-plan.ts';
import { RemovalStepBuilder } from './removal-steps.ts';
import type { ClusterReview } from './review.ts';
import { type ClusterScan, isReplacedIngress } from './scan.ts';

/** The steps that use the API, in their order. */
export interface ApiSchedule {
  first: Step[];
  /** The steps that remove namespaces and CRDs. */
  namespacesAndCrds: Step[];
  last: Step[];
  /** The steps that wait and test. They change nothing that is in the inventory. */
  waits: Step[];
  /** Rebuilds `namespacesAndCrds`, leaving out those that have come into use since the plan was made. */
  recheck(): Promise<{ steps: Step[]; kept: KeptObject[] }>;
}

/** Runs steps, shows their progress, and returns whether all of them finished. */
export type RunSteps = (steps: readonly Step[]) => Promise<boolean>;

export function listScheduledSteps({ first, namespacesAndCrds, last, waits }: ApiSchedule): Step[] {
  return [...first, ...namespacesAndCrds, ...last, ...waits];
}

/** `installs` come before the removals, so that an object that was only renamed is never missing. */
export async function scheduleRemoval(
  { api, cluster }: ClusterScan,
  plan: RemovalPlan,
  installs: readonly Step[] = [],
): Promise<ApiSchedule> {
  const builder = new RemovalStepBuilder(
    api,
    DISTROS[cluster.distro].addons.getContext(cluster),
    plan.batches.some(({ release }) => release) && (await hasHelm(api)),
    cluster,
  );
  // An ingress controller must release its ports and its default class before its replacement can take them.
  const replaced = plan.batches.filter(({ release }) => release && isReplacedIngress(release.live, cluster));
  const firstAddonIndex = Math.max(
    0,
    installs.findIndex(({ phase }) => phase === 'addons'),
  );
  return {
    first: [
      ...installs.slice(0, firstAddonIndex),
      ...replaced.flatMap((batch) => builder.buildBatchSteps(batch)),
      ...installs.slice(firstAddonIndex),
      ...plan.batches.filter((batch) => !replaced.includes(batch)).flatMap((batch) => builder.buildBatchSteps(batch)),
    ],
    namespacesAndCrds: builder.buildNamespaceAndCrdSteps(plan.namespacesAndCrds),
    last: builder.buildLabelSteps(plan.labels),
    waits: [],
    async recheck(): ReturnType<ApiSchedule['recheck']> {
      await api.discover();
      const { removable, kept } = await checkNamespacesAndCrds(api, plan.namespacesAndCrds, plan.batches);
      return { steps: builder.buildNamespaceAndCrdSteps(removable), kept };
    },
  };
}

/**
 * A cluster that has just been restarted still shows the statuses from before it stopped. The pods of the connectivity
 * test show that its kubelets and controllers work, so the workloads are checked again after that test.
 */
function addWorkloadCheck(step: Step, waits: readonly Step[]): Step {
  const workloads = waits.find(({ id }) => id === 'workloads');
  if (step.phase !== 'proof' || workloads === undefined) return step;
  return {
    ...step,
    result: [...(step.result ?? []), ...(workloads.result ?? [])],
    evidence: [...(step.evidence ?? []), ...(workloads.evidence ?? [])],
  };
}

/** A spec that has lost its last label or taint plans no step for them, so only the nodes show that one is needed. */
async function listNodeCleanUp(
  { api, cluster, isExisting, hasInventory }: ClusterScan,
  steps: readonly Step[],
): Promise<Step[]> {
  if (isExisting || !hasInventory || steps.some(({ id }) => id === NODE_SETTINGS_STEP)) return [];
  const isNeeded = (await api.get('nodes')).some(hasWrittenSettings);
  return isNeeded ? [buildNodeSettingsStep(cluster, DISTROS[cluster.distro].addons.getContext(cluster))] : [];
}

export async function scheduleReview(
  { scan, labels, removal, ownCni }: ClusterReview,
  steps: readonly Step[],
): Promise<ApiSchedule> {
  const ordered = [...(await listNodeCleanUp(scan, steps)), ...orderAroundOwnCni(steps, ownCni)];
  const adapted = ordered.map((step) => adaptStep(step, scan, labels.writes, getAccess(scan.cluster)));
  const waits = adapted.filter(({ phase }) => phase === 'wait' || phase === 'proof');
  const installs = adapted.filter((step) => !waits.includes(step));
  const plan = removal ?? { batches: [], namespacesAndCrds: [], labels: [], volumes: [], kept: [] };
  return {
    ...(await scheduleRemoval(scan, plan, installs)),
    waits: waits.map((step) => addWorkloadCheck(step, waits)),
  };
}

/**
 * Runs all steps except the waits, and returns whether they finished. Replaces `schedule.namespacesAndCrds` with the
 * steps that actually ran.
 */
export async function runApiSchedule(schedule: ApiSchedule, runSteps: RunSteps, kept: KeptObject[]): Promise<boolean> {
  if (schedule.namespacesAndCrds.length === 0) return runSteps([...schedule.first, ...schedule.last]);
  if (!(await runSteps(schedule.first))) return false;
  const rechecked = await schedule.recheck();
  schedule.namespacesAndCrds = rechecked.steps;
  kept.push(...rechecked.kept);
  return runSteps([...schedule.namespacesAndCrds, ...schedule.last]);
}

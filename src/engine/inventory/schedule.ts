import type { Step } from '../../model/step.ts';
import type { ClusterApi } from './cluster-api.ts';
import { getAccess } from './connect.ts';
import { fitStep } from './fit-steps.ts';
import { checkHolders, type Kept, type RemovalPlan } from './removal.ts';
import { RemovalSteps } from './removal-steps.ts';
import type { Review } from './review.ts';
import { isReplacedIngress, type Survey } from './survey.ts';

/** The steps that use the API, in their order. */
export interface ApiSchedule {
  first: Step[];
  /** They remove definitions and namespaces. */
  holders: Step[];
  last: Step[];
  /** They change nothing that is in the inventory. */
  waits: Step[];
  /** Makes `holders` anew, without what has been put to use since the plan was made. */
  recheck(): Promise<{ steps: Step[]; kept: Kept[] }>;
}

/** Runs steps with their progress shown, and gives whether all were finished. */
export type RunSteps = (steps: readonly Step[]) => Promise<boolean>;

export function listSteps({ first, holders, last, waits }: ApiSchedule): Step[] {
  return [...first, ...holders, ...last, ...waits];
}

async function hasHelm({ looking }: ClusterApi): Promise<boolean> {
  return (await looking.host.run({ argv: ['helm', 'version'] }, { signal: looking.signal })).exitCode === 0;
}

/** `installs` come before the removals, so that what was only renamed is never missing. */
export async function scheduleRemoval(
  { api, cluster }: Survey,
  plan: RemovalPlan,
  installs: readonly Step[] = [],
): Promise<ApiSchedule> {
  const maker = new RemovalSteps(
    api,
    getAccess(cluster),
    plan.batches.some(({ release }) => release) && (await hasHelm(api)),
    cluster,
  );
  // An ingress must give up its ports and its default class before the next one can have them.
  const replaced = plan.batches.filter(({ release }) => release && isReplacedIngress(release.live, cluster));
  const turn = Math.max(
    0,
    installs.findIndex(({ phase }) => phase === 'addons'),
  );
  return {
    first: [
      ...installs.slice(0, turn),
      ...replaced.map((batch) => maker.ofBatch(batch)),
      ...installs.slice(turn),
      ...plan.batches.filter((batch) => !replaced.includes(batch)).map((batch) => maker.ofBatch(batch)),
    ],
    holders: maker.ofHolders(plan.holders),
    last: maker.ofLabels(plan.labels),
    waits: [],
    async recheck(): ReturnType<ApiSchedule['recheck']> {
      await api.discover();
      const { holders, kept } = await checkHolders(api, plan.holders, plan.batches);
      return { steps: maker.ofHolders(holders), kept };
    },
  };
}

/**
 * A cluster that has just been started again shows the statuses from before it stopped. The proof's pods show that its
 * kubelets and controllers are at work, so the workloads count only if they are still ready then.
 */
function withWorkloadsChecked(step: Step, waits: readonly Step[]): Step {
  const workloads = waits.find(({ id }) => id === 'workloads');
  if (step.phase !== 'proof' || workloads === undefined) return step;
  return {
    ...step,
    result: [...(step.result ?? []), ...(workloads.result ?? [])],
    evidence: [...(step.evidence ?? []), ...(workloads.evidence ?? [])],
  };
}

export async function scheduleReview(
  { survey, labels, removal }: Review,
  steps: readonly Step[],
): Promise<ApiSchedule> {
  const fitted = steps.map((step) => fitStep(step, survey, labels.writes, getAccess(survey.cluster)));
  const waits = fitted.filter(({ phase }) => phase === 'wait' || phase === 'proof');
  const installs = fitted.filter((step) => !waits.includes(step));
  const plan = removal ?? { batches: [], holders: [], labels: [], volumes: [], kept: [] };
  return {
    ...(await scheduleRemoval(survey, plan, installs)),
    waits: waits.map((step) => withWorkloadsChecked(step, waits)),
  };
}

/** Runs all but the waits, and gives whether they were finished. `schedule.holders` is replaced by what was run in its place. */
export async function runSchedule(schedule: ApiSchedule, runSteps: RunSteps, kept: Kept[]): Promise<boolean> {
  if (schedule.holders.length === 0) return runSteps([...schedule.first, ...schedule.last]);
  if (!(await runSteps(schedule.first))) return false;
  const rechecked = await schedule.recheck();
  schedule.holders = rechecked.steps;
  kept.push(...rechecked.kept);
  return runSteps([...schedule.holders, ...schedule.last]);
}

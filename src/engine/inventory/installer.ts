import type { Cluster } from '../../model/cluster.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { PHASES, type Step } from '../../model/step.ts';
import { NODE_SETTINGS_STEP } from '../../plan/draft/node-settings.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import { StepError } from '../errors.ts';
import type { ExistingCluster } from '../existing-cluster.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { readExistingIdentity, saveExistingIdentity } from '../state/identity.ts';
import { buildFinalInventory, buildIntendedInventory } from './build-inventory.ts';
import { type ApplyCommand, listUnclaimed } from './collisions.ts';
import { type ApiConnection, connectToCluster, stageKubeconfig, toUnreadableFindings } from './connect.ts';
import { hasPendingEntries, isInventoryEmpty } from './inventory.ts';
import { type ObjectPreview, previewObjects } from './object-previews.ts';
import { formatObjectName } from './objects.ts';
import { isRemovalEmpty, type KeptObject, listRemovalKeys, type RemovalPlan } from './removal-plan.ts';
import { ChartRenderer } from './render.ts';
import { type ClusterReview, planPrune, type ReviewOptions, reportKept, reviewCluster } from './review.ts';
import type { ClusterHistory, OwnershipChoices } from './scan.ts';
import { listScheduledSteps, runApiSchedule, scheduleReview } from './schedule.ts';
import { StagingFolder } from './staging.ts';

/** The questions to ask in a terminal. Each first shows the objects that it is about. */
export interface OwnershipPrompts {
  claim(names: readonly string[]): Promise<boolean>;
  remove(plan: RemovalPlan): Promise<boolean>;
}

export interface InstallerOptions {
  cluster: Cluster;
  existing: ExistingCluster | undefined;
  /** The folder builds this cluster, and an earlier run has started it. */
  isRunning: boolean;
  apply: ApplyCommand;
  choices: OwnershipChoices;
  /** Absent without a terminal, and with `--yes`. */
  prompts?: OwnershipPrompts;
}

/** What an install would do, as far as it is known before anything is changed. */
export interface InstallPreview {
  findings: Finding[];
  steps: Step[];
  removal?: RemovalPlan;
  previews: ObjectPreview[];
}

/** Runs the steps and shows their progress. */
export interface InstallRunner {
  /** Returns whether all the steps finished. */
  runSteps(context: RunContext, steps: readonly Step[]): Promise<boolean>;
  hasSucceeded(step: Step): boolean;
  showRemoval(plan: RemovalPlan): void;
}

/** The ids of the errors that the user can resolve by answering a prompt. */
const ANSWERABLE_ERRORS = ['unclaimed', 'no-longer-wanted'];

/** Whether a step works through the API of a running cluster. */
export function usesApi({ phase }: Step): boolean {
  return PHASES.indexOf(phase) >= PHASES.indexOf('policy');
}

export function findClusterHistory(
  { folder, journal }: ClusterContext,
  { existing, isRunning }: Pick<InstallerOptions, 'existing' | 'isRunning'>,
): ClusterHistory {
  if (existing === undefined) return isRunning ? 'applied' : 'started';
  return journal.claim?.distro === 'existing' && readExistingIdentity(folder) === undefined
    ? 'applied'
    : 'never-applied';
}

/** Runs the steps that use the API so that they change only what the folder owns, and maintains the inventory. */
export class Installer {
  private readonly renderer = new ChartRenderer();
  private readonly choices: OwnershipChoices;
  private readonly history: ClusterHistory;
  /** What the user has been shown or asked about, so that nothing is asked twice. */
  private readonly seen = new Set<string>();

  constructor(
    context: ClusterContext,
    private readonly options: InstallerOptions,
  ) {
    this.choices = { ...options.choices };
    this.history = findClusterHistory(context, options);
  }

  /** Returns whether any of the names had not been seen before. */
  private markSeen(names: readonly string[]): boolean {
    const before = this.seen.size;
    for (const name of names) this.seen.add(name);
    return this.seen.size > before;
  }

  private async review(
    steps: readonly Step[],
    reviewOptions: Omit<ReviewOptions, 'cluster' | 'apply' | 'choices' | 'history' | 'renderer'>,
    show?: InstallRunner['showRemoval'],
  ): Promise<ClusterReview> {
    const { cluster, apply, prompts } = this.options;
    const { choices, history, renderer } = this;
    const runReview = (): Promise<ClusterReview> =>
      reviewCluster(steps, { ...reviewOptions, cluster, apply, choices, history, renderer });
    let review = await runReview();
    if (review.findings.some(({ id, severity }) => severity === 'error' && !ANSWERABLE_ERRORS.includes(id)))
      return review;

    const unclaimed = listUnclaimed(review.scan).map(formatObjectName);
    if (prompts && this.markSeen(unclaimed.map((name) => `claim ${name}`)) && (await prompts.claim(unclaimed))) {
      choices.claims = [...choices.claims, ...unclaimed];
      review = await runReview();
    }
    const plan = review.removal ?? (prompts && (await planPrune(review)));
    if (plan === undefined || isRemovalEmpty(plan) || !this.markSeen(listRemovalKeys(plan))) return review;
    // With --prune, the plan that is shown before consent already lists these removals.
    if (prompts === undefined || (choices.prune && !reviewOptions.isFinalReview)) {
      show?.(plan);
      return review;
    }
    const wasPruning = choices.prune;
    choices.prune = await prompts.remove(plan);
    return choices.prune === wasPruning ? review : runReview();
  }

  /** Compares the folder with a cluster that is already running, and asks about claims and pruning. Changes nothing. */
  async preview(
    context: ClusterContext,
    allSteps: readonly Step[],
    changes: readonly FileChange[],
    wantsPreviews: boolean,
  ): Promise<InstallPreview> {
    const { cluster, existing, isRunning } = this.options;
    const steps = allSteps.filter(usesApi);
    const notCompared = { findings: [], steps, previews: [] };
    if (existing === undefined && !isRunning) return notCompared;
    const staging = new StagingFolder(context.folder, changes);
    const redirect = (argument: string): string => staging.redirect(argument);
    try {
      await stageKubeconfig(context, allSteps, staging);
      const connection = await connectToCluster(context, cluster, existing, redirect).catch((error: unknown) =>
        error instanceof StepError && existing === undefined ? error : Promise.reject(error),
      );
      if (connection instanceof StepError) {
        const message = `The folder's objects were not compared with the cluster: ${connection.message}`;
        const fix = 'apply compares them before it installs anything.';
        return { ...notCompared, findings: [{ id: 'not-compared', severity: 'warning', message, fix }] };
      }
      const review = await this.review(steps, { ...connection, redirect, isFinalReview: false });
      const { findings, removal, scan, labels } = review;
      const previews = wantsPreviews ? await previewObjects(scan, labels.writes) : [];
      return { findings, removal, previews, steps: listScheduledSteps(await scheduleReview(review, steps)) };
    } catch (error) {
      return { ...notCompared, findings: toUnreadableFindings(error) };
    } finally {
      staging.remove();
    }
  }

  /** Reviews the cluster again, now that the folder is written and the cluster is running, and then runs the steps. */
  async install(
    context: RunContext,
    steps: Step[],
    runner: InstallRunner,
  ): Promise<{ findings: Finding[]; steps: Step[] }> {
    const { cluster, existing } = this.options;
    const redirect = (argument: string): string => argument;
    const connectAndReview = async (): Promise<[ApiConnection, ClusterReview]> => {
      const connection = await connectToCluster(context, cluster, existing, redirect);
      return [
        connection,
        await this.review(steps, { ...connection, redirect, isFinalReview: true }, runner.showRemoval),
      ];
    };
    const reportUnreadable = (error: unknown): Finding[] => {
      context.signal.throwIfAborted();
      return toUnreadableFindings(error);
    };
    const reviewed = await connectAndReview().catch((error: unknown) => ({ findings: reportUnreadable(error) }));
    if ('findings' in reviewed) return { ...reviewed, steps };
    const [{ api, store, identity }, review] = reviewed;
    if (hasErrors(review.findings)) return { findings: review.findings, steps };

    const schedule = await scheduleReview(review, steps);
    const intended = buildIntendedInventory(review);
    // Later runs look for labels and taints to remove only in a cluster that has an inventory.
    const setsNodes = steps.some(({ id }) => id === NODE_SETTINGS_STEP);
    const needsInventory =
      review.scan.hasInventory || !isInventoryEmpty(intended) || review.scan.isExisting || setsNodes;
    if (identity !== undefined) saveExistingIdentity(context.folder, identity);
    if (needsInventory) await store.write(api, intended);
    const kept: KeptObject[] = [];
    const isDone = await runApiSchedule(schedule, (batch) => runner.runSteps(context, batch), kept);
    // Record the result before the wait steps, during which users tend to press Ctrl-C.
    const finished = new Set(
      listScheduledSteps(schedule).flatMap((step) => (runner.hasSucceeded(step) ? step.id : [])),
    );
    const recordResult = async (): Promise<Finding[]> => {
      if (needsInventory && (!isDone || finished.size > 0 || hasPendingEntries(intended)))
        await store.write(api, await buildFinalInventory(api, review.scan, intended, finished));
      return [];
    };
    const recordErrors = await recordResult().catch(reportUnreadable);
    if (isDone && recordErrors.length === 0) await runner.runSteps(context, schedule.waits);
    return {
      findings: [...review.findings, ...reportKept(kept), ...recordErrors],
      steps: listScheduledSteps(schedule),
    };
  }
}

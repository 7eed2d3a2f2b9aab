import type { Cluster } from '../../model/cluster.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { PHASES, type Step } from '../../model/step.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import { StepError } from '../errors.ts';
import type { ExistingCluster } from '../existing-cluster.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { readExistingIdentity, saveExistingIdentity } from '../state/identity.ts';
import { type ApplyCommand, listUnclaimed } from './collisions.ts';
import { asUnreadable, type Connection, connect, stageKubeconfig } from './connect.ts';
import { hasIntentions, isEmpty } from './inventory.ts';
import { type ObjectPreview, previewObjects } from './object-diffs.ts';
import { formatName } from './objects.ts';
import { listIntended, settle } from './record.ts';
import { isNothing, type Kept, listRemoved, type RemovalPlan } from './removal.ts';
import { ChartRenderer } from './render.ts';
import { nameKept, planPrune, type Review, type ReviewSetting, reviewCluster } from './review.ts';
import { listSteps, runSchedule, scheduleReview } from './schedule.ts';
import { Staging } from './staging.ts';
import type { Choices, History } from './survey.ts';

/** The questions of a terminal. Each shows what it is about. */
export interface Questions {
  claim(names: readonly string[]): Promise<boolean>;
  remove(plan: RemovalPlan): Promise<boolean>;
}

export interface InstallerSetting {
  cluster: Cluster;
  existing: ExistingCluster | undefined;
  /** A cluster that the folder built has been started by an earlier run. */
  isRunning: boolean;
  apply: ApplyCommand;
  choices: Choices;
  /** Absent without a terminal, and with `--yes`. */
  questions?: Questions;
}

/** What is known before anything is changed. */
export interface Outlook {
  findings: Finding[];
  steps: Step[];
  removal?: RemovalPlan;
  previews: ObjectPreview[];
}

/** How the steps are run and shown. */
export interface Performer {
  /** Gives whether all were finished. */
  runSteps(run: RunContext, steps: readonly Step[]): Promise<boolean>;
  hasSucceeded(step: Step): boolean;
  showRemoval(plan: RemovalPlan): void;
}

/** Errors that an answer in the terminal can lift. */
const ANSWERABLE = ['unclaimed', 'no-longer-wanted'];

/** Whether a step works through the API, on a cluster that runs. */
export function usesApi({ phase }: Step): boolean {
  return PHASES.indexOf(phase) >= PHASES.indexOf('policy');
}

export function findHistory(
  { folder, journal }: ClusterContext,
  { existing, isRunning }: Pick<InstallerSetting, 'existing' | 'isRunning'>,
): History {
  if (existing === undefined) return isRunning ? 'applied' : 'started';
  return journal.claim?.distro === 'existing' && readExistingIdentity(folder) === undefined ? 'applied' : 'met';
}

/** Runs the steps that use the API so that they change only what the folder made, and keeps its inventory. */
export class Installer {
  private readonly renderer = new ChartRenderer();
  private readonly choices: Choices;
  private readonly history: History;
  /** What the user has been shown or asked about, so that nothing is asked twice. */
  private readonly seen = new Set<string>();

  constructor(
    looking: ClusterContext,
    private readonly setting: InstallerSetting,
  ) {
    this.choices = { ...setting.choices };
    this.history = findHistory(looking, setting);
  }

  /** Gives whether any of them is new. */
  private noteSeen(names: readonly string[]): boolean {
    const before = this.seen.size;
    for (const name of names) this.seen.add(name);
    return this.seen.size > before;
  }

  private async review(
    steps: readonly Step[],
    more: Connection & Pick<ReviewSetting, 'isLastLook' | 'redirect'>,
    show?: Performer['showRemoval'],
  ): Promise<Review> {
    const { cluster, apply, questions } = this.setting;
    const { choices, history, renderer } = this;
    const again = (): Promise<Review> => reviewCluster(steps, { ...more, cluster, apply, choices, history, renderer });
    let review = await again();
    if (review.findings.some(({ id, severity }) => severity === 'error' && !ANSWERABLE.includes(id))) return review;

    const unclaimed = listUnclaimed(review.survey).map(formatName);
    if (questions && this.noteSeen(unclaimed.map((name) => `claim ${name}`)) && (await questions.claim(unclaimed))) {
      choices.claims = [...choices.claims, ...unclaimed];
      review = await again();
    }
    const plan = review.removal ?? (questions && (await planPrune(review)));
    if (plan === undefined || isNothing(plan) || !this.noteSeen(listRemoved(plan))) return review;
    // With --prune, the plan that is shown before consent names it all.
    if (questions === undefined || (choices.prune && !more.isLastLook)) {
      show?.(plan);
      return review;
    }
    const wasPruning = choices.prune;
    choices.prune = await questions.remove(plan);
    return choices.prune === wasPruning ? review : again();
  }

  /** Looks at a cluster that runs already, and asks what there is to ask. It changes nothing. */
  async look(
    looking: ClusterContext,
    all: readonly Step[],
    changes: readonly FileChange[],
    wantsPreviews: boolean,
  ): Promise<Outlook> {
    const { cluster, existing, isRunning } = this.setting;
    const steps = all.filter(usesApi);
    const blind = { findings: [], steps, previews: [] };
    if (existing === undefined && !isRunning) return blind;
    const staging = new Staging(looking.folder, changes);
    const redirect = (argument: string): string => staging.redirect(argument);
    try {
      await stageKubeconfig(looking, all, staging);
      const connection = await connect(looking, cluster, existing, redirect).catch((error: unknown) =>
        error instanceof StepError && existing === undefined ? error : Promise.reject(error),
      );
      if (connection instanceof StepError) {
        const message = `The folder's objects were not compared with the cluster: ${connection.message}`;
        const fix = 'apply compares them before it installs anything.';
        return { ...blind, findings: [{ id: 'not-compared', severity: 'warning', message, fix }] };
      }
      const review = await this.review(steps, { ...connection, redirect, isLastLook: false });
      const { findings, removal, survey, labels } = review;
      const previews = wantsPreviews ? await previewObjects(survey, labels.writes) : [];
      return { findings, removal, previews, steps: listSteps(await scheduleReview(review, steps)) };
    } catch (error) {
      return { ...blind, findings: asUnreadable(error) };
    } finally {
      staging.remove();
    }
  }

  /** Looks once more, now that the folder is written and the cluster runs, and then runs the steps. */
  async install(run: RunContext, steps: Step[], performer: Performer): Promise<{ findings: Finding[]; steps: Step[] }> {
    const { cluster, existing } = this.setting;
    const redirect = (argument: string): string => argument;
    const look = async (): Promise<[Connection, Review]> => {
      const connection = await connect(run, cluster, existing, redirect);
      return [
        connection,
        await this.review(steps, { ...connection, redirect, isLastLook: true }, performer.showRemoval),
      ];
    };
    const report = (error: unknown): Finding[] => {
      run.signal.throwIfAborted();
      return asUnreadable(error);
    };
    const looked = await look().catch((error: unknown) => ({ findings: report(error) }));
    if ('findings' in looked) return { ...looked, steps };
    const [{ api, store, identity }, review] = looked;
    if (hasErrors(review.findings)) return { findings: review.findings, steps };

    const schedule = await scheduleReview(review, steps);
    const intended = listIntended(review);
    const isKept = review.survey.hasInventory || !isEmpty(intended) || review.survey.isExisting;
    if (identity !== undefined) saveExistingIdentity(run.folder, identity);
    if (isKept) await store.write(api, intended);
    const kept: Kept[] = [];
    const isDone = await runSchedule(schedule, (some) => performer.runSteps(run, some), kept);
    // Before the waiting, which is when people press Ctrl-C.
    const finished = new Set(listSteps(schedule).flatMap((step) => (performer.hasSucceeded(step) ? step.id : [])));
    const record = async (): Promise<Finding[]> => {
      if (isKept && (!isDone || finished.size > 0 || hasIntentions(intended)))
        await store.write(api, await settle(api, review.survey, intended, finished));
      return [];
    };
    const unrecorded = await record().catch(report);
    if (isDone && unrecorded.length === 0) await performer.runSteps(run, schedule.waits);
    return { findings: [...review.findings, ...nameKept(kept), ...unrecorded], steps: listSteps(schedule) };
  }
}

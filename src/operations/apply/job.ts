import type { Installer, InstallPreview } from '../../engine/inventory/installer.ts';
import { usesApi } from '../../engine/inventory/installer.ts';
import { isRemovalEmpty } from '../../engine/inventory/removal-plan.ts';
import { addFileRemovals } from '../../engine/removal/unwanted-files.ts';
import { getStepKey } from '../../engine/state/step-state.ts';
import { expectReadsBeforeLock } from '../../engine/steps/expected-reads.ts';
import type { FilePreview } from '../../engine/steps/previews.ts';
import { buildFilePreviews } from '../../engine/steps/previews.ts';
import type { Finding } from '../../model/finding.ts';
import { hasErrors, sortBySeverity } from '../../model/finding.ts';
import type { Stage, Step } from '../../model/step.ts';
import type { Schedule } from '../../plan/stages/apply-stages.ts';
import { scheduleSteps } from '../../plan/stages/apply-stages.ts';
import { flattenStages } from '../../plan/stages/stages.ts';
import type { RunEvent, Session, ToolDownloads } from '../context.ts';
import { createInstaller, createOwnershipPrompts, reviewObjects } from '../phases/review.ts';
import { SUDO_CHECK } from '../phases/root-access.ts';
import { describeDownloads, listMissingTools } from '../phases/tools.ts';
import type { InspectedCluster } from '../providers/provider.ts';

export interface ApplyOptions {
  file?: string;
  dryRun?: boolean;
  yes?: boolean;
  step?: boolean;
  prune?: boolean;
  claim?: string[];
  /** `false` for `--no-wait`. */
  wait?: boolean;
  /** The job that has just failed, if this is a retry. */
  retries?: ApplyJob;
}

/** Everything that one `apply` is going to do. */
export interface ApplyJob extends InspectedCluster, Schedule {
  options: ApplyOptions;
  /** The stages that delete a cluster that is being recreated. They run before `stages`. */
  removals: Stage[];
  /** The steps that use the API, which run after `stages`. */
  apiSteps: Step[];
  installer: Installer;
  /** A preview of `apiSteps`, as far as the cluster could be queried. The job's findings include its findings. */
  installPreview: InstallPreview;
  /** The steps of `stages` and of `installPreview`, as they are shown to the user. */
  shownSteps: Step[];
  downloads: ToolDownloads;
  /** For a dry run, the diffs of the files on the nodes. */
  previews?: FilePreview[];
  /** This is a retry that does nothing beyond what the user has already agreed to. */
  isAgreed?: boolean;
}

export type ApplyEvent =
  | RunEvent
  | { type: 'apply-planned'; job: ApplyJob }
  | { type: 'recreation-proposed'; name: string; reasons: readonly Finding[]; loses: string[] };

function isCoveredBy(job: ApplyJob, agreed: ApplyJob): boolean {
  const stepKeys = new Set(agreed.shownSteps.map(getStepKey));
  const isKnown = ({ severity, message }: Finding): boolean =>
    severity === 'info' || agreed.findings.some((other) => other.message === message);
  const { removal } = job.installPreview;
  return (
    job.changes.length === 0 &&
    (removal === undefined || isRemovalEmpty(removal)) &&
    job.findings.every(isKnown) &&
    job.shownSteps.every((step) => stepKeys.has(getStepKey(step)))
  );
}

/** Orders the steps, compares the folder with the cluster's objects, and emits the result for the user to read. */
export async function planJob(
  state: InspectedCluster,
  options: ApplyOptions,
  session: Session<ApplyEvent>,
): Promise<ApplyJob> {
  const {
    context,
    members,
    changes,
    plan: { cluster },
  } = state;
  const { dryRun, yes, wait, prune = false, claim: claims = [] } = options;
  const wanted = state.steps.filter(({ phase }) => wait !== false || (phase !== 'wait' && phase !== 'proof'));
  const installer = createInstaller(
    state,
    cluster,
    { prune, claims },
    yes || dryRun ? undefined : createOwnershipPrompts(session),
  );
  expectReadsBeforeLock(context, state.steps, SUDO_CHECK);
  const installPreview = await reviewObjects(state, installer, wanted, session, dryRun);
  // A real run compares these objects later, so the finding would only mislead.
  if (!dryRun) installPreview.findings = installPreview.findings.filter(({ id }) => id !== 'not-compared');
  const nodeSteps = addFileRemovals(
    context,
    cluster,
    wanted.filter((step) => !usesApi(step)),
    changes,
  );
  const schedule = scheduleSteps(cluster, nodeSteps, members);
  const shownSteps = [...flattenStages(schedule.stages), ...installPreview.steps];
  const { env } = session.workstation;
  const job: ApplyJob = {
    ...state,
    ...schedule,
    findings: sortBySeverity([...state.findings, ...installPreview.findings]),
    options,
    removals: [],
    apiSteps: wanted.filter(usesApi),
    installer,
    installPreview,
    shownSteps,
    downloads: describeDownloads(await listMissingTools(cluster, { folder: context.folder, env }), env),
    previews: dryRun ? await buildFilePreviews(context, shownSteps, changes) : undefined,
  };
  if (options.retries !== undefined && isCoveredBy(job, options.retries)) return { ...job, isAgreed: true };
  // After an error the steps are not listed, because they would only bury the error.
  if (dryRun || !hasErrors(job.findings)) session.emit({ type: 'apply-planned', job });
  return job;
}

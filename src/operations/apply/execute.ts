import { isDeepStrictEqual } from 'node:util';
import { checkLive } from '../../check/live.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { RunContext } from '../../engine/context.ts';
import { writeIfUnchanged } from '../../engine/folder/compare-folder.ts';
import type { InstallPreview } from '../../engine/inventory/installer.ts';
import type { Scheduler } from '../../engine/scheduler.ts';
import { buildClaim } from '../../engine/state/claim.ts';
import { claimNodes } from '../../engine/state/claim-nodes.ts';
import { saveJournal } from '../../engine/state/journal.ts';
import { fetchStateFiles, storeStateFiles } from '../../engine/state/state-files.ts';
import { recordMissingChecksums } from '../../engine/steps/edited-files.ts';
import { findMissingCredentials } from '../../engine/steps/secrets.ts';
import type { Finding } from '../../model/finding.ts';
import { hasErrors } from '../../model/finding.ts';
import { countHostStages, flattenStages } from '../../plan/stages/stages.ts';
import type { RunEvent, Session } from '../context.ts';
import { lockFolders } from '../folder/lock-folders.ts';
import { runUnderLock } from '../phases/lock.ts';
import { prepareRun } from '../phases/prepare-run.ts';
import type { StepsResult } from '../phases/schedule.ts';
import { runWithScheduler } from '../phases/schedule.ts';
import type { ApplyJob } from './job.ts';

export interface Execution extends StepsResult {
  /** The subset of `findings` that came up during the run. */
  newFindings: Finding[];
}

/** Gets credentials, root and tools, and runs the guards that need them. Nothing on the nodes has changed yet. */
export async function prepareJob(
  job: ApplyJob,
  session: Session,
): Promise<{ obstacles: Finding[]; toolFolders: string[] }> {
  const credentialErrors = await findMissingCredentials(job.context, job.shownSteps);
  if (credentialErrors.length > 0) return { obstacles: credentialErrors, toolFolders: [] };
  const { obstacles, toolFolders } = await prepareRun(job, job.shownSteps, session);
  if (obstacles.length > 0) return { obstacles, toolFolders };
  return { obstacles: (await job.provider.checkBeforeApply?.(job, job.downloads.tools.length > 0)) ?? [], toolFolders };
}

/** Runs everything before the steps that use the API. */
async function setUpNodes(context: RunContext, job: ApplyJob, scheduler: Scheduler): Promise<Finding[]> {
  const {
    provider,
    existing,
    members,
    stages,
    removals,
    plan: { cluster },
  } = job;
  // This is saved before the first step, so that after an interrupted run the folder still owns the partial cluster.
  saveJournal(context.folder, Object.assign(context.journal, { claim: buildClaim(cluster, existing) }));
  if (provider.hasOwnHosts) await claimNodes(context, cluster, members);
  await fetchStateFiles(context, cluster);
  const hostStages = stages.slice(0, countHostStages(stages));
  if (!(await scheduler.runStages(context, [...removals, ...hostStages]))) return [];
  // The identity of a cluster that was stopped could not be checked earlier.
  const identityErrors =
    DISTROS[cluster.distro].lifecycle.resume && (await provider.checkIdentity?.({ ...job, context }));
  if (identityErrors?.length) return identityErrors;
  // The port test runs only now that the firewalls are open, and only if a node still has to join.
  const hosts = new Map(
    members.length < context.nodes.size ? [...context.nodes].map(([node, { host }]) => [node, host]) : [],
  );
  const findings = hosts.size > 1 ? (await checkLive(cluster, hosts, { signal: context.signal })).findings : [];
  if (!hasErrors(findings))
    await scheduler
      .runStages(context, stages.slice(hostStages.length))
      .finally(() => storeStateFiles(context, cluster));
  return findings;
}

const includesFinding = (findings: readonly Finding[], finding: Finding): boolean =>
  findings.some((other) => isDeepStrictEqual(other, finding));

async function runJob(job: ApplyJob, session: Session<RunEvent>, scheduler: Scheduler): Promise<Execution> {
  const {
    options,
    installPreview,
    context: { folder },
  } = job;
  const { outcomes } = scheduler;
  const nodeSteps = flattenStages([...job.removals, ...job.stages]);
  let installed: Pick<InstallPreview, 'findings' | 'steps'> = installPreview;
  // With `--step`, nothing is read ahead, because the user may change a node between two prompts.
  const readAhead = options.step ? undefined : nodeSteps;
  const lockedRun = await runUnderLock({ ...job, readAhead }, 'apply', session, async (context) => {
    await recordMissingChecksums(context);
    const conflicts = await lockFolders([folder], session, () => writeIfUnchanged(folder, job));
    const findings = conflicts.length > 0 ? conflicts : await setUpNodes(context, job, scheduler);
    if (hasErrors([...findings, ...scheduler.findings]) || !nodeSteps.every((step) => outcomes.has(step)))
      return findings;
    installed = await job.installer.install(context, job.apiSteps, {
      runSteps: (stepContext, steps) => scheduler.runSteps(stepContext, steps),
      hasSucceeded: (step) => outcomes.get(step)?.state === 'done',
      showRemoval: (plan) => session.emit({ type: 'prune-planned', plan }),
    });
    return findings;
  });
  const newFindings = [
    ...scheduler.findings,
    ...lockedRun.findings,
    ...installed.findings.filter((finding) => !includesFinding(job.findings, finding)),
  ];
  // The findings of the second comparison with the cluster replace those of the first.
  const stillTrue = job.findings.filter(
    (finding) => !installPreview.findings.includes(finding) || includesFinding(installed.findings, finding),
  );
  return {
    folder,
    findings: [...newFindings, ...stillTrue],
    newFindings,
    steps: [...nodeSteps, ...installed.steps],
    outcomes,
    log: lockedRun.log,
  };
}

/** Under the lock: writes the folder, sets up the nodes, and installs into the cluster. */
export function executeJob(job: ApplyJob, session: Session<RunEvent>): Promise<Execution> {
  const { options, running, removals, shownSteps, context } = job;
  return runWithScheduler(
    session,
    {
      command: 'apply',
      folder: context.folder,
      planned: [...flattenStages(removals), ...shownSteps],
      confirmsEachStep: options.step,
      mayReboot: options.yes,
      running,
    },
    (scheduler) => runJob(job, session, scheduler),
  );
}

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
import { noteMissingChecksums } from '../../engine/steps/edited-files.ts';
import { missingCredentials } from '../../engine/steps/secrets.ts';
import type { Finding } from '../../model/finding.ts';
import { hasErrors } from '../../model/finding.ts';
import { countHostStages, flattenStages } from '../../plan/stages/stages.ts';
import type { RunEvent, Session } from '../context.ts';
import { lockFolders } from '../folder/lock-folders.ts';
import { runUnderLock } from '../phases/lock.ts';
import { prepareRun } from '../phases/prepare-run.ts';
import type { StepsResult } from '../phases/schedule.ts';
import { createScheduler } from '../phases/schedule.ts';
import type { ApplyJob } from './job.ts';

export interface Execution extends StepsResult {
  /** Those of the findings that came up during the run. */
  newFindings: Finding[];
}

/** Gets credentials, root and tools, and runs the guards that need them. Nothing on the nodes has changed yet. */
export async function prepareJob(
  job: ApplyJob,
  session: Session,
): Promise<{ obstacles: Finding[]; toolFolders: string[] }> {
  const unset = await missingCredentials(job.context, job.shownSteps);
  if (unset.length > 0) return { obstacles: unset, toolFolders: [] };
  const { obstacles, toolFolders } = await prepareRun(job, job.shownSteps, session);
  if (obstacles.length > 0) return { obstacles, toolFolders };
  return { obstacles: (await job.provider.checkBeforeApply?.(job, job.downloads.tools.length > 0)) ?? [], toolFolders };
}

/** Runs everything before the steps that use the API. */
async function setUpNodes(run: RunContext, job: ApplyJob, scheduler: Scheduler): Promise<Finding[]> {
  const {
    provider,
    existing,
    members,
    stages,
    removals,
    plan: { cluster },
  } = job;
  // Before the first step, so that a run that is cut off knows the half-made cluster as its own.
  saveJournal(run.folder, Object.assign(run.journal, { claim: buildClaim(cluster, existing) }));
  if (provider.hasOwnHosts) await claimNodes(run, cluster, members);
  await fetchStateFiles(run, cluster);
  const hostStages = stages.slice(0, countHostStages(stages));
  if (!(await scheduler.runStages(run, [...removals, ...hostStages]))) return [];
  // A stopped cluster could not be asked who it is.
  const strangers =
    DISTROS[cluster.distro].lifecycle.resume && (await provider.checkIdentity?.({ ...job, context: run }));
  if (strangers?.length) return strangers;
  // Only now, with the firewalls opened, and only while a node is yet to join.
  const hosts = new Map(members.length < run.sites.size ? [...run.sites].map(([node, { host }]) => [node, host]) : []);
  const findings = hosts.size > 1 ? (await checkLive(cluster, hosts, { signal: run.signal })).findings : [];
  if (!hasErrors(findings))
    await scheduler.runStages(run, stages.slice(hostStages.length)).finally(() => storeStateFiles(run, cluster));
  return findings;
}

const includes = (findings: readonly Finding[], finding: Finding): boolean =>
  findings.some((other) => isDeepStrictEqual(other, finding));

/** Under the lock: writes the folder, sets up the nodes, and installs into the cluster. */
export async function executeJob(job: ApplyJob, session: Session<RunEvent>): Promise<Execution> {
  const {
    options,
    running,
    outlook,
    context: { folder },
  } = job;
  const scheduler = createScheduler(session, { confirmsEachStep: options.step, mayReboot: options.yes, running });
  const { outcomes } = scheduler;
  const nodeSteps = flattenStages([...job.removals, ...job.stages]);
  let installed: Pick<InstallPreview, 'findings' | 'steps'> = outlook;
  // Between two questions, the user may change a node.
  const readAhead = options.step ? undefined : nodeSteps;
  const ended = await runUnderLock({ ...job, readAhead }, 'apply', session, async (run) => {
    await noteMissingChecksums(run);
    const changed = await lockFolders([folder], session, () => writeIfUnchanged(folder, job));
    const findings = changed.length > 0 ? changed : await setUpNodes(run, job, scheduler);
    if (hasErrors([...findings, ...scheduler.findings]) || !nodeSteps.every((step) => outcomes.has(step)))
      return findings;
    installed = await job.installer.install(run, job.apiSteps, {
      runSteps: (context, steps) => scheduler.runSteps(context, steps),
      hasSucceeded: (step) => outcomes.get(step)?.state === 'done',
      showRemoval: (plan) => session.emit({ type: 'prune-planned', plan }),
    });
    return findings;
  });
  const newFindings = [
    ...scheduler.findings,
    ...ended.findings,
    ...installed.findings.filter((one) => !includes(job.findings, one)),
  ];
  // The second review of the cluster replaces the first.
  const stillTrue = job.findings.filter((one) => !outlook.findings.includes(one) || includes(installed.findings, one));
  return {
    folder,
    findings: [...newFindings, ...stillTrue],
    newFindings,
    steps: [...nodeSteps, ...installed.steps],
    outcomes,
    log: ended.log,
  };
}

import { isDeepStrictEqual } from 'node:util';
import { checkLive } from '../check/live.ts';
import { DISTROS } from '../distros/distros.ts';
import type { RunContext } from '../engine/context.ts';
import { asUnreachable } from '../engine/errors.ts';
import { writeIfUnchanged } from '../engine/folder/compare-folder.ts';
import { type Installer, type Outlook, type Performer, usesApi } from '../engine/inventory/installer.ts';
import { locateFinding } from '../engine/inventory/objects.ts';
import { addFileRemovals } from '../engine/removal/unwanted-files.ts';
import { StageRunner } from '../engine/scheduler.ts';
import { claimNodes } from '../engine/state/claim-nodes.ts';
import { saveJournal } from '../engine/state/journal.ts';
import { fetchStateFiles, storeStateFiles } from '../engine/state/state-files.ts';
import { noteMissingChecksums } from '../engine/steps/edited-files.ts';
import { previewsOf } from '../engine/steps/previews.ts';
import { missingCredentials } from '../engine/steps/secrets.ts';
import { type Finding, gravestFirst, hasErrors } from '../model/finding.ts';
import type { Plan } from '../model/plan.ts';
import type { Stage, Step } from '../model/step.ts';
import { ingressUrl } from '../plan/render/describe.ts';
import { type Schedule, scheduleSteps } from '../plan/stages/apply-stages.ts';
import { countHostStages, stepsOf, withoutEmpty } from '../plan/stages/stages.ts';
import { BLANK, type Line, paragraphs } from '../ui/lines.ts';
import { print } from '../ui/print.ts';
import { diffOf, foldedSteps, intentLines, lossLines } from '../ui/reports/apply.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { removalLines } from '../ui/reports/removal.ts';
import { stepReport, UNCHANGED } from '../ui/reports/steps.ts';
import { formatUsage } from '../ui/reports/usage.ts';
import type { Report, Terminal } from '../ui/terminal.ts';
import { pluralize } from '../util/text.ts';
import { lockFolders } from './folder/lock-folders.ts';
import { buildClaim, checkContainers, checkFounder, checkIdentity, HALF_CREATED } from './guards/ownership.ts';
import { confirm, consentNeeded } from './phases/confirm.ts';
import { type Examined, examine } from './phases/inspect.ts';
import { underLock } from './phases/lock.ts';
import { getReady } from './phases/prepare-run.ts';
import { askInTerminal, lookAtCluster, makeInstaller } from './phases/review.ts';
import { listMissingTools, toolLines } from './phases/tools.ts';
import { createWorkstation, type Workstation } from './workstation.ts';

export interface ApplyFlags {
  file?: string;
  dryRun?: boolean;
  yes?: boolean;
  step?: boolean;
  prune?: boolean;
  claim?: string[];
  /** `false` for `--no-wait`. */
  wait?: boolean;
}

interface Job extends Examined, Schedule {
  result: Plan;
  /** Before `stages`, for a cluster that is made anew. */
  removals: Stage[];
  flags: ApplyFlags;
  /** The steps that use the API come after `stages`. */
  apiSteps: Step[];
  installer: Installer;
  /** How those will run, as far as the cluster could be asked. Its findings are among the job's. */
  outlook: Outlook;
}

function unchanged({ folder, findings, stages, outlook }: Job, more: readonly Finding[] = [], data?: object): Report {
  return stepReport(
    { folder, findings: [...more, ...findings], steps: [...stepsOf(stages), ...outlook.steps], data },
    UNCHANGED,
  );
}

/** A cluster of containers that cannot take a change is cheap to make anew. Only a person may choose that. */
async function withRecreation(job: Job, console: Terminal): Promise<Job> {
  const { cluster } = job.result;
  const distro = DISTROS[cluster.distro];
  const errors = job.findings.filter(({ severity }) => severity === 'error');
  const isOffered =
    distro.provider === 'containers' &&
    errors.length > 0 &&
    errors.every(({ id }) => id === 'unchangeable' || id === HALF_CREATED);
  if (!isOffered || distro.lifecycle.planRemoval === undefined || !console.canAsk || job.flags.yes) return job;
  const reasons = errors.map(({ message }): Line => ({ text: message, tone: 'warning' }));
  print(console.stream, [
    ...paragraphs(reasons, lossLines(cluster.name, distro.lifecycle.planRemoval(cluster))),
    BLANK,
  ]);
  if (!(await confirm(console, `Delete ${cluster.name} and create it anew?`, false))) return job;
  const findings = job.findings.filter((finding) => !errors.includes(finding));
  const installer = makeInstaller(job, { ...cluster, installed: false }, { prune: false, claims: [] });
  return {
    ...job,
    findings,
    installer,
    removals: [[distro.lifecycle.planRemoval(cluster).steps]],
    flags: { ...job.flags, yes: true },
  };
}

/** Everything before the steps that use the API. */
async function work(
  run: RunContext,
  { result: { cluster }, existing, members, steps, stages, removals }: Job,
  runner: StageRunner,
): Promise<Finding[]> {
  // Before the first step, so that a run that is cut off knows the half-made cluster as its own.
  saveJournal(run.folder, Object.assign(run.journal, { claim: buildClaim(cluster, existing) }));
  if (DISTROS[cluster.distro].provider === 'machines') await claimNodes(run, cluster, members);
  await fetchStateFiles(run, cluster);
  const preparing = stages.slice(0, countHostStages(stages));
  if (!(await runner.runAll(run, [...removals, ...preparing]))) return [];
  // A stopped cluster could not be asked who it is.
  const strangers = DISTROS[cluster.distro].lifecycle.resume ? await checkIdentity(run, cluster, steps) : [];
  if (strangers.length > 0) return strangers;
  // Only now, with the firewalls opened, and only while a node is yet to join.
  const hosts = new Map(members.length < run.sites.size ? [...run.sites].map(([node, { host }]) => [node, host]) : []);
  const found = hosts.size > 1 ? (await checkLive(cluster, hosts, { signal: run.signal })).findings : [];
  if (!hasErrors(found))
    await runner.runAll(run, stages.slice(preparing.length)).finally(() => storeStateFiles(run, cluster));
  return found;
}

async function ship(
  job: Job,
  toolFolders: readonly string[],
  console: Terminal,
  { pollMs, env }: Workstation,
): Promise<Report> {
  const { result: plan, looking, flags, folder, running } = job;
  const runner = new StageRunner(console, { asksEach: flags.step, isConsented: flags.yes, running });
  const performer: Performer = {
    runSteps: (run, steps) => runner.runAll(run, withoutEmpty([[steps]])),
    hasSucceeded: (step) => runner.outcomes.get(step)?.state === 'done',
    showRemoval: (removal) => print(console.stream, [...removalLines(removal), BLANK]),
  };
  const early = stepsOf([...job.removals, ...job.stages]);
  let installed: Pick<Outlook, 'findings' | 'steps'> = job.outlook;
  const ended = await underLock(looking, plan, { command: 'apply', pollMs }, async (run) => {
    await noteMissingChecksums(run);
    const changed = await lockFolders([folder], console, () => writeIfUnchanged(folder, job));
    const found = changed.length > 0 ? changed : await work(run, job, runner);
    if (!hasErrors([...found, ...runner.findings]) && early.every((step) => runner.outcomes.has(step)))
      installed = await job.installer.install(run, job.apiSteps, performer);
    return found;
  });
  const steps = [...early, ...installed.steps];
  const isShown = (finding: Finding): boolean => job.findings.some((other) => isDeepStrictEqual(other, finding));
  const found = [...runner.findings, ...ended.findings, ...installed.findings.filter((one) => !isShown(one))];
  // The second look at the cluster has the last word.
  const standing = job.findings.filter(
    (one) => !job.outlook.findings.includes(one) || installed.findings.some((other) => isDeepStrictEqual(other, one)),
  );
  const account = { folder, findings: [...found, ...standing], steps, outcomes: runner.outcomes, log: ended.log };
  const warnings = findingLines(found.filter(({ severity }) => severity === 'warning'));
  if (hasErrors(found)) return stepReport(account, [BLANK, ...warnings]);
  const left = steps.filter((step) => !runner.outcomes.has(step)).length;
  const isWhole = flags.wait !== false && !job.findings.some(({ id }) => id === 'steps-left');
  const lines =
    left > 0
      ? [{ text: `Stopped with ${pluralize(left, 'step')} left. Apply again to go on.` }]
      : formatUsage(plan.cluster, looking, isWhole, { toolFolders, env });
  const data = { ingressUrl: ingressUrl(plan.cluster) };
  return stepReport({ ...account, data }, [BLANK, ...paragraphs(warnings, lines)]);
}

async function applyWith(flags: ApplyFlags, console: Terminal, machine: Workstation): Promise<Report> {
  const examined = await examine(flags, console, machine, flags.dryRun ? 'none' : flags.yes ? 'given' : 'ask');
  const { result, members, changes, looking } = examined;
  if (result.cluster === null) return stepReport(examined, UNCHANGED);
  const wanted = examined.steps.filter(({ phase }) => flags.wait !== false || (phase !== 'wait' && phase !== 'proof'));
  const choices = { prune: flags.prune === true, claims: flags.claim ?? [] };
  const questions = console.canAsk && !flags.yes && !flags.dryRun ? askInTerminal(console) : undefined;
  const installer = makeInstaller(examined, result.cluster, choices, questions);
  const outlook = await lookAtCluster(installer, examined, wanted, console, flags.dryRun);
  // A run compares them itself in a moment.
  if (!flags.dryRun) outlook.findings = outlook.findings.filter(({ id }) => id !== 'not-compared');
  const findings = gravestFirst([...examined.findings, ...outlook.findings]);
  const nodeSteps = wanted.filter((step) => !usesApi(step));
  const planned: Job = {
    ...examined,
    result,
    findings,
    flags,
    removals: [],
    ...scheduleSteps(result.cluster, addFileRemovals(looking, result.cluster, nodeSteps, changes), members),
    apiSteps: wanted.filter(usesApi),
    installer,
    outlook,
  };
  const steps = [...stepsOf(planned.stages), ...outlook.steps];

  const setting = { folder: examined.folder, env: machine.env };
  const missing = await listMissingTools(result.cluster, setting);
  const tools = toolLines(missing, setting);
  const previews = flags.dryRun ? await previewsOf(looking, steps, changes) : undefined;
  const updated = changes.filter(({ path }) => !path.startsWith('.kubeusher/')).map(({ path }) => path);
  // Steps that cannot run would only bury the reason.
  if (flags.dryRun || !hasErrors(findings))
    print(console.stream, intentLines({ plan: result, findings, members, steps, updated, tools, previews, outlook }));
  if (previews)
    return unchanged(planned, [], {
      diffs: previews.filter(({ unseen }) => !unseen).map((one) => ({ path: one.path, diff: diffOf(one) })),
      objectDiffs: outlook.previews
        .filter(({ unseen }) => !unseen)
        .map((one) => ({ ...locateFinding(one.ref), diff: diffOf(one) })),
    });
  if (!console.canAsk && (flags.step || !flags.yes)) {
    throw consentNeeded(
      'apply',
      flags.step ? 'Leave out --step, and give --yes.' : 'Give --yes to go ahead, or --dry-run only to look.',
    );
  }
  const job = await withRecreation(planned, console);
  if (hasErrors(job.findings)) return unchanged(job);
  const question = `Run ${pluralize(foldedSteps(steps).length, 'step')}${job.existing ? ` on ${job.existing.context}` : ''}?`;
  if (!job.flags.yes && !flags.step && !(await confirm(console, question, false))) return unchanged(job);
  const unset = await missingCredentials(looking, steps);
  if (unset.length > 0) return unchanged(job, unset);
  const { obstacles, toolFolders } = await getReady(job, result.cluster, steps, console, machine);
  // Without its tool, a cluster of containers could not be looked for.
  if (missing.length > 0 && obstacles.length === 0 && DISTROS[result.cluster.distro].provider === 'containers')
    obstacles.push(...(await checkContainers(looking, result.cluster, job.steps, changes)));
  if (obstacles.length === 0)
    obstacles.push(...(await checkFounder(looking, result.cluster, job.steps).catch(asUnreachable)));
  return obstacles.length > 0 ? unchanged(job, obstacles) : ship(job, toolFolders, console, machine);
}

export function apply(
  flags: ApplyFlags,
  console: Terminal,
  machine: Workstation = createWorkstation(),
): Promise<Report> {
  return applyWith(flags, console, machine).finally(() => machine.close());
}

import { DISTROS } from '../distros/distros.ts';
import type { RunContext } from '../engine/context.ts';
import { asRecorded, forgetCluster, teardownStages } from '../engine/removal/teardown.ts';
import { StageRunner } from '../engine/scheduler.ts';
import { fetchStateFiles } from '../engine/state/state-files.ts';
import type { Cluster } from '../model/cluster.ts';
import { type Finding, hasErrors } from '../model/finding.ts';
import { stepsOf } from '../plan/stages/stages.ts';
import { BLANK, type Line, paragraphs } from '../ui/lines.ts';
import { print } from '../ui/print.ts';
import { destroyLines } from '../ui/reports/apply.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { stepReport, UNCHANGED } from '../ui/reports/steps.ts';
import type { Report, Terminal } from '../ui/terminal.ts';
import { consentNeeded, isNamed } from './phases/confirm.ts';
import { type Examined, examine } from './phases/inspect.ts';
import { underLock } from './phases/lock.ts';
import { getReady } from './phases/prepare-run.ts';
import { uninstall } from './providers/existing.ts';
import { createWorkstation, type Workstation } from './workstation.ts';

export interface DestroyFlags {
  file?: string;
  yes?: boolean;
}

function refusal(message: string, fix: string): Finding[] {
  return [{ id: 'cannot-destroy', severity: 'error', message, fix }];
}

/** What would stop `apply` does not stop this, but the cluster must be this folder's. */
function obstaclesOf(
  { strangers, findings, looking: { sites, journal } }: Examined,
  { distro, installed }: Cluster,
): Finding[] {
  const gone = '\nIf that machine is gone for good, take its node out of the spec.';
  if (strangers.length > 0)
    return strangers.map((one) => (one.id === 'unreachable-host' ? { ...one, fix: one.fix + gone } : one));
  const recorded =
    [...sites.values()].find(({ record }) => record)?.record?.cluster.distro ?? journal.claim?.distro ?? distro;
  if (recorded !== distro)
    return refusal(`The cluster was set up with ${recorded}, and the spec says ${distro}.`, 'Set it back first.');
  return findings.filter(({ id }) => id === (installed ? 'node-dropped' : 'cluster-already-present'));
}

async function destroyWith(flags: DestroyFlags, console: Terminal, machine: Workstation): Promise<Report> {
  const examined = await examine(flags, console, machine);
  const { result: plan, looking, folder } = examined;
  if (plan.cluster === null) return stepReport(examined, UNCHANGED);
  if (DISTROS[plan.cluster.distro].provider === 'existing') return uninstall(examined, plan, flags, console, machine);
  const cluster = asRecorded(looking, plan.cluster);
  const obstacles = obstaclesOf(examined, cluster);
  const removal = DISTROS[cluster.distro].lifecycle.planRemoval?.(cluster);
  if (removal === undefined || obstacles.length > 0)
    return stepReport({ folder, findings: obstacles, steps: [] }, UNCHANGED);
  if (!cluster.installed)
    return stepReport({ folder, findings: [], steps: [] }, [
      { text: `This folder has set up no cluster ${cluster.name}, so there is nothing to destroy.` },
    ]);

  const stages = teardownStages(looking, cluster, removal);
  const account = { folder, findings: [], steps: stepsOf(stages) };
  print(console.stream, destroyLines(cluster.name, removal, account.steps));
  if (!flags.yes && !console.canAsk) throw consentNeeded('destroy', 'Give --yes to go ahead.');
  if (!flags.yes && !(await isNamed(`Type the cluster's name, ${cluster.name}, to destroy it:`, cluster.name, console)))
    return stepReport(account, [{ text: 'That is not its name.' }, ...UNCHANGED]);
  const stoppers = (await getReady(examined, cluster, account.steps, console, machine)).obstacles;
  if (stoppers.length > 0) return stepReport({ ...account, findings: stoppers }, UNCHANGED);

  const runner = new StageRunner(console);
  const work = async (run: RunContext): Promise<Finding[]> => {
    await fetchStateFiles(run, cluster);
    await run.ledgers.update(run.sites.keys(), (record) => Object.assign(record, { isLeaving: true }));
    if (await runner.runAll(run, stages)) await forgetCluster(run, cluster);
    return [...(removal.warnings ?? []), ...runner.findings];
  };
  const { findings, log } = await underLock(looking, plan, { command: 'destroy', pollMs: machine.pollMs }, work);
  const done: Line[] = hasErrors(findings)
    ? []
    : [{ text: `${cluster.name} is gone. The folder stays, and apply sets it up anew.`, tone: 'good' }];
  const warnings = findingLines(findings.filter(({ severity }) => severity === 'warning'));
  return stepReport({ ...account, findings, outcomes: runner.outcomes, log }, [BLANK, ...paragraphs(warnings, done)]);
}

export function destroy(
  flags: DestroyFlags,
  console: Terminal,
  machine: Workstation = createWorkstation(),
): Promise<Report> {
  return destroyWith(flags, console, machine).finally(() => machine.close());
}

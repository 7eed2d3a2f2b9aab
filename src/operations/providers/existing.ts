import { asUnreadable } from '../../engine/inventory/connect.ts';
import { usesApi } from '../../engine/inventory/installer.ts';
import { isNothing } from '../../engine/inventory/removal.ts';
import { listSteps } from '../../engine/inventory/schedule.ts';
import { Uninstaller } from '../../engine/inventory/uninstaller.ts';
import { StageRunner } from '../../engine/scheduler.ts';
import { Interrupted } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import { withoutEmpty } from '../../plan/stages/stages.ts';
import { BLANK, paragraphs } from '../../ui/lines.ts';
import { print } from '../../ui/print.ts';
import { findingLines } from '../../ui/reports/finding.ts';
import { removalLines } from '../../ui/reports/removal.ts';
import { stepReport, UNCHANGED } from '../../ui/reports/steps.ts';
import type { Report, Terminal } from '../../ui/terminal.ts';
import { consentNeeded, isNamed } from '../phases/confirm.ts';
import type { Examined } from '../phases/inspect.ts';
import { underLock } from '../phases/lock.ts';
import { askInTerminal } from '../phases/review.ts';
import type { Workstation } from '../workstation.ts';

/** `destroy` on an existing cluster. */
export async function uninstall(
  { looking, folder, existing, findings, steps }: Examined,
  plan: Plan,
  { yes }: { yes?: boolean },
  console: Terminal,
  { pollMs }: Workstation,
): Promise<Report> {
  const refuse = (reasons: readonly Finding[]): Report =>
    stepReport({ folder, findings: reasons, steps: [] }, UNCHANGED);
  const refuseWith = (message: string, fix: string): Report =>
    refuse([{ id: 'cannot-destroy', severity: 'error', message, fix }]);
  const recorded = looking.journal.claim?.distro ?? 'existing';
  if (recorded !== 'existing')
    return refuseWith(`The cluster was set up with ${recorded}, and the spec says existing.`, 'Set it back first.');
  const obstacles = findings.filter(({ id }) => id === 'other-cluster' || id === 'cluster-unreachable');
  if (obstacles.length > 0) return refuse(obstacles);
  if (existing === undefined)
    return refuseWith('kubectl is not installed, so the cluster cannot be asked.', 'Install it.');

  const { context } = existing;
  const uninstaller = new Uninstaller(plan.cluster, existing, steps.filter(usesApi));
  const shown = await uninstaller
    .look(looking, console.canAsk && !yes ? askInTerminal(console).claim : undefined)
    .catch(asUnreadable);
  if (console.signal.aborted) throw new Interrupted();
  if (Array.isArray(shown)) return refuse(shown);
  const account = { folder, findings: shown.findings, steps: listSteps(shown.schedule) };
  if (isNothing(shown.plan) && !shown.hasInventory) {
    const text = `This folder has installed nothing in ${context} that it could remove.`;
    return stepReport(account, paragraphs(findingLines(shown.findings), [{ text }]));
  }

  const rest = { text: `The cluster ${context} and all else in it stay.` };
  print(console.stream, [...paragraphs(removalLines(shown.plan), findingLines(shown.findings), [rest]), BLANK]);
  if (!yes && !console.canAsk) throw consentNeeded('destroy', 'Give --yes to go ahead.');
  const { name } = plan.cluster;
  if (!yes && !(await isNamed(`Type the name in the spec, ${name}, to remove these:`, name, console)))
    return stepReport(account, [{ text: 'That is not its name.' }, ...UNCHANGED]);

  const runner = new StageRunner(console);
  const { findings: found, log } = await underLock(looking, plan, { command: 'destroy', pollMs }, async (run) => {
    const done = await uninstaller.uninstall(run, shown.plan, (some) => runner.runAll(run, withoutEmpty([[some]])));
    account.steps = done.steps;
    return [...runner.findings, ...done.findings];
  });
  const isNew = ({ message, severity }: Finding): boolean =>
    severity === 'warning' && !shown.findings.some((other) => other.message === message);
  const text = `What this folder installed is gone from ${context}${found.length > 0 ? ', but for what is named above' : ''}. The folder stays.`;
  const lines = paragraphs(findingLines(found.filter(isNew)), hasErrors(found) ? [] : [{ text, tone: 'good' }]);
  return stepReport({ ...account, findings: found, outcomes: runner.outcomes, log }, [BLANK, ...lines]);
}

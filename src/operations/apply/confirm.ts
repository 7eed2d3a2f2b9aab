import { DISTROS } from '../../distros/distros.ts';
import { clearCachedReads } from '../../engine/read-ahead.ts';
import { hasErrors } from '../../model/finding.ts';
import { mergeStepsAcrossNodes } from '../../plan/stages/merge-steps.ts';
import { pluralize } from '../../util/text.ts';
import type { Prompter, Session } from '../context.ts';
import { HALF_CREATED } from '../guards/ownership.ts';
import { requirePrompter } from '../phases/confirm.ts';
import { createInstaller } from '../phases/review.ts';
import type { ApplyEvent, ApplyJob } from './job.ts';

/** Offers to recreate a disposable cluster that cannot be changed in place. `--yes` never accepts this offer. */
async function offerRecreation(
  job: ApplyJob,
  prompter: Prompter,
  { emit }: Session<ApplyEvent>,
): Promise<ApplyJob | undefined> {
  const { cluster } = job.plan;
  const errors = job.findings.filter(({ severity }) => severity === 'error');
  const wouldHelp = errors.every(({ id }) => id === 'unchangeable' || id === HALF_CREATED);
  const removal = DISTROS[cluster.distro].lifecycle.planRemoval?.(cluster);
  if (!job.provider.isDisposable || !wouldHelp || removal === undefined || job.options.yes) return undefined;
  emit({ type: 'recreation-proposed', name: cluster.name, reasons: errors, loses: removal.dataLost });
  if (!(await prompter.confirm(`Delete ${cluster.name} and recreate it?`, false))) return undefined;
  return {
    ...job,
    findings: job.findings.filter((finding) => !errors.includes(finding)),
    installer: createInstaller(job, { ...cluster, installed: false }),
    removals: [[removal.steps]],
    options: { ...job.options, yes: true },
  };
}

/** Returns the job that the user has agreed to, or `undefined` if it has errors or was declined. */
export async function confirmJob(job: ApplyJob, session: Session<ApplyEvent>): Promise<ApplyJob | undefined> {
  const { yes, step } = job.options;
  if (yes && !step) return hasErrors(job.findings) ? undefined : job;
  const fix = step ? 'Use --yes instead of --step.' : 'Pass --yes to continue, or --dry-run to preview the changes.';
  const prompter = requirePrompter(session, 'apply', fix);
  // A node may change while the user reads the plan.
  clearCachedReads(job.context.nodes);
  if (hasErrors(job.findings)) return offerRecreation(job, prompter, session);
  const question = `Run ${pluralize(mergeStepsAcrossNodes(job.shownSteps).length, 'step')}${job.existing ? ` on ${job.existing.context}` : ''}?`;
  return step || job.isAgreed || (await prompter.confirm(question, false)) ? job : undefined;
}

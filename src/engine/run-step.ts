import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Action, Step } from '../model/step.ts';
import { complaintOf, execute, record } from './commands.ts';
import { on, type RunContext, type StepContext } from './context.ts';
import { HostLost, StepError } from './errors.ts';
import { withoutSecrets } from './log.ts';
import { forgetReads } from './read-ahead.ts';
import { noteScriptWrites } from './state/checksums.ts';
import { keyOf } from './state/ledger.ts';
import { perform } from './steps/actions.ts';
import { forgetProof, hasChangedInputs, recordDone, stepDigest } from './steps/bookkeeping.ts';
import { checkAll } from './steps/conditions.ts';
import { failureFindings, gatherEvidence } from './steps/failure.ts';
import { noteUndo } from './steps/host-changes.ts';
import type { Verdict } from './steps/readiness.ts';
import { bootOf, REBOOT_FROM } from './steps/reboot.ts';

export interface Outcome {
  /** `awaits-reboot`: its actions are done, and it is run again after the reboot. */
  state: 'done' | 'skipped' | 'awaits-reboot' | 'failed';
  findings: Finding[];
}

/** In the ledger, in place of a digest. */
const BEGUN = 'begun';

const CLEAN_UP_LIMIT_MS = 60_000;
const HASTY_CLEAN_UP_MS = 3000;

interface Progress {
  hasActed: boolean;
  seen?: Verdict;
  /** What its actions have to tell the user when the run is over. */
  warnings: Finding[];
}

/** `undefined` if there is something to do; otherwise what to say about doing nothing. */
async function whyNothing(attempt: StepContext, step: Step): Promise<Finding[] | undefined> {
  const recorded = attempt.ledgers.of(step.node).steps[keyOf(step)];
  if ((step.conditions.length === 0 && step.inputs === undefined) || recorded === BEGUN) return undefined;
  if (!(await checkAll(attempt, step.conditions)).holds) return undefined;
  if (step.inputs === undefined || recorded === stepDigest(attempt, step)) return [];
  if (step.ifInputsChanged === undefined) return undefined;
  // With no record, a run was cut off between the actions and the ledger.
  if (!hasChangedInputs(attempt, step, recorded)) return [];
  const message = `${step.inputs.join(' or ')} has changed, and the running cluster cannot take a change.`;
  if (step.ifInputsChanged.severity === 'error') throw new StepError(message);
  return [{ id: 'change-not-applied', message, ...step.ifInputsChanged, ...(step.node && { host: step.node }) }];
}

async function watch(
  attempt: StepContext,
  step: Pick<Step, 'conditions' | 'result' | 'waitsForResult'>,
  progress: Progress,
): Promise<Verdict> {
  for (;;) {
    const verdict = await checkAll(attempt, step.result ?? step.conditions);
    attempt.signal.throwIfAborted();
    if (verdict.status !== '' && verdict.status !== progress.seen?.status)
      attempt.report(record(attempt, verdict.status));
    // A wait's last line stays on the screen, and must not be a complaint that has passed.
    else if (verdict.holds && verdict.status === '' && progress.seen?.status) attempt.report('ready');
    progress.seen = verdict;
    if (verdict.holds || !step.waitsForResult) return verdict;
    await sleep(attempt.pollMs, undefined, { signal: attempt.signal });
  }
}

/** Before the step is on record, so that a run that is cut off here does it next time. */
async function cleanUp(attempt: StepContext, { cleanUp: commands = [] }: Step): Promise<void> {
  for (const command of commands) {
    forgetReads(attempt.sites);
    const result = await execute({ ...attempt, report: () => {} }, command);
    if (result.exitCode !== 0) throw new StepError(complaintOf(command, result));
  }
}

async function performAll(
  attempt: StepContext,
  step: Step,
  actions: readonly Action[],
  progress: Progress,
): Promise<void> {
  for (const action of actions) await perform(attempt, step, action, (warning) => progress.warnings.push(warning));
}

async function noteAlsoCreated(attempt: StepContext, step: Step): Promise<void> {
  if (step.alsoCreates === undefined) return;
  const { id, title, isMissing, remove } = step.alsoCreates;
  if ((await checkAll(attempt, [isMissing])).holds)
    await noteUndo(attempt, { ...step, id, title }, { command: remove });
}

async function bringAbout(attempt: StepContext, step: Step, progress: Progress): Promise<Outcome> {
  const { ledgers } = attempt;
  const [ledger, key, digest] = [ledgers.of(step.node), keyOf(step), stepDigest(attempt, step)];
  const mark = (state: string): Promise<void> => {
    ledger.steps[key] = state;
    return ledgers.save(step.node);
  };
  const hasAskedForReboot = ledger.steps[key]?.startsWith(REBOOT_FROM) === true;
  if (hasAskedForReboot && ledger.steps[key] === REBOOT_FROM + (await bootOf(attempt)))
    return { state: 'awaits-reboot', findings: [] };
  const findings = hasAskedForReboot ? undefined : await whyNothing(attempt, step);
  attempt.signal.throwIfAborted();
  if (findings !== undefined) {
    if (ledger.steps[key] === undefined) await cleanUp(attempt, step);
    await recordDone(attempt, step, digest, false);
    return { state: 'skipped', findings };
  }
  forgetReads(attempt.sites);
  if (step.waitsFor !== undefined)
    await watch(attempt, { conditions: [step.waitsFor], waitsForResult: true }, progress);
  Object.assign(progress, { hasActed: true, seen: undefined });
  if (!hasAskedForReboot) {
    // The kubeconfig is no change to the cluster.
    if (step.actions.length > 0 && step.phase !== 'access') await forgetProof(attempt);
    // Its conditions hold before the reboot too, so they cannot tell a run that was cut off.
    if (step.reboot === 'always') await mark(BEGUN);
    await noteAlsoCreated(attempt, step);
    const actions = [...(step.prepare ?? []), ...step.actions];
    await noteScriptWrites(attempt, step, () => performAll(attempt, step, actions, progress));
  }
  const verdict = step.reboot === 'always' && !hasAskedForReboot ? undefined : await watch(attempt, step, progress);
  if (verdict?.holds) {
    await cleanUp(attempt, step);
    await recordDone(attempt, step, digest, true);
    return { state: 'done', findings: [] };
  }
  if (step.reboot !== undefined && !hasAskedForReboot) {
    await mark(REBOOT_FROM + (await bootOf(attempt)));
    return { state: 'awaits-reboot', findings: [] };
  }
  if (hasAskedForReboot) await mark('');
  throw new StepError(
    `${hasAskedForReboot ? 'even after the reboot' : 'its commands reported success, but'}: ${verdict?.status}`,
  );
}

async function explain(
  run: RunContext,
  attempt: StepContext,
  step: Step,
  { hasActed, seen }: Progress,
  error: unknown,
): Promise<Outcome> {
  const isLate = attempt.signal.aborted;
  const last = seen?.status ?? attempt.output.at(-1);
  const cause = isLate
    ? `it timed out after ${run.stepLimitMs / 1000} s${last ? `, at: ${last}` : '.'}`
    : withoutSecrets(getErrorMessage(error));
  attempt.log.write(`Failed: ${cause}`);
  const failed = (lines: readonly string[], ...advice: (string | undefined | false)[]): Outcome => ({
    state: 'failed',
    findings: failureFindings(
      run,
      step,
      cause,
      lines,
      advice.filter((line) => typeof line === 'string'),
    ),
  });
  if (error instanceof HostLost) return failed([], 'Check that the host is up.');
  if (!hasActed) return failed([], !isLate && step.ifInputsChanged?.fix);
  // Earlier states of a wait are history.
  if (seen !== undefined && step.waitsForResult) attempt.output = [seen.status];
  await gatherEvidence({ ...attempt, signal: run.signal }, step, seen?.suspects ?? []);
  return failed(attempt.output, step.advice, isLate && 'If it is only slow, raise timeouts.step in kubeusher.yaml.');
}

/** Brings about one step's state, and ends only when it has seen it. Throws only `Interrupted`. */
export async function runStep(run: RunContext, step: Step, report: (line: string) => void): Promise<Outcome> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), run.stepLimitMs);
  const log = {
    ...run.log,
    write: (line: string) => run.log.write(step.node === null ? line : `${step.node}: ${line}`),
  };
  const attempt: StepContext = {
    ...on(run, step.node),
    signal: AbortSignal.any([run.signal, limit.signal]),
    log,
    report,
    output: [],
    startedAt: Date.now(),
  };
  const progress: Progress = { hasActed: false, warnings: [] };
  log.write(`== ${new Date().toISOString()} ${step.title}`);
  const withWarnings = ({ state, findings }: Outcome): Outcome => ({
    state,
    findings: [...progress.warnings, ...findings],
  });
  try {
    return withWarnings(await bringAbout(attempt, step, progress));
  } catch (error) {
    const outcome = run.signal.aborted ? undefined : await explain(run, attempt, step, progress, error);
    const signal = AbortSignal.timeout(run.signal.aborted ? HASTY_CLEAN_UP_MS : CLEAN_UP_LIMIT_MS);
    if (progress.hasActed) await cleanUp({ ...attempt, signal }, step).catch(() => {});
    if (progress.hasActed)
      await performAll({ ...attempt, signal }, step, step.rollBack ?? [], progress).catch(() => {});
    if (outcome === undefined) throw new InterruptedError();
    return withWarnings(outcome);
  } finally {
    clearTimeout(timer);
  }
}

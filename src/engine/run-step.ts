import { getErrorMessage, InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Action, Step } from '../model/step.ts';
import { execute, findFailureCause } from './commands.ts';
import { type RunContext, type StepContext, type StepNews, toNodeContext } from './context.ts';
import { HostLostError, StepError } from './errors.ts';
import { hideOutputSecrets } from './log.ts';
import { clearCachedReads } from './read-ahead.ts';
import { recordScriptWrites } from './state/checksums.ts';
import { getStepKey } from './state/step-state.ts';
import { performAction } from './steps/actions.ts';
import { invalidateConnectivityTest, recordDone } from './steps/bookkeeping.ts';
import { checkConditions } from './steps/conditions.ts';
import { buildFailureFindings, gatherEvidence, type StepFailure } from './steps/failure.ts';
import { recordUndo } from './steps/host-changes.ts';
import { AWAITS_REBOOT_PREFIX, readBootId } from './steps/reboot.ts';
import { computeStepDigest, hasChangedInputs } from './steps/step-digest.ts';
import { verifyResult, type WaitProgress } from './steps/wait.ts';
import { diagnoseWait, isOnlySlow } from './steps/wait-diagnosis.ts';

export interface StepOutcome {
  /** `awaits-reboot` means that the step's actions are done, and that the step runs again after the reboot. */
  state: 'done' | 'skipped' | 'awaits-reboot' | 'failed';
  findings: Finding[];
}

/** Recorded in place of a digest for a step whose actions have started but not finished. */
const BEGUN = 'begun';

const CLEAN_UP_LIMIT_MS = 60_000;
const INTERRUPTED_CLEAN_UP_LIMIT_MS = 3000;

interface Progress extends WaitProgress {
  hasActed: boolean;
  /** The warnings of the step's actions, which are shown when the run is over. */
  warnings: Finding[];
}

/** Returns the findings to report if the step can be skipped, or `undefined` if it has to run. */
async function checkSkippable(context: StepContext, step: Step): Promise<Finding[] | undefined> {
  const recorded = context.stateStore.get(step.node).steps[getStepKey(step)];
  if ((step.conditions.length === 0 && step.inputs === undefined) || recorded === BEGUN) return undefined;
  if (!(await checkConditions(context, step.conditions)).isMet) return undefined;
  if (step.inputs === undefined || recorded === computeStepDigest(context, step)) return [];
  if (step.ifInputsChanged === undefined) return undefined;
  // If no digest is recorded, an earlier run was interrupted after the actions, before it could record them.
  if (!hasChangedInputs(context, step, recorded)) return [];
  const message = `${step.inputs.join(' or ')} has changed, but the change cannot be applied to the running cluster.`;
  if (step.ifInputsChanged.severity === 'error') throw new StepError(message);
  return [{ id: 'change-not-applied', message, ...step.ifInputsChanged, ...(step.node && { host: step.node }) }];
}

/** Runs before the step is recorded as done, so that if the run is interrupted here, the next one cleans up. */
async function cleanUp(context: StepContext, { cleanUp: commands = [] }: Step): Promise<void> {
  for (const command of commands) {
    clearCachedReads(context.nodes);
    const result = await execute({ ...context, report: () => {} }, command);
    if (result.exitCode !== 0) throw new StepError(findFailureCause(command, result));
  }
}

async function performAll(
  context: StepContext,
  step: Step,
  actions: readonly Action[],
  progress: Progress,
): Promise<void> {
  for (const action of actions)
    await performAction(context, step, action, (warning) => progress.warnings.push(warning));
}

async function recordSideEffect(context: StepContext, step: Step): Promise<void> {
  if (step.alsoCreates === undefined) return;
  const { id, title, isMissing, remove } = step.alsoCreates;
  if ((await checkConditions(context, [isMissing])).isMet)
    await recordUndo(context, { ...step, id, title }, { command: remove });
}

async function applyStep(context: StepContext, step: Step, progress: Progress): Promise<StepOutcome> {
  const { stateStore } = context;
  const [state, key, digest] = [stateStore.get(step.node), getStepKey(step), computeStepDigest(context, step)];
  const saveMarker = (marker: string): Promise<void> => {
    state.steps[key] = marker;
    return stateStore.save(step.node);
  };
  const hasAskedForReboot = state.steps[key]?.startsWith(AWAITS_REBOOT_PREFIX) === true;
  if (hasAskedForReboot && state.steps[key] === AWAITS_REBOOT_PREFIX + (await readBootId(context)))
    return { state: 'awaits-reboot', findings: [] };
  const findings = hasAskedForReboot ? undefined : await checkSkippable(context, step);
  context.signal.throwIfAborted();
  if (findings !== undefined) {
    if (state.steps[key] === undefined) await cleanUp(context, step);
    await recordDone(context, step, digest, false);
    return { state: 'skipped', findings };
  }
  clearCachedReads(context.nodes);
  if (step.waitsFor !== undefined)
    await verifyResult(context, { conditions: [step.waitsFor], waitsForResult: true }, progress);
  Object.assign(progress, { hasActed: true, lastResult: undefined });
  if (!hasAskedForReboot) {
    // Fetching the kubeconfig does not change the cluster, so the connectivity test stays valid.
    if (step.actions.length > 0 && step.phase !== 'access') await invalidateConnectivityTest(context);
    // The step's conditions are met before the reboot too, so they cannot reveal an interrupted run.
    if (step.reboot === 'always') await saveMarker(BEGUN);
    await recordSideEffect(context, step);
    const actions = [...(step.prepare ?? []), ...step.actions];
    await recordScriptWrites(context, step, () => performAll(context, step, actions, progress));
  }
  const result =
    step.reboot === 'always' && !hasAskedForReboot ? undefined : await verifyResult(context, step, progress);
  if (result?.isMet) {
    await cleanUp(context, step);
    await recordDone(context, step, digest, true);
    return { state: 'done', findings: [] };
  }
  if (step.reboot !== undefined && !hasAskedForReboot) {
    await saveMarker(AWAITS_REBOOT_PREFIX + (await readBootId(context)));
    return { state: 'awaits-reboot', findings: [] };
  }
  if (hasAskedForReboot) await saveMarker('');
  throw new StepError(
    `${hasAskedForReboot ? 'even after the reboot' : 'its commands reported success, but'}: ${result?.status}`,
  );
}

async function explainFailure(
  runContext: RunContext,
  context: StepContext,
  step: Step,
  { hasActed, lastResult }: Progress,
  error: unknown,
): Promise<StepOutcome> {
  const hasTimedOut = context.signal.aborted;
  const lastLine = lastResult?.status ?? context.output.at(-1);
  const cause = hasTimedOut
    ? `it timed out after ${runContext.stepLimitMs / 1000} s${lastLine ? `, at: ${lastLine}` : '.'}`
    : hideOutputSecrets(getErrorMessage(error));
  context.log.write(`Failed: ${cause}`);
  const buildFailure = (details: Omit<StepFailure, 'step' | 'cause'>): StepOutcome => ({
    state: 'failed',
    findings: buildFailureFindings(runContext, { step, cause, ...details }),
  });
  if (error instanceof HostLostError) return buildFailure({ advice: ['Check that the host is up.'] });
  const untimed = { ...context, signal: runContext.signal };
  const diagnosis = hasTimedOut ? await diagnoseWait(untimed, lastResult) : undefined;
  if (!hasActed) return buildFailure({ diagnosis, advice: [!hasTimedOut && step.ifInputsChanged?.fix] });
  // Only the last status of a wait matters, because the earlier ones are out of date.
  if (lastResult !== undefined && step.waitsForResult) context.output = [lastResult.status];
  const { output } = context;
  await gatherEvidence({ ...untimed, output }, step, lastResult?.unready?.map(({ name }) => name) ?? []);
  const mayNeedTime = hasTimedOut && isOnlySlow(diagnosis?.findings ?? []);
  return buildFailure({ diagnosis, lines: output, advice: [step.advice], mayNeedTime });
}

/** Runs one step, and verifies that it has reached its desired state. Throws only `InterruptedError`. */
export async function runStep(
  runContext: RunContext,
  step: Step,
  emit: (news: StepNews) => void,
): Promise<StepOutcome> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), runContext.stepLimitMs);
  const log = {
    ...runContext.log,
    write: (line: string) => runContext.log.write(step.node === null ? line : `${step.node}: ${line}`),
  };
  const context: StepContext = {
    ...toNodeContext(runContext, step.node),
    signal: AbortSignal.any([runContext.signal, timeout.signal]),
    log,
    report: (line) => emit({ type: 'step-output', line }),
    emit,
    output: [],
    startedAt: Date.now(),
  };
  const progress: Progress = { hasActed: false, warnings: [] };
  log.write(`== ${new Date().toISOString()} ${step.title}`);
  const withWarnings = ({ state, findings }: StepOutcome): StepOutcome => ({
    state,
    findings: [...progress.warnings, ...findings],
  });
  try {
    return withWarnings(await applyStep(context, step, progress));
  } catch (error) {
    const outcome = runContext.signal.aborted
      ? undefined
      : await explainFailure(runContext, context, step, progress, error);
    const signal = AbortSignal.timeout(runContext.signal.aborted ? INTERRUPTED_CLEAN_UP_LIMIT_MS : CLEAN_UP_LIMIT_MS);
    if (progress.hasActed) await cleanUp({ ...context, signal }, step).catch(() => {});
    if (progress.hasActed)
      await performAll({ ...context, signal }, step, step.rollBack ?? [], progress).catch(() => {});
    if (outcome === undefined) throw new InterruptedError();
    return withWarnings(outcome);
  } finally {
    clearTimeout(timer);
  }
}

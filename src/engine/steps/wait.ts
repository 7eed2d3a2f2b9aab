import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../../model/step.ts';
import { recordOutput } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { checkConditions } from './conditions.ts';
import type { ConditionResult } from './readiness.ts';
import { diagnoseWait } from './wait-diagnosis.ts';

/** What a wait last saw. It outlives the wait, so that a timeout can be explained. */
export interface WaitProgress {
  lastResult?: ConditionResult;
}

/** A wait has stalled when its status has stayed the same for this long. */
const STALL_MS = 10_000;
/** A diagnosis lists the cluster's pods and events, so it is repeated less often than the check. */
const DIAGNOSIS_INTERVAL_MS = 30_000;

/** Checks a step's result. If the result takes time to appear, it waits for it, and says why it is waiting. */
export async function verifyResult(
  context: StepContext,
  step: Pick<Step, 'conditions' | 'result' | 'waitsForResult'>,
  progress: WaitProgress,
): Promise<ConditionResult> {
  let nextDiagnosisAt = Number.POSITIVE_INFINITY;
  for (;;) {
    const result = await checkConditions(context, step.result ?? step.conditions);
    context.signal.throwIfAborted();
    if (result.status !== (progress.lastResult?.status ?? '')) {
      const isWaiting = !result.isMet && step.waitsForResult;
      // The last line of a wait stays on the screen, so it must not show a problem that has been resolved.
      const line = result.status === '' ? 'ready' : recordOutput(context, result.status);
      context.emit(isWaiting ? { type: 'step-waiting', status: line } : { type: 'step-output', line });
      nextDiagnosisAt = Date.now() + STALL_MS;
    }
    progress.lastResult = result;
    if (result.isMet || !step.waitsForResult) return result;
    if (Date.now() >= nextDiagnosisAt) {
      const diagnosis = await diagnoseWait(context, result);
      if (diagnosis !== undefined) context.emit({ type: 'step-stalled', findings: diagnosis.findings });
      nextDiagnosisAt = Date.now() + DIAGNOSIS_INTERVAL_MS;
    }
    await sleep(context.pollMs, undefined, { signal: context.signal });
  }
}

import { PHASES, type Step } from '../../model/step.ts';
import type { RunContext } from '../context.ts';
import { getStepKey, type StepState } from '../state/step-state.ts';

function clearPhases(state: StepState, phases: readonly string[]): void {
  for (const key of Object.keys(state.steps))
    if (phases.some((phase) => key.startsWith(`${phase} `))) delete state.steps[key];
}

/** Makes the connectivity test run again, as it must after any change to the cluster. */
export function invalidateConnectivityTest({ stateStore }: RunContext): Promise<void> {
  clearPhases(stateStore.get(null), ['proof']);
  return stateStore.save(null);
}

export async function recordDone(
  { stateStore, nodes }: RunContext,
  step: Step,
  digest: string,
  hasActed: boolean,
): Promise<void> {
  const state = stateStore.get(step.node);
  // A cluster that has just been started may be a new one, in which none of the later steps have run.
  if (hasActed && step.phase === 'start') clearPhases(state, PHASES.slice(PHASES.indexOf('start') + 1));
  if (step.inputs === undefined) delete state.steps[getStepKey(step)];
  else state.steps[getStepKey(step)] = digest;
  const { marksNodes } = step;
  await stateStore.update(marksNodes === undefined ? [] : (marksNodes.nodes ?? nodes.keys()), (record) => {
    if (marksNodes?.as === 'started') record.hasStarted = true;
    if (marksNodes?.as === 'rebooting') record.isRebooting = true;
    if (marksNodes?.as === 'rebooted') record.isRebooting = undefined;
    if (marksNodes?.as === 'upgrading')
      Object.assign(record, { movingTo: marksNodes.release, snapshotFor: marksNodes.release });
    if (marksNodes?.as === 'upgraded')
      Object.assign(record, { release: marksNodes.release, movingTo: undefined, wasCordoned: undefined });
  });
  await stateStore.save(step.node);
}

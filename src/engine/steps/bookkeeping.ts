import { PHASES, type Step } from '../../model/step.ts';
import { type ClusterContext, folderText, type RunContext } from '../context.ts';
import { digestOf } from '../state/digest.ts';
import { keyOf, type Ledger } from '../state/ledger.ts';
import { fillReferences } from './fill-references.ts';

type Reading = Pick<ClusterContext, 'folder'> & {
  /** Files that are about to be written, by path. */
  pending?: ReadonlyMap<string, string>;
};

/** Comments are left out, and secrets are filled in: rewording a comment or moving a secret must not restart a service. */
export function stepDigest(run: Reading, { actions, inputs = [], extraInput }: Step): string {
  const texts = inputs.map((file) =>
    fillReferences(run.folder, file, run.pending?.get(file) ?? folderText(run, file)).replace(/^[ \t]*#( .*)?\n/gm, ''),
  );
  return digestOf(JSON.stringify([actions, texts, extraInput]));
}

export function hasChangedInputs(run: Reading, step: Step, recorded: string | undefined): boolean {
  const forms = [step.actions, step.earlierActions ?? step.actions];
  return recorded !== undefined && forms.every((actions) => recorded !== stepDigest(run, { ...step, actions }));
}

function forget(ledger: Ledger, phases: readonly string[]): void {
  for (const key of Object.keys(ledger.steps))
    if (phases.some((phase) => key.startsWith(`${phase} `))) delete ledger.steps[key];
}

/** Whatever is changed, the cluster is proved anew. */
export function forgetProof({ ledgers }: RunContext): Promise<void> {
  forget(ledgers.of(null), ['proof']);
  return ledgers.save(null);
}

export async function recordDone(
  { ledgers, sites }: RunContext,
  step: Step,
  digest: string,
  hasActed: boolean,
): Promise<void> {
  const ledger = ledgers.of(step.node);
  // A cluster that has just been started may be a new one, which has seen none of the later steps.
  if (hasActed && step.phase === 'start') forget(ledger, PHASES.slice(PHASES.indexOf('start') + 1));
  if (step.inputs === undefined) delete ledger.steps[keyOf(step)];
  else ledger.steps[keyOf(step)] = digest;
  const { marksNodes } = step;
  await ledgers.update(marksNodes === undefined ? [] : (marksNodes.nodes ?? sites.keys()), (record) => {
    if (marksNodes?.as === 'started') record.hasStarted = true;
    if (marksNodes?.as === 'rebooting') record.isRebooting = true;
    if (marksNodes?.as === 'rebooted') record.isRebooting = undefined;
    if (marksNodes?.as === 'upgrading')
      Object.assign(record, { movingTo: marksNodes.release, snapshotFor: marksNodes.release });
    if (marksNodes?.as === 'upgraded')
      Object.assign(record, { release: marksNodes.release, movingTo: undefined, wasCordoned: undefined });
  });
  await ledgers.save(step.node);
}

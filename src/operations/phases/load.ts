import type { Journal } from '../../engine/state/journal.ts';
import { readJournal } from '../../engine/state/journal.ts';
import type { Spec } from '../../model/spec.ts';
import type { PlanInput } from '../../plan/input.ts';
import type { Inputs } from '../folder/inputs.ts';
import { requireSpec } from '../folder/inputs.ts';
import { buildPlanInput, getFolder } from '../folder/prepare.ts';

/** A cluster's folder as it is on disk. */
export interface LoadedFolder {
  folder: string;
  inputs: Inputs;
  spec: Spec;
  journal: Journal;
  /** What `plan()` would get without any live facts. */
  input: PlanInput;
}

/**
 * Reads the spec and the folder's records. This comes before any login, so that an error in them is reported at once.
 */
export function loadFolder(inputs: Inputs): LoadedFolder {
  const spec = requireSpec(inputs, 'Pass a spec with -f, or create one with the wizard or with kubeusher generate.');
  const folder = getFolder(inputs, spec);
  const journal = readJournal(folder);
  return { folder, inputs, spec, journal, input: buildPlanInput(inputs, spec, undefined, 'apply').input };
}

import type { Facts } from '../../model/facts.ts';
import type { Spec } from '../../model/spec.ts';
import type { Inputs, SpecFlags } from '../../operations/folder/inputs.ts';
import type { KubeContexts } from '../../questions/kube-contexts.ts';
import type { Prober } from '../../questions/prober.ts';
import type { Answers } from '../../questions/question.ts';
import type { MenuEntry } from './menu-entry.ts';
import type { AnswerStore } from './saved-answers.ts';

/** What the wizard uses of the world around it. */
export interface WizardEnvironment {
  workstation: Facts;
  /** The folder in which it looks for something to work on. */
  root: string;
  prober: Prober;
  kubeContexts: KubeContexts;
  menuEntries: readonly MenuEntry[];
  store: AnswerStore;
  signal: AbortSignal;
}

/** The user has finished the questions. `ending` is the choice in the last menu. */
export interface AnsweredOutcome {
  flags: SpecFlags;
  inputs: Inputs;
  spec: Spec;
  answers: Answers;
  ending: string;
}

/** What is to be done once the screens are closed: write a folder, run another command, or nothing. */
export type Outcome = AnsweredOutcome | { args: readonly string[] } | 'quit';

export const addProbedFacts = (inputs: Inputs, prober: Prober): Inputs => ({ ...inputs, probed: prober.getFacts() });

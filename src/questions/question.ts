import type { Facts } from '../model/facts.ts';
import type { Spec } from '../model/spec.ts';
import type { PlanInput } from '../plan/input.ts';
import type { NodesPrompt } from './nodes-view.ts';
import type { Prober } from './prober.ts';
import type { Menu, TextPrompt } from './prompts.ts';

export type Prompt = Menu | TextPrompt | NodesPrompt;

/** What the wizard knows before it asks anything. */
export interface WizardContext {
  workstation: Facts;
  /** The settings from a saved spec and from the flags. */
  initialSpec: Partial<Spec>;
  /** The file of the saved spec, if there is one. */
  savedIn?: string;
  /** How many workers the flags ask for. */
  workers?: number;
  prober: Prober;
  /** Combines a spec with the facts of the workstation and the probed hosts, and with what its folder has stored. */
  buildPlanInput(spec: Spec): PlanInput;
}

export type Answers = Readonly<Record<string, string>>;

/** The wizard's state at one question. `spec` is the initial spec with the answers so far applied. */
export interface QuestionContext {
  wizard: WizardContext;
  answers: Answers;
  /** The ids of the questions that were asked before this one. */
  asked: readonly string[];
  spec: Partial<Spec>;
}

export interface Question {
  id: string;
  applies(context: QuestionContext): boolean;
  prompt(context: QuestionContext): Prompt;
  answer(context: QuestionContext, value: string): Partial<Spec>;
}

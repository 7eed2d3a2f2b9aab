import type { Facts } from '../model/facts.ts';
import type { Spec } from '../model/spec.ts';
import type { PlanInput } from '../plan/input.ts';
import type { NodesPrompt } from './nodes-view.ts';
import type { Prober } from './prober.ts';
import type { Menu, TextPrompt } from './prompts.ts';

export type Prompt = Menu | TextPrompt | NodesPrompt;

/** What the wizard knows before it asks anything. */
export interface Situation {
  machine: Facts;
  /** From a saved spec and the flags. */
  given: Partial<Spec>;
  /** The file that `given` was saved in. */
  savedIn?: string;
  /** How many workers the flags ask for. */
  workers?: number;
  prober: Prober;
  /** The spec with the facts of this machine and of those probed, and whatever its folder has stored. */
  inputOf(spec: Spec): PlanInput;
}

export type Answers = Readonly<Record<string, string>>;

/** The wizard at one question: `spec` holds what was given, with the answers so far. */
export interface Moment {
  situation: Situation;
  answers: Answers;
  /** The ids of the questions that led here. */
  asked: readonly string[];
  spec: Partial<Spec>;
}

export interface Question {
  id: string;
  applies(moment: Moment): boolean;
  prompt(moment: Moment): Prompt;
  answer(moment: Moment, value: string): Partial<Spec>;
}

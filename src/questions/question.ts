import type { Facts } from '../model/facts.ts';
import type { Spec } from '../model/spec.ts';
import type { PlanInput } from '../plan/input.ts';
import type { Field } from '../spec/fields.ts';
import type { NodesPrompt } from './nodes-view.ts';
import type { Prober } from './prober.ts';

export interface Choice {
  value: string;
  label: string;
  /** When to pick it. */
  hint: string;
  isRecommended?: boolean;
  isEndOfLife?: boolean;
  /** Why it cannot work. It is then shown, and cannot be picked. */
  unavailable?: string;
  /** What a person must mend before it can be applied. */
  caveats?: string[];
}

export interface Menu {
  kind: 'menu';
  title: string;
  /** What to know before choosing. */
  about?: string[];
  choices: Choice[];
  initial: string;
}

export interface TextPrompt {
  kind: 'text';
  title: string;
  hint: string;
  initial: string;
  check: Field;
}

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

/** Starts on `current`, else on the first of `preferred` that can work, which is also the one to recommend. */
export function menu(title: string, choices: Choice[], preferred: readonly string[], current?: string): Menu {
  const open = choices.filter(({ unavailable }) => unavailable === undefined).map(({ value }) => value);
  const recommended = preferred.find((value) => open.includes(value)) ?? open[0];
  // What holds whatever is chosen is no help in choosing; the review says it.
  const isGeneral = (caveat: string): boolean =>
    choices.every(({ unavailable, caveats }) => unavailable || caveats?.includes(caveat));
  return {
    kind: 'menu',
    title,
    choices: choices.map((choice) => ({
      ...choice,
      isRecommended: choice.value === recommended,
      caveats: choice.caveats?.filter((caveat) => !isGeneral(caveat)),
    })),
    initial: current !== undefined && open.includes(current) ? current : (recommended ?? ''),
  };
}

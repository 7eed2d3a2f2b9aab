import type { FieldParser } from '../spec/fields.ts';

export interface Choice {
  value: string;
  label: string;
  /** A short note on when to pick this choice. */
  hint: string;
  isRecommended?: boolean;
  isEndOfLife?: boolean;
  /** Why the choice cannot work. Such a choice is shown, but cannot be picked. */
  unavailable?: string;
  /** What the user must fix before this choice can be applied. */
  caveats?: string[];
}

export interface Menu {
  kind: 'menu';
  title: string;
  /** Lines of explanation, shown above the choices. */
  about?: string[];
  /** A few sentences on the question and its choices, for someone who is new to Kubernetes. */
  help: string;
  choices: Choice[];
  initial: string;
  /** Any number of choices can be picked. `initial` and the answer then list their values, with commas between them. */
  isMultiple?: boolean;
}

export const splitAnswer = (answer: string): string[] => answer.split(/\s*,\s*/).filter((item) => item !== '');

export interface TextPrompt {
  kind: 'text';
  title: string;
  hint: string;
  initial: string;
  check: FieldParser;
}

/** Work that takes a while, such as a request to a server. `text` is shown meanwhile. */
export interface Pending<Result> {
  text: string;
  run(): Promise<Result>;
}

/** A question that takes several prompts. Each answer leads to the next prompt, until one gives the value. */
export interface DialogPrompt {
  kind: 'dialog';
  prompt: Menu;
  answer(value: string): string | DialogPrompt | Pending<DialogPrompt>;
}

/** Whether an earlier answer could still be given to this prompt. */
export function isAcceptable(prompt: Menu | TextPrompt, answer: string): boolean {
  if (prompt.kind === 'text') return 'value' in prompt.check(answer);
  const values = prompt.isMultiple ? splitAnswer(answer) : [answer];
  return values.every((item) => prompt.choices.some(({ value, unavailable }) => value === item && !unavailable));
}

/**
 * Recommends the first available choice in `preferred`. The cursor starts on `current` if that is available, or else on
 * the recommendation.
 */
export function buildMenu(
  text: Pick<Menu, 'title' | 'about' | 'help'>,
  choices: Choice[],
  preferred: readonly string[],
  current?: string,
): Menu {
  const available = choices.filter(({ unavailable }) => unavailable === undefined).map(({ value }) => value);
  const recommended = preferred.find((value) => available.includes(value)) ?? available[0];
  // A caveat that applies to every choice does not help with choosing, so it is left to the review screen.
  const isCommon = (caveat: string): boolean =>
    choices.every(({ unavailable, caveats }) => unavailable || caveats?.includes(caveat));
  return {
    kind: 'menu',
    ...text,
    choices: choices.map((choice) => ({
      ...choice,
      isRecommended: choice.value === recommended,
      caveats: choice.caveats?.filter((caveat) => !isCommon(caveat)),
    })),
    initial: current !== undefined && available.includes(current) ? current : (recommended ?? ''),
  };
}

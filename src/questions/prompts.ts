import type { Field } from '../spec/fields.ts';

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

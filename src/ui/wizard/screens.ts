import type { NodesPrompt } from '../../questions/nodes-view.ts';
import type { Choice, Menu, Pending, TextPrompt } from '../../questions/prompts.ts';
import type { ReviewRow } from '../../questions/review-rows.ts';
import { type Line, type Page, paragraphs } from '../lines.ts';

export const BACK: unique symbol = Symbol('back');
export type Back = typeof BACK;

/** Where the user is in the wizard. */
export interface Place {
  /** Such as "Question 4 of 9". The first screen has none. */
  heading?: string;
  /** The answers so far. */
  trail?: readonly (readonly [label: string, answer: string])[];
  /** What the first screen says about this machine. */
  intro?: readonly Line[];
  /** What Esc does, if anything. */
  back?: 'back' | 'cancel';
}

/** What the user reads before anything is written. */
export interface Review {
  /** The answers that can be changed. They come before the lines of the first page. */
  rows: readonly ReviewRow[];
  /** Counts the problems that the first page lists. */
  warning?: string;
  pages: Page[];
  ending: Menu;
}

/** How the wizard asks. The full-screen and the plain wizard differ in nothing else. */
export interface Screens {
  ask(prompt: Menu | TextPrompt, place: Place): Promise<string | Back>;
  /** `onDraft` gets each unfinished value, so that none is lost. */
  askNodes(prompt: NodesPrompt, place: Place, onDraft: (value: string) => void): Promise<string | Back>;
  /** Returns the row to change, or the choice in the review's `ending`. */
  review(review: Review): Promise<ReviewRow | string | Back>;
  wait<Result>(pending: Pending<Result>): Promise<Result>;
}

/** Returns the text to show after a choice's label. */
export function describeChoice({ hint, unavailable, isEndOfLife }: Choice): string {
  return unavailable ?? `${isEndOfLife ? 'End of life. ' : ''}${hint}`;
}

/** Formats what `?` shows: the question, its explanation, and all that is known about each choice. */
export function formatHelp({
  title,
  help,
  choices = [],
}: Pick<Menu, 'title' | 'help'> & { choices?: readonly Choice[] }): Line[] {
  const choiceLines = choices.flatMap((choice): Line[] => [
    { text: `${choice.label}${choice.isRecommended ? ' (recommended)' : ''}`, tone: 'accent' },
    ...(choice.hint === '' ? [] : [{ text: `  ${describeChoice({ ...choice, unavailable: undefined })}` }]),
    ...(choice.unavailable === undefined
      ? []
      : [{ text: `  Not possible: ${choice.unavailable}`, tone: 'error' } as const]),
    ...(choice.caveats ?? []).map((caveat): Line => ({ text: `  ! ${caveat}`, tone: 'warning', hangingIndent: 4 })),
  ]);
  return paragraphs([{ text: title, tone: 'heading' }, { text: help }], choiceLines);
}

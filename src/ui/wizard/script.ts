import type { Spec } from '../../model/spec.ts';
import type { Ending } from '../../questions/ending.ts';
import type { NextTurn } from '../../questions/interview.ts';
import type { WizardProgress } from '../../questions/progress.ts';
import type { Choice, Menu } from '../../questions/prompts.ts';
import type { Answers } from '../../questions/question.ts';
import type { Line } from '../lines.ts';
import type { Page } from '../reports/plan.ts';

export interface Review {
  pages: Page[];
  ending: Menu;
}

/** What the wizard works from, whichever way it is drawn. */
export interface WizardScript {
  /** What was found on the machine, and what that means. */
  opening: Line[];
  turn(progress: WizardProgress): NextTurn;
  review(spec: Spec): Review;
}

export interface WizardResult {
  spec: Spec;
  answers: Answers;
  ending: Ending;
}

/** The words after a choice's label. */
export function noteOf({ hint, unavailable, isEndOfLife }: Choice): string {
  return unavailable ?? `${isEndOfLife ? 'End of life. ' : ''}${hint}`;
}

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

/** The wizard's content, which the full-screen and plain wizards share. */
export interface WizardScript {
  /** A summary of the workstation's facts, and what they mean for a cluster. */
  intro: Line[];
  getTurn(progress: WizardProgress): NextTurn;
  review(spec: Spec): Review;
}

export interface WizardResult {
  spec: Spec;
  answers: Answers;
  ending: Ending;
}

/** Returns the text to show after a choice's label. */
export function describeChoice({ hint, unavailable, isEndOfLife }: Choice): string {
  return unavailable ?? `${isEndOfLife ? 'End of life. ' : ''}${hint}`;
}

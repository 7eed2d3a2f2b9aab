import type { Answers } from './question.ts';

/** `answers` keeps every answer, including those beyond `depth` after the user has gone back. */
export interface WizardProgress {
  answers: Answers;
  /** How many questions are answered. */
  depth: number;
}

export const INITIAL_PROGRESS: WizardProgress = { answers: {}, depth: 0 };

export function recordAnswer({ answers, depth }: WizardProgress, id: string, value: string): WizardProgress {
  // Another preset brings its own name, so changing the first answer discards the others, except for the typed hosts.
  const { hosts } = answers;
  const kept = depth === 0 && answers[id] !== value ? { ...(hosts && { hosts }) } : answers;
  return { answers: { ...kept, [id]: value }, depth: depth + 1 };
}

/** Saves an unfinished answer, so that it is restored when its question is shown again. */
export function recordDraft(progress: WizardProgress, id: string, value: string): WizardProgress {
  return { ...progress, answers: { ...progress.answers, [id]: value } };
}

export function goBack(progress: WizardProgress): WizardProgress {
  return { ...progress, depth: Math.max(0, progress.depth - 1) };
}

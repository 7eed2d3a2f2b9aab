import type { Answers } from './question.ts';

/** `answers` keeps every answer, including those beyond `depth` after the user has gone back. */
export interface Progress {
  answers: Answers;
  /** How many questions are answered. */
  depth: number;
}

export const BEGINNING: Progress = { answers: {}, depth: 0 };

export function answered({ answers, depth }: Progress, id: string, value: string): Progress {
  // Another preset brings its own name, so changing the first answer discards the others, except for the typed hosts.
  const { hosts } = answers;
  const kept = depth === 0 && answers[id] !== value ? { ...(hosts && { hosts }) } : answers;
  return { answers: { ...kept, [id]: value }, depth: depth + 1 };
}

/** Saves an unfinished answer, so that it is restored when its question is shown again. */
export function drafted(progress: Progress, id: string, value: string): Progress {
  return { ...progress, answers: { ...progress.answers, [id]: value } };
}

export function back(progress: Progress): Progress {
  return { ...progress, depth: Math.max(0, progress.depth - 1) };
}

import type { Spec } from '../model/spec.ts';
import type { Answers } from './question.ts';

export interface WizardProgress {
  /** Every answer, including those that the user has gone back over. Those are offered again. */
  answers: Answers;
  /** The answers as the user saw them, for the trail. */
  shown: Answers;
  /** The ids of the questions that count as answered. */
  answered: readonly string[];
  /** The ids of the questions that were opened from the review. */
  opened: readonly string[];
  /** Set while an answer is being changed from the review. */
  change?: {
    ids: readonly string[];
    /** The questions that have been answered since. */
    settled: readonly string[];
    reviewed: Spec;
    /** The state to return to if the change is cancelled. */
    before: WizardProgress;
  };
}

export const INITIAL_PROGRESS: WizardProgress = { answers: {}, shown: {}, answered: [], opened: [] };

const addOnce = (ids: readonly string[], ...added: readonly string[]): string[] => [...new Set([...ids, ...added])];

export function recordAnswer(progress: WizardProgress, id: string, value: string, shown: string): WizardProgress {
  const { answers, answered, opened, change } = progress;
  // Another preset brings its own name, so changing the first answer discards the others, except for the typed hosts.
  if (answered.length === 0 && answers[id] !== value) {
    const { hosts } = answers;
    return { answers: { ...(hosts && { hosts }), [id]: value }, shown: { [id]: shown }, answered: [id], opened: [] };
  }
  return {
    answers: { ...answers, [id]: value },
    shown: { ...progress.shown, [id]: shown },
    answered: addOnce(answered, id),
    opened: change === undefined ? opened : addOnce(opened, id),
    change: change && { ...change, settled: addOnce(change.settled, id) },
  };
}

/** Saves an unfinished answer, so that it is restored when its question is shown again. */
export function recordDraft(progress: WizardProgress, id: string, value: string): WizardProgress {
  return { ...progress, answers: { ...progress.answers, [id]: value } };
}

/** Returns to the last of the questions that were `asked`, or cancels a change and returns to the review. */
export function goBack(progress: WizardProgress, asked: readonly string[]): WizardProgress {
  return progress.change?.before ?? { ...progress, answered: asked.slice(0, -1) };
}

/** Opens questions from the review. The other answers stand, unless the change outdates them. */
export function startChange(before: WizardProgress, ids: readonly string[], reviewed: Spec): WizardProgress {
  return {
    ...before,
    answered: before.answered.filter((id) => !ids.includes(id)),
    opened: addOnce(before.opened, ...ids),
    change: { ids, settled: [], reviewed, before },
  };
}

/** Forgets the questions that a change has made pointless, so that they are asked if they apply again. */
export function reachReview(progress: WizardProgress, asked: readonly string[]): WizardProgress {
  return {
    ...progress,
    answered: asked,
    opened: progress.opened.filter((id) => asked.includes(id)),
    change: undefined,
  };
}

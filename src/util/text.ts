import { closest, distance } from 'fastest-levenshtein';

/** Finds the known word that a mistyped one most likely means, if any is close. */
export function findClosestWord(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0 || word.length > 100) return undefined;
  const normalize = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const best = closest(normalize(word), known.map(normalize));
  const isClose = distance(normalize(word), best) <= Math.max(2, best.length / 3);
  return known.find((candidate) =>
    isClose ? normalize(candidate) === best : word.length > 2 && normalize(candidate).includes(normalize(word)),
  );
}

/** Joins words as "a, b and c" or "a, b or c". */
export function joinWords(words: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;
}

/** Joins words as "a, b and c", or as "a, b and 7 more" if there are more than `maxWords`. */
export function summarizeWords(words: readonly string[], maxWords: number): string {
  const shown = maxWords - 1;
  return joinWords(words.length > maxWords ? [...words.slice(0, shown), `${words.length - shown} more`] : words);
}

/**
 * Returns the next step for an unknown word: it suggests the closest known word, or lists them all if there are few.
 */
export function didYouMean(word: string, known: readonly string[]): string {
  const guess = findClosestWord(word, known);
  if (guess !== undefined) return `Did you mean ${guess}?`;
  return known.length > 0 && known.length <= 30 ? `Use ${joinWords(known, 'or')}.` : 'Correct it or remove it.';
}

export function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

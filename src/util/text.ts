import { closest, distance } from 'fastest-levenshtein';

/** The known word that a mistyped one most likely stands for, if any is near. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0 || word.length > 100) return undefined;
  const bare = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const best = closest(bare(word), known.map(bare));
  const near = distance(bare(word), best) <= Math.max(2, best.length / 3);
  return known.find((candidate) =>
    near ? bare(candidate) === best : word.length > 2 && bare(candidate).includes(bare(word)),
  );
}

/** "a, b or c" */
export function listed(words: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;
}

/** The next step after an unknown word: the nearest known one, or all of them if they are few. */
export function didYouMean(word: string, known: readonly string[]): string {
  const guess = nearest(word, known);
  if (guess !== undefined) return `Did you mean ${guess}?`;
  return known.length > 0 && known.length <= 30 ? `Use ${listed(known, 'or')}.` : 'Correct it or remove it.';
}

export function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

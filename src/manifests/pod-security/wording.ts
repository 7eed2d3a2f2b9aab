import type { OffendingField } from './check.ts';

export function pluralizeFor(word: string, items: readonly unknown[]): string {
  return items.length === 1 ? word : `${word}s`;
}

export function quoteAll(items: readonly string[]): string {
  return items.map((item) => `"${item}"`).join(', ');
}

/** Returns `volume "a"`, or `volumes "a", "b"`. */
export function formatNames(word: string, items: readonly string[]): string {
  return `${pluralizeFor(word, items)} ${quoteAll(items)}`;
}

/** Returns `volume "a" uses`, or `volumes "a", "b" use`. */
export function formatNamesWithUse(word: string, items: readonly string[]): string {
  return `${formatNames(word, items)} ${items.length === 1 ? 'uses' : 'use'}`;
}

export function sortUnique(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}

export function listOffendingValues(offending: readonly OffendingField[]): string[] {
  return sortUnique(offending.map(({ field }) => field.text));
}

export function listOffendingContainers(offending: readonly OffendingField[]): string[] {
  return [...new Set(offending.map(({ owner }) => owner))].flatMap(({ name }) => name ?? []);
}

/** Returns a phrase such as `pod and containers "a", "b"`. */
export function formatOffenders(offending: readonly OffendingField[]): string {
  const names = listOffendingContainers(offending);
  const isPod = offending.some(({ owner }) => owner.name === undefined);
  return [isPod && 'pod', names.length > 0 && formatNames('container', names)].filter(Boolean).join(' and ');
}

import type { Fault } from './check.ts';

export function plural(word: string, items: readonly unknown[]): string {
  return items.length === 1 ? word : `${word}s`;
}

export function quoted(items: readonly string[]): string {
  return items.map((item) => `"${item}"`).join(', ');
}

/** Returns `volume "a"`, or `volumes "a", "b"`. */
export function named(word: string, items: readonly string[]): string {
  return `${plural(word, items)} ${quoted(items)}`;
}

/** Returns `volume "a" uses`, or `volumes "a", "b" use`. */
export function namedUse(word: string, items: readonly string[]): string {
  return `${named(word, items)} ${items.length === 1 ? 'uses' : 'use'}`;
}

export function sortedSet(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}

export function valuesOf(offending: readonly Fault[]): string[] {
  return sortedSet(offending.map(({ field }) => field.text));
}

export function containerNames(offending: readonly Fault[]): string[] {
  return [...new Set(offending.map(({ owner }) => owner))].flatMap(({ name }) => name ?? []);
}

/** Returns a phrase such as `pod and containers "a", "b"`. */
export function setters(offending: readonly Fault[]): string {
  const names = containerNames(offending);
  const isPod = offending.some(({ owner }) => owner.name === undefined);
  return [isPod && 'pod', names.length > 0 && named('container', names)].filter(Boolean).join(' and ');
}

import { stripVTControlCharacters } from 'node:util';
import type { Facts } from '../../model/facts.ts';

/** Stands where a fact could not be read. Interpreters throw it, and `attempt` turns it into a value. */
export class Unknown {
  constructor(readonly reason: string) {}
}

/** `T` with an `Unknown` wherever it allows `null`, so that no fact can be missing without a reason. */
export type Draft<T> = T extends null ? Unknown : T extends object ? { [Key in keyof T]: Draft<T[Key]> } : T;

export type FactsDraft = Draft<Omit<Facts, 'unknown'>>;

export function unknown(reason: string): never {
  throw new Unknown(reason);
}

export function attempt<T>(read: () => T): T | Unknown {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unknown) return error;
    throw error;
  }
}

const MAX_TEXT = 4096;

/** One line that is safe to print and to put in a generated file. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.slice(0, MAX_TEXT))
    .replace(/[\t\n\u00a0\p{Zl}\p{Zp}]+/gu, ' ')
    .replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, '')
    .trim();
}

export function sortedKeys<T>(record: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function keyed<Key extends string, T>(keys: readonly Key[], value: (key: Key) => T): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, T>;
}

/** Large groups, for which one reason is given once. */
const FOLDED_GROUP = /^(identity|dns|leftovers|modules|sysctls|tools|engines\.\d+)$/;

type Reasons = [path: string, reason: string][];

function settled(value: unknown, path: string, reasons: Reasons): unknown {
  if (value instanceof Unknown) {
    reasons.push([path, printable(value.reason)]);
    return null;
  }
  if (typeof value === 'string') return printable(value);
  if (typeof value !== 'object' || value === null) return value;
  const inner: Reasons = [];
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    settled(item, path ? `${path}.${key}` : key, inner),
  ]);
  const shared = inner.length > 1 && inner.every(([, reason]) => reason === inner[0]?.[1]) ? inner[0]?.[1] : undefined;
  if (shared !== undefined && FOLDED_GROUP.test(path)) reasons.push([path, shared]);
  else reasons.push(...inner);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Turns each `Unknown` into `null` and its reason, and makes all text printable. */
export function settle(draft: FactsDraft): Facts {
  const reasons: Reasons = [];
  const facts = settled(draft, '', reasons) as Omit<Facts, 'unknown'>;
  return { ...facts, unknown: sortedKeys(Object.fromEntries(reasons)) };
}

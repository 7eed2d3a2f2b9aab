import { stripVTControlCharacters } from 'node:util';
import type { Facts } from '../../model/facts.ts';

/** Takes the place of a fact that could not be read. A topic throws it, and `catchUnknown` turns it into a value. */
export class UnknownFact {
  constructor(readonly reason: string) {}
}

/** `T` with an `UnknownFact` wherever it allows `null`, so that no fact can be missing without a reason. */
export type WithUnknowns<T> = T extends null
  ? UnknownFact
  : T extends object
    ? { [Key in keyof T]: WithUnknowns<T[Key]> }
    : T;

export type FactsDraft = WithUnknowns<Omit<Facts, 'unknown'>>;

export function throwUnknown(reason: string): never {
  throw new UnknownFact(reason);
}

export function catchUnknown<T>(read: () => T): T | UnknownFact {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnknownFact) return error;
    throw error;
  }
}

const MAX_TEXT_LENGTH = 4096;

/** Converts text to a single line that is safe to print and to put in a generated file. */
export function toPrintableLine(text: string): string {
  return stripVTControlCharacters(text.slice(0, MAX_TEXT_LENGTH))
    .replace(/[\t\n\u00a0\p{Zl}\p{Zp}]+/gu, ' ')
    .replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, '')
    .trim();
}

export function sortKeys<T>(record: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function buildRecord<Key extends string, T>(keys: readonly Key[], value: (key: Key) => T): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, T>;
}

/** Large groups of facts. If the unknown facts in one of them all have the same reason, it is stored only once. */
const GROUPS_WITH_SHARED_REASON = /^(identity|dns|leftovers|modules|sysctls|tools|engines\.\d+)$/;

type Reasons = [path: string, reason: string][];

function finishValue(value: unknown, path: string, reasons: Reasons): unknown {
  if (value instanceof UnknownFact) {
    reasons.push([path, toPrintableLine(value.reason)]);
    return null;
  }
  if (typeof value === 'string') return toPrintableLine(value);
  if (typeof value !== 'object' || value === null) return value;
  const innerReasons: Reasons = [];
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    finishValue(item, path ? `${path}.${key}` : key, innerReasons),
  ]);
  const sharedReason =
    innerReasons.length > 1 && innerReasons.every(([, reason]) => reason === innerReasons[0]?.[1])
      ? innerReasons[0]?.[1]
      : undefined;
  if (sharedReason !== undefined && GROUPS_WITH_SHARED_REASON.test(path)) reasons.push([path, sharedReason]);
  else reasons.push(...innerReasons);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Replaces each `UnknownFact` with `null`, lists the reasons under `unknown`, and makes all text printable. */
export function finishDraft(draft: FactsDraft): Facts {
  const reasons: Reasons = [];
  const facts = finishValue(draft, '', reasons) as Omit<Facts, 'unknown'>;
  return { ...facts, unknown: sortKeys(Object.fromEntries(reasons)) };
}

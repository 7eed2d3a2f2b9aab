import { isMap } from '../../../model/spec.ts';
import { isWhollyUnknown, listUnknownNames, markUnknown } from '../../common/unknown-values.ts';

/** An object whose attributes are computed when they are read, such as `var` or a resource. */
export class LazyObject {
  private readonly cache = new Map<string, Value>();

  constructor(
    readonly name: string,
    /** Returns `undefined` for an attribute that is not known. */
    private readonly compute: (key: string) => Value | undefined,
  ) {}

  get(key: string): Value {
    if (!this.cache.has(key)) {
      const value = this.compute(key);
      this.cache.set(key, value === undefined ? markUnknown(`${this.name}.${key}`) : value);
    }
    return this.cache.get(key) ?? null;
  }

  /** As a whole, the object is not known. */
  toJSON(): string {
    return markUnknown(this.name);
  }
}

/** A value that is not known is a string with a marker in it, whatever its real type. */
export type Value = string | number | boolean | null | LazyObject | Value[] | ValueMap;
export type ValueMap = { [key: string]: Value };

/** Terraform would refuse the expression too, unless it is inside `try` or `can`. */
export class EvaluationError extends Error {}

/** A set is a sorted list whose items are their own keys. */
export class ValueSet extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export function isValueMap(value: Value | undefined): value is ValueMap {
  return isMap(value) && !(value instanceof LazyObject);
}

/** Returns the markers of those values of which nothing is known, or `undefined` if there is none. */
export function findWhollyUnknown(...values: Value[]): string | undefined {
  const texts = values.map((value) => (value instanceof LazyObject ? value.toJSON() : value));
  return texts.filter((text) => typeof text === 'string' && isWhollyUnknown(text)).join('') || undefined;
}

/** Returns the markers at any depth of these values, or `undefined` if all of them is known. */
export function findAnyUnknown(...values: Value[]): string | undefined {
  return listUnknownNames(JSON.stringify(values)).map(markUnknown).join('') || undefined;
}

export function toText(value: Value | undefined): string {
  if (value === null || value === undefined || typeof value === 'object') throw new EvaluationError();
  return String(value);
}

export function toNumber(value: Value | undefined): number {
  const number = typeof value === 'boolean' || value === '' ? Number.NaN : Number(toText(value));
  if (Number.isNaN(number)) throw new EvaluationError();
  return number;
}

export function toBoolean(value: Value | undefined): boolean {
  if (!/^(true|false)$/.test(toText(value))) throw new EvaluationError();
  return toText(value) === 'true';
}

export function toList(value: Value | undefined): Value[] {
  if (!Array.isArray(value)) throw new EvaluationError();
  return value;
}

export function toMap(value: Value | undefined): ValueMap {
  if (!isValueMap(value)) throw new EvaluationError();
  return value;
}

export function toDistinct(items: readonly Value[]): Value[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

export function toSet(items: readonly Value[]): ValueSet {
  const set = new ValueSet();
  for (const item of toDistinct(items)) set.push(item);
  return set.sort((a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : String(a) < String(b) ? -1 : 1));
}

/** Lists a collection's keys and values in Terraform's order, which sorts the keys of a map. */
export function listPairs(collection: Value | undefined): [key: Value, value: Value][] {
  if (Array.isArray(collection))
    return collection.map((item, index) => [collection instanceof ValueSet ? item : index, item]);
  return Object.entries(toMap(collection)).sort(([a], [b]) => (a < b ? -1 : 1));
}

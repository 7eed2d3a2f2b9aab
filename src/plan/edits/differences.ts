import { isDeepStrictEqual } from 'node:util';
import { getValueAt, isMap, type KeyPath } from '../../model/spec.ts';
import type { YamlObject } from './yaml-objects.ts';

/** A value that one version of a file has, and that the other lacks or has replaced. */
export interface Difference {
  object: YamlObject;
  path: KeyPath;
  value: unknown;
  /** The same object in the other version, the corresponding path in it, and the value at that path. */
  other: { object: YamlObject | undefined; path: KeyPath; value: unknown };
}

const FLAG = /^(?:--)?([\w./-]+)=(.*)$/s;
// These files are read as YAML 1.1.
const YAML_BOOLEANS = new Map(Object.entries({ yes: 'true', on: 'true', no: 'false', off: 'false' }));

/** Normalizes a scalar as the program that reads it would: drops a flag's name, and splits a list. */
function listWords(value: unknown): string[] {
  const text = String(value);
  return (FLAG.exec(text)?.[2] ?? text)
    .split(/[,;]/)
    .map((word) =>
      /^(true|false)$/i.test(word) ? word.toLowerCase() : (YAML_BOOLEANS.get(word.toLowerCase()) ?? word.trim()),
    );
}

/** Whether `now` still means `wanted`, allowing for another spelling or for more items in a list. */
export function keepsValue(now: unknown, wanted: unknown): boolean {
  if (now === undefined || isMap(now) || typeof wanted === 'object') return isDeepStrictEqual(now, wanted);
  const words = listWords(now);
  return listWords(wanted).every((word) => words.includes(word));
}

/** Returns what identifies an item in its list, even after the list is edited. */
function identify(item: unknown): unknown {
  if (!isMap(item)) return FLAG.exec(String(item))?.[1] ?? String(item);
  return item.name ?? item.hostname_override ?? item.containerPath ?? item.role;
}

/** Finds the index of the same item in `others`, or -1. Of two arguments with the same name, the last counts. */
export function findCounterpart(items: readonly unknown[], index: number, others: readonly unknown[]): number {
  const [item, identity] = [items[index], identify(items[index])];
  const listMatchingIndexes = (list: readonly unknown[]): number[] =>
    list.flatMap((candidate, at) => (isDeepStrictEqual(identify(candidate), identity) ? at : []));
  const matches = listMatchingIndexes(others);
  if (isMap(item)) return matches[listMatchingIndexes(items).indexOf(index)] ?? -1;
  return (
    matches.at(-1) ??
    others.findIndex((candidate) => typeof candidate === 'string' && candidate.split(',').includes(String(item)))
  );
}

function compare(at: Difference): Difference[] {
  const { value, other } = at;
  if (isDeepStrictEqual(value, other.value)) return [];
  const compareChild = (
    key: string | number,
    item: unknown,
    otherKey: string | number,
    otherItem: unknown,
  ): Difference[] =>
    compare({
      ...at,
      path: [...at.path, key],
      value: item,
      other: { ...other, path: [...other.path, otherKey], value: otherItem },
    });
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return [at];
  if (!Array.isArray(value))
    return Object.entries(value).flatMap(([key, item]) => compareChild(key, item, key, getValueAt(other.value, key)));
  // k3s and RKE2 accept a single value in place of a list of one.
  const others = [other.value ?? []].flat();
  return value.flatMap((item, index) => {
    const otherIndex = findCounterpart(value, index, others);
    return compareChild(index, item, otherIndex, others[otherIndex]);
  });
}

function isSameObject(a: YamlObject, b: YamlObject): boolean {
  return [['kind'], ['metadata', 'name']].every(
    (path) => getValueAt(a.value, ...path) === getValueAt(b.value, ...path),
  );
}

/** Lists each scalar of `objects` that `others` does not have in the same place. */
export function listDifferences(objects: readonly YamlObject[], others: readonly YamlObject[]): Difference[] {
  return objects.flatMap((object) => {
    // Of two objects with one name, the one that is applied last counts.
    const same = others.findLast((other) => isSameObject(object, other));
    return compare({ object, path: [], value: object.value, other: { object: same, path: [], value: same?.value } });
  });
}

export function isPathWithin(path: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => path[index] === key);
}

/** Like `getValueAt`, but also follows list indexes. */
export function readPath(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (value, key) => (Array.isArray(value) ? value[Number(key)] : getValueAt(value, String(key))),
    root,
  );
}

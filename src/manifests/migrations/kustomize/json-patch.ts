import { isDeepStrictEqual } from 'node:util';
import { applyPatch, type Operation, Pointer } from 'rfc6902';
import { isMap } from '../../../model/spec.ts';
import type { ObjectField } from '../../pod-security/object-field.ts';

/**
 * A prefix for every key while rfc6902 runs, because it skips keys such as `constructor`, which is a valid label name.
 */
const KEY_PREFIX = '.';

/** Splits a JSON pointer into keys. Like kustomize, it ignores any text before the first slash. */
export function splitPointer(pointer: string): string[] {
  return Pointer.fromJSON(pointer.replace(/^[^/]*/, '')).tokens.slice(1);
}

/** The maps and lists that `copyParents` made. The keys of these maps have the prefix. */
const copies = new WeakSet<object>();

/**
 * Copies the collections that lead to the paths, and shares everything else, since a CRD can have megabytes. Every item of
 * a list is followed, because a `move` shifts them.
 */
function copyParents(value: unknown, paths: readonly string[][]): unknown {
  const longer = paths.filter((keys) => keys.length > 0);
  if (longer.length === 0 || typeof value !== 'object' || value === null) return value;
  const copyChild = (child: unknown, key?: string): unknown =>
    copyParents(
      child,
      longer.filter(([first]) => key === undefined || first === key).map((keys) => keys.slice(1)),
    );
  const copy = Array.isArray(value)
    ? value.map((item) => copyChild(item))
    : Object.fromEntries(Object.entries(value).map(([key, child]) => [KEY_PREFIX + key, copyChild(child, key)]));
  copies.add(copy);
  return copy;
}

function removePrefixes(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || !copies.has(value)) return value;
  if (Array.isArray(value)) return value.map(removePrefixes);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key.slice(KEY_PREFIX.length), removePrefixes(child)]),
  );
}

/**
 * Rewrites kustomize's path as a standard one, in which an index is never negative. Returns `undefined` if it leads
 * through a scalar, or names no item of a list. An insertion may also name the place after the last item.
 */
function resolvePath(root: unknown, path: string, isInsertion: boolean): string | undefined {
  const keys = splitPointer(path);
  const pointer = new Pointer();
  for (const [depth, key] of keys.entries()) {
    const parent: unknown = pointer.get(root);
    if (isMap(parent)) {
      pointer.push(KEY_PREFIX + key);
      continue;
    }
    if (!Array.isArray(parent)) return undefined;
    const mayAppend = isInsertion && depth === keys.length - 1;
    const positions = parent.length + Number(mayAppend);
    const index = mayAppend && key === '-' ? -1 : Number(/^[-+]?\d+$/.exec(key)?.[0]);
    if (!(index >= -positions && index < positions)) return undefined;
    pointer.push(String(index < 0 ? index + positions : index));
  }
  return keys.length === 0 ? undefined : pointer.toString();
}

/** Applies one operation of a JSON patch to a copy of the target. Returns `undefined` where kustomize would fail. */
export function applyOperation(target: unknown, operation: ObjectField): unknown {
  const [op, path, from] = [operation.at('op').text, operation.at('path').text, operation.at('from').text];
  const value = operation.at('value').value ?? null;
  if (op === 'replace' && operation.at('path').value === '') return value ?? undefined;
  const root = copyParents(target, [path, from].map(splitPointer));
  const apply = (step: Operation): boolean => applyPatch(root, [step])[0] === null;
  // kustomize treats a key that a map lacks as null, in every operation except `remove`.
  const read = (at: string): unknown => removePrefixes(Pointer.fromJSON(at).get(root)) ?? null;
  // rfc6902 would copy the value, and lose a key named `__proto__`.
  const write = (how: 'add' | 'replace', at: string, written: unknown): boolean => {
    if (!apply({ op: how, path: at, value: null })) return false;
    Pointer.fromJSON(at).set(root, written);
    return true;
  };
  const add = (added: unknown): boolean => {
    const at = resolvePath(root, path, true);
    return at !== undefined && write('add', at, added);
  };
  const run = (): boolean => {
    if (op === 'add') return add(value);
    const at = resolvePath(root, op === 'move' || op === 'copy' ? from : path, false);
    if (at === undefined) return false;
    const old = read(at);
    if (op === 'copy') return add(old);
    if (op === 'move') return apply({ op: 'remove', path: at }) && add(old);
    if (op === 'remove') return apply({ op, path: at });
    if (op === 'replace') return write(op, at, value) || add(value);
    return op === 'test' && isDeepStrictEqual(old, value);
  };
  return run() ? removePrefixes(root) : undefined;
}

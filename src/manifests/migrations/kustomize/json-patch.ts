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

function renameKeys(value: unknown, rename: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => renameKeys(item, rename));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [rename(key), renameKeys(child, rename)]));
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
  const addPrefix = (key: string): string => KEY_PREFIX + key;
  const [op, path, from] = [operation.at('op').text, operation.at('path').text, operation.at('from').text];
  const operand = operation.at('value').value ?? null;
  if (op === 'replace' && operation.at('path').value === '') return operand ?? undefined;
  const root = renameKeys(target, addPrefix);
  const value = renameKeys(operand, addPrefix);
  const apply = (step: Operation): boolean => applyPatch(root, [step])[0] === null;
  // kustomize treats a key that a map lacks as null, in every operation except `remove`.
  const read = (at: string): unknown => Pointer.fromJSON(at).get(root) ?? null;
  const add = (added: unknown): boolean => {
    const at = resolvePath(root, path, true);
    return at !== undefined && apply({ op: 'add', path: at, value: added });
  };
  const run = (): boolean => {
    if (op === 'add') return add(value);
    const at = resolvePath(root, op === 'move' || op === 'copy' ? from : path, false);
    if (at === undefined) return false;
    const old = read(at);
    if (op === 'copy') return add(old);
    if (op === 'move') return apply({ op: 'remove', path: at }) && add(old);
    if (op === 'remove') return apply({ op, path: at });
    if (op === 'replace') return apply({ op, path: at, value }) || add(value);
    return op === 'test' && (old === null ? value === null : apply({ op, path: at, value }));
  };
  return run() ? renameKeys(root, (key) => key.slice(KEY_PREFIX.length)) : undefined;
}

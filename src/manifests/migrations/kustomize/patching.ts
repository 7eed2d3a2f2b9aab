import { isMap } from '../../../model/spec.ts';
import { Field } from '../../pod-security/field.ts';

const nameOf = (item: unknown): unknown => (isMap(item) ? item.name : undefined);

/** A strategic merge, as far as the checks need it: maps merge, and so do lists of named items. */
export function merged(base: unknown, patch: unknown): unknown {
  if (isMap(patch)) {
    const { $patch: directive, ...given } = patch;
    if (directive === 'delete') return null;
    const kept = isMap(base) && directive !== 'replace' ? base : {};
    const entries = Object.entries(given).map(([key, value]) => [key, merged(kept[key], value)]);
    const all = Object.entries({ ...kept, ...Object.fromEntries(entries) });
    return Object.fromEntries(all.filter(([, value]) => value !== null));
  }
  if (!Array.isArray(base) || !Array.isArray(patch) || !patch.every(nameOf)) return patch;
  // kustomize puts the patch's items first.
  const named = (item: unknown): unknown => base.find((other) => nameOf(other) === nameOf(item));
  const others = base.filter((item) => !patch.some((other) => nameOf(other) === nameOf(item)));
  return [...patch.map((item) => merged(named(item), item)).filter((item) => item !== null), ...others];
}

export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function valueAt(value: unknown, keys: readonly string[]): unknown {
  return keys.reduce((at, key) => (Array.isArray(at) ? at[Number(key)] : new Field(at).at(key).value), value);
}

/** Gives a changed copy, or `undefined` if the place is not there. */
function edited(holder: unknown, [key, ...rest]: readonly string[], op: string, value: unknown): unknown {
  if (key === undefined) return value;
  if (!Array.isArray(holder) && !isMap(holder)) return undefined;
  const old = valueAt(holder, [key]);
  const fresh = edited(old, rest, op, value);
  const action = rest.length === 0 ? op : 'replace';
  if ((action === 'remove' ? old : fresh) === undefined) return undefined;
  const put = action === 'remove' ? [] : [fresh];
  if (Array.isArray(holder))
    return holder.toSpliced(key === '-' ? holder.length : Number(key), action === 'add' ? 0 : 1, ...put);
  const { [key]: _, ...others } = holder;
  return action === 'remove' ? others : { ...others, [key]: fresh };
}

/** One operation of a JSON patch. Gives `undefined` where kustomize would fail. */
export function operated(target: unknown, operation: Field): unknown {
  const [op, path, from] = [
    operation.at('op').text,
    keysOf(operation.at('path').text),
    keysOf(operation.at('from').text),
  ];
  if (op === 'test') return target;
  if (op !== 'move' && op !== 'copy') return edited(target, path, op, operation.at('value').value ?? null);
  return edited(op === 'move' ? edited(target, from, 'remove', null) : target, path, 'add', valueAt(target, from));
}

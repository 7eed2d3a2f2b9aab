import type { Cursor } from '../../edit/cursor.ts';
import { removeWithEmptied } from './edits.ts';

/** One flag of a component, whichever way the file spells it. */
export interface Argument {
  /** Without dashes in front. */
  name: string;
  value: string | undefined;
  at: Cursor;
  setValue(value: string): void;
  rename(name: string): void;
  remove(): void;
}

/** `name: value` in a map, or a list of `{name, value}`. */
export function namedArguments(holder: Cursor): Argument[] {
  const entries = holder.keys().map((name): Argument => {
    const at = holder.at(name);
    return {
      name,
      value: at.text,
      at,
      setValue: (value) => at.set(value),
      rename: (successor) => at.rename(successor),
      remove: () => removeWithEmptied(at),
    };
  });
  const items = holder.items().map(
    (at): Argument => ({
      name: at.at('name').text ?? '',
      value: at.at('value').text,
      at,
      setValue: (value) => at.at('value').set(value),
      rename: (name) => at.at('name').set(name),
      remove: () => removeWithEmptied(at),
    }),
  );
  return [...entries, ...items];
}

/** A word such as `--name=value`; `next` holds the value where the two are separate words. */
function wordArgument(at: Cursor, next?: Cursor): Argument {
  const [, dashes = '', name = '', value] = /^(-*)([^=]*)(?:=(.*))?$/s.exec(at.text ?? '') ?? [];
  return {
    name,
    value: value ?? next?.text,
    at,
    setValue: (fresh) => (next === undefined ? at.set(`${dashes}${name}=${fresh}`) : next.set(fresh)),
    rename: (successor) => at.set(`${dashes}${successor}${value === undefined ? '' : `=${value}`}`),
    remove: () => {
      next?.remove();
      removeWithEmptied(at);
    },
  };
}

/** k3s and RKE2 take one `name=value`, or a list of them. */
export function wordArguments(holder: Cursor): Argument[] {
  return (holder.text === undefined ? holder.items() : [holder]).map((at) => wordArgument(at));
}

/** A container's `command` or `args`. */
export function commandArguments(holder: Cursor): Argument[] {
  return holder.items().flatMap((at, index, words) => {
    if (!at.text?.startsWith('--')) return [];
    const next = words[index + 1];
    const isValue = !at.text.includes('=') && next?.text?.startsWith('-') === false;
    return [wordArgument(at, isValue ? next : undefined)];
  });
}

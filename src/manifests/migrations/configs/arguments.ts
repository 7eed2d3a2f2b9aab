import type { Cursor } from '../../edit/cursor.ts';
import { removeWithEmptyParents } from './edits.ts';

/** One flag of a component, independent of the syntax that the file uses for it. */
export interface Argument {
  /** The name without leading dashes. */
  name: string;
  value: string | undefined;
  at: Cursor;
  setValue(value: string): void;
  rename(name: string): void;
  remove(): void;
}

/** Reads arguments from a map of `name: value`, or from a list of `{name, value}`. */
export function listNamedArguments(args: Cursor): Argument[] {
  const entries = args.keys().map((name): Argument => {
    const at = args.at(name);
    return {
      name,
      value: at.text,
      at,
      setValue: (value) => at.set(value),
      rename: (successor) => at.rename(successor),
      remove: () => removeWithEmptyParents(at),
    };
  });
  const items = args.items().map(
    (at): Argument => ({
      name: at.at('name').text ?? '',
      value: at.at('value').text,
      at,
      setValue: (value) => at.at('value').set(value),
      rename: (name) => at.at('name').set(name),
      remove: () => removeWithEmptyParents(at),
    }),
  );
  return [...entries, ...items];
}

/** Parses a string such as `--name=value`. `next` has the value if it is a separate list item. */
function parseStringArgument(at: Cursor, next?: Cursor): Argument {
  const [, dashes = '', name = '', value] = /^(-*)([^=]*)(?:=(.*))?$/s.exec(at.text ?? '') ?? [];
  return {
    name,
    value: value ?? next?.text,
    at,
    setValue: (newValue) => (next === undefined ? at.set(`${dashes}${name}=${newValue}`) : next.set(newValue)),
    rename: (successor) => at.set(`${dashes}${successor}${value === undefined ? '' : `=${value}`}`),
    remove: () => {
      next?.remove();
      removeWithEmptyParents(at);
    },
  };
}

/** Reads the arguments of k3s and RKE2, which accept one `name=value` or a list of them. */
export function listStringArguments(args: Cursor): Argument[] {
  return (args.text === undefined ? args.items() : [args]).map((at) => parseStringArgument(at));
}

/** Reads the flags in a container's `command` or `args`. */
export function listCommandArguments(args: Cursor): Argument[] {
  return args.items().flatMap((at, index, words) => {
    if (!at.text?.startsWith('--')) return [];
    const next = words[index + 1];
    const isValue = !at.text.includes('=') && next?.text?.startsWith('-') === false;
    return [parseStringArgument(at, isValue ? next : undefined)];
  });
}

import { isMap } from '../../model/spec.ts';
import type { Style } from './layout.ts';
import { isPlainSafe } from './scalars.ts';

/** A value copied from a document with its source text, so that it keeps its comments and quotes when it is moved. */
export class Excerpt {
  constructor(
    readonly value: unknown,
    /** The source text after its key's colon. */
    readonly text: string,
    /** The column of that key. */
    readonly column: number,
    /** Whether the value was in a block map, where it may end in a comment. */
    readonly isBlock: boolean,
  ) {}

  /** Returns the text, indented for a key in this column. */
  at(column: number): string {
    const shift = column - this.column;
    const pad = ' '.repeat(Math.max(0, shift));
    return this.text.replace(
      /\n([ \t]*)(?=[^\r\n])/g,
      (_, indent: string) => `\n${pad}${indent.slice(Math.max(0, -shift))}`,
    );
  }
}

export function scalarText(value: unknown, { isJson }: Style): string {
  return typeof value === 'string' && !isJson && isPlainSafe(value) ? value : JSON.stringify(value ?? null);
}

function listDefinedEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter((entry) => entry[1] !== undefined);
}

/**
 * Formats a value in flow style, on one line. If `indent`, the indentation of its first line, is given, the value is
 * spread over several lines like JSON.
 */
export function flowText(value: unknown, style: Style, indent?: string): string {
  if (value instanceof Excerpt) {
    if (value.isBlock) return flowText(value.value, style, indent);
    return value.at(indent?.length ?? value.column).trim();
  }
  if (typeof value !== 'object' || value === null) return scalarText(value, style);
  const inner = indent === undefined ? undefined : indent + style.unit;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const parts = Array.isArray(value)
    ? value.map((item) => flowText(item, style, inner))
    : flowPairs(value, style, inner);
  if (parts.length === 0 || inner === undefined) return `${open}${parts.join(', ')}${close}`;
  return `${open}${style.eol}${inner}${parts.join(`,${style.eol}${inner}`)}${style.eol}${indent}${close}`;
}

export function flowPairs(entries: object, style: Style, indent?: string): string[] {
  return listDefinedEntries(entries).map(
    ([key, item]) => `${scalarText(key, style)}: ${flowText(item, style, indent)}`,
  );
}

function isNonEmptyCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.values(value).some((item) => item !== undefined);
}

/** Formats a list item, starting with its dash, which is in this column. */
export function itemText(value: unknown, style: Style, column: number): string {
  return `- ${isMap(value) && isNonEmptyCollection(value) ? blockPairs(value, style, column + 2) : flowText(value, style)}`;
}

/** Formats the text after the colon of a key that is in this column. */
export function afterColon(value: unknown, style: Style, column: number): string {
  if (value instanceof Excerpt) return value.isBlock ? value.at(column) : ` ${value.at(column).trim()}`;
  if (!isNonEmptyCollection(value)) return ` ${flowText(value, style)}`;
  const inner = column + (Array.isArray(value) && !style.indentsLists ? 0 : style.unit.length);
  const newLine = style.eol + ' '.repeat(inner);
  return Array.isArray(value)
    ? value.map((item) => newLine + itemText(item, style, inner)).join('')
    : newLine + blockPairs(value, style, inner);
}

/** Formats the entries of a block map whose keys are in this column. The first key is not indented. */
export function blockPairs(entries: object, style: Style, column: number): string {
  const pairs = listDefinedEntries(entries).map(
    ([key, item]) => `${scalarText(key, style)}:${afterColon(item, style, column)}`,
  );
  return pairs.join(style.eol + ' '.repeat(column));
}

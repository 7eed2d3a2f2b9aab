import { isMap } from '../../model/spec.ts';
import type { Style } from './layout.ts';
import { isPlainSafe } from './scalars.ts';

/** A value taken from a document together with its spelling, so that it keeps comments and quotes in a new place. */
export class Excerpt {
  constructor(
    readonly value: unknown,
    /** All that follows its key's colon. */
    readonly text: string,
    /** Where that key stood. */
    readonly column: number,
    /** It stood in a block, and may end in a comment. */
    readonly isBlock: boolean,
  ) {}

  /** For a key in this column. */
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

function entriesOf(value: object): [string, unknown][] {
  return Object.entries(value).filter((entry) => entry[1] !== undefined);
}

/** Between brackets: on one line, or with `indent` (that of the line it starts on) as JSON is usually laid out. */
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
  return entriesOf(entries).map(([key, item]) => `${scalarText(key, style)}: ${flowText(item, style, indent)}`);
}

function isFilled(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.values(value).some((item) => item !== undefined);
}

/** A list item from its dash on, the dash being in this column. */
export function itemText(value: unknown, style: Style, column: number): string {
  return `- ${isMap(value) && isFilled(value) ? blockPairs(value, style, column + 2) : flowText(value, style)}`;
}

/** All that follows the colon of a key in this column. */
export function afterColon(value: unknown, style: Style, column: number): string {
  if (value instanceof Excerpt) return value.isBlock ? value.at(column) : ` ${value.at(column).trim()}`;
  if (!isFilled(value)) return ` ${flowText(value, style)}`;
  const inner = column + (Array.isArray(value) && !style.indentsLists ? 0 : style.unit.length);
  const newLine = style.eol + ' '.repeat(inner);
  return Array.isArray(value)
    ? value.map((item) => newLine + itemText(item, style, inner)).join('')
    : newLine + blockPairs(value, style, inner);
}

/** Keys in this column, from the first key on. */
export function blockPairs(entries: object, style: Style, column: number): string {
  const pairs = entriesOf(entries).map(([key, item]) => `${scalarText(key, style)}:${afterColon(item, style, column)}`);
  return pairs.join(style.eol + ' '.repeat(column));
}

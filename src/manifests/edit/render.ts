import { isMap } from '../../model/spec.ts';
import type { YamlStyle } from './layout.ts';
import { isSafeUnquoted } from './scalars.ts';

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
  reindent(column: number): string {
    const shift = column - this.column;
    const pad = ' '.repeat(Math.max(0, shift));
    return this.text.replace(
      /\n([ \t]*)(?=[^\r\n])/g,
      (_, indent: string) => `\n${pad}${indent.slice(Math.max(0, -shift))}`,
    );
  }
}

export function formatScalar(value: unknown, { isJson }: YamlStyle): string {
  return typeof value === 'string' && !isJson && isSafeUnquoted(value) ? value : JSON.stringify(value ?? null);
}

function listDefinedEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter((entry) => entry[1] !== undefined);
}

/**
 * Formats a value in flow style, on one line. If `indent`, the indentation of its first line, is given, the value is
 * spread over several lines like JSON.
 */
export function formatFlowValue(value: unknown, style: YamlStyle, indent?: string): string {
  if (value instanceof Excerpt) {
    if (value.isBlock) return formatFlowValue(value.value, style, indent);
    return value.reindent(indent?.length ?? value.column).trim();
  }
  if (typeof value !== 'object' || value === null) return formatScalar(value, style);
  const inner = indent === undefined ? undefined : indent + style.unit;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const parts = Array.isArray(value)
    ? value.map((item) => formatFlowValue(item, style, inner))
    : formatFlowPairs(value, style, inner);
  if (parts.length === 0 || inner === undefined) return `${open}${parts.join(', ')}${close}`;
  return `${open}${style.eol}${inner}${parts.join(`,${style.eol}${inner}`)}${style.eol}${indent}${close}`;
}

export function formatFlowPairs(entries: object, style: YamlStyle, indent?: string): string[] {
  return listDefinedEntries(entries).map(
    ([key, item]) => `${formatScalar(key, style)}: ${formatFlowValue(item, style, indent)}`,
  );
}

function isNonEmptyCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.values(value).some((item) => item !== undefined);
}

/** Formats a list item, starting with its dash, which is in this column. */
export function formatBlockItem(value: unknown, style: YamlStyle, column: number): string {
  return `- ${isMap(value) && isNonEmptyCollection(value) ? formatBlockPairs(value, style, column + 2) : formatFlowValue(value, style)}`;
}

/** Formats the text after the colon of a key that is in this column. */
export function formatAfterColon(value: unknown, style: YamlStyle, column: number): string {
  if (value instanceof Excerpt) return value.isBlock ? value.reindent(column) : ` ${value.reindent(column).trim()}`;
  if (!isNonEmptyCollection(value)) return ` ${formatFlowValue(value, style)}`;
  const inner = column + (Array.isArray(value) && !style.indentsLists ? 0 : style.unit.length);
  const newLine = style.eol + ' '.repeat(inner);
  return Array.isArray(value)
    ? value.map((item) => newLine + formatBlockItem(item, style, inner)).join('')
    : newLine + formatBlockPairs(value, style, inner);
}

/** Formats the entries of a block map whose keys are in this column. The first key is not indented. */
export function formatBlockPairs(entries: object, style: YamlStyle, column: number): string {
  const pairs = listDefinedEntries(entries).map(
    ([key, item]) => `${formatScalar(key, style)}:${formatAfterColon(item, style, column)}`,
  );
  return pairs.join(style.eol + ' '.repeat(column));
}

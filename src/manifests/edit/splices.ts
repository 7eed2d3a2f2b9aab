import {
  findComments,
  findDash,
  findLineEnd,
  findLineStart,
  getColumn,
  getIndent,
  isFirstOnLine,
  type YamlStyle,
} from './layout.ts';
import {
  Excerpt,
  formatAfterColon,
  formatBlockItem,
  formatBlockPairs,
  formatFlowPairs,
  formatFlowValue,
  formatScalar,
} from './render.ts';
import { type ListNode, type MapNode, skipBlanks, type YamlNode, type YamlPair } from './tree.ts';
import { readNodeValue } from './values.ts';

/** A replacement of a range of text. Each function here builds the smallest splice that makes one edit. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface StyledText {
  text: string;
  style: YamlStyle;
}

const insertAt = (at: number, text: string): Splice => ({ start: at, end: at, text });

function findAfterColon({ text }: StyledText, { key }: YamlPair): number {
  const colon = skipBlanks(text, key.end);
  return text[colon] === ':' ? colon + 1 : key.end;
}

/** Returns the indentation of a flow collection's entries, or `undefined` if they do not start on a new line. */
function findFlowIndent({ text }: StyledText, first: YamlNode | undefined): string | undefined {
  return first !== undefined && isFirstOnLine(text, first.lead) ? getIndent(text, first.lead) : undefined;
}

function getFlowSeparator({ style }: StyledText, indent: string | undefined): string {
  return indent === undefined ? ', ' : `,${style.eol}${indent}`;
}

/** Ends each comment with a line break, and indents the next line to the column of `at`. */
function formatCommentLines({ text, style }: StyledText, comments: readonly string[], at: number): string {
  return comments.map((comment) => comment + style.eol + ' '.repeat(getColumn(text, at))).join('');
}

/** A `#` begins a comment only after white space. */
function padComments(text: string, at: number, comments: string): string {
  return comments !== '' && /\S/.test(text[at - 1] ?? '') ? ` ${comments}` : comments;
}

export function createExcerpt(source: StyledText, map: MapNode, pair: YamlPair): Excerpt {
  const { text } = source;
  const end = map.isFlow ? pair.value.end : findLineEnd(text, pair.value.end);
  const column = map.isFlow ? getIndent(text, pair.key.lead).length : getColumn(text, pair.key.lead);
  return new Excerpt(readNodeValue(pair.value), text.slice(findAfterColon(source, pair), end), column, !map.isFlow);
}

/** Whether the node is an alias, or a scalar that is neither empty nor a block scalar. */
export function isInlineScalar({ text }: StyledText, { type, start, end }: YamlNode): boolean {
  return (type === 'alias' || type === 'scalar') && start < end && text[start] !== '|' && text[start] !== '>';
}

/** Replaces a list item or the whole document. */
export function replaceNode({ text, style }: StyledText, node: YamlNode, value: unknown): Splice {
  const { start, end } = node;
  const newLine = style.eol + ' '.repeat(getColumn(text, start));
  return { start, end, text: [...findComments(text, start, end, [node]), formatFlowValue(value, style)].join(newLine) };
}

/** Replaces a scalar, and keeps its style of quotes. */
export function replaceScalar({ text, style }: StyledText, node: YamlNode, value: unknown): Splice {
  const quote = typeof value === 'string' ? text[node.start] : undefined;
  const formatted =
    quote === "'"
      ? `'${String(value).replaceAll("'", "''")}'`
      : quote === '"'
        ? JSON.stringify(value)
        : formatScalar(value, style);
  return { start: node.start, end: node.end, text: formatted };
}

export function replaceValue(source: StyledText, map: MapNode, pair: YamlPair, value: unknown): Splice {
  const { text, style } = source;
  const start = findAfterColon(source, pair);
  if (map.isFlow) {
    const colon = text[start - 1] === ':' ? '' : ':';
    const end = Math.max(start, pair.value.end);
    const comments = formatCommentLines(source, findComments(text, start, end, [pair.value]), pair.key.lead);
    return {
      start,
      end,
      text: `${colon} ${comments}${formatFlowValue(value, style, findFlowIndent(source, pair.key))}`,
    };
  }
  const [end, column] = [findLineEnd(text, pair.value.end), getColumn(text, pair.key.lead)];
  const [first = '', ...more] = findComments(text, start, end, [pair.value]);
  const formatted = formatAfterColon(value, style, column).replace(/^[^\r\n]*/, (line) => `${line} ${first}`.trimEnd());
  return { start, end, text: [formatted, ...more].join(style.eol + ' '.repeat(column)) };
}

export function insertPairs(source: StyledText, map: MapNode, after: YamlPair, entries: object): Splice {
  const { text, style } = source;
  if (map.isFlow) {
    const indent = findFlowIndent(source, map.pairs[0]?.key);
    const separator = getFlowSeparator(source, indent);
    return insertAt(after.value.end, separator + formatFlowPairs(entries, style, indent).join(separator));
  }
  const column = getColumn(text, after.key.lead);
  return insertAt(
    findLineEnd(text, after.value.end),
    style.eol + ' '.repeat(column) + formatBlockPairs(entries, style, column),
  );
}

export function appendItem(source: StyledText, list: ListNode, value: unknown): Splice {
  const { text, style } = source;
  const last = list.items.at(-1);
  if (!list.isFlow) {
    const column = getColumn(text, list.start);
    return insertAt(
      findLineEnd(text, list.end),
      style.eol + ' '.repeat(column) + formatBlockItem(value, style, column),
    );
  }
  if (last === undefined) return insertAt(list.start + 1, formatFlowValue(value, style));
  const indent = findFlowIndent(source, list.items[0]);
  // If the last item is quoted, the new one is quoted too.
  const item =
    typeof value === 'string' && last.type === 'scalar'
      ? replaceScalar(source, last, value).text
      : formatFlowValue(value, style, indent);
  return insertAt(last.end, getFlowSeparator(source, indent) + item);
}

/** Replaces a pair with other entries. Its comments go above them, unless they move with an excerpt. */
export function replacePair(
  source: StyledText,
  map: MapNode,
  pair: YamlPair,
  entries: object,
  keepsComments: boolean,
): Splice {
  const { text, style } = source;
  const start = pair.key.lead;
  const [end, column] = [map.isFlow ? pair.value.end : findLineEnd(text, pair.value.end), getColumn(text, start)];
  const indent = findFlowIndent(source, pair.key);
  const pairs = map.isFlow
    ? formatFlowPairs(entries, style, indent).join(getFlowSeparator(source, indent))
    : formatBlockPairs(entries, style, column);
  const comments = keepsComments ? findComments(text, start, end, [pair.key, pair.value]) : [];
  const moved = new Set(comments.length > 0 ? pairs.match(/#[^\r\n]*/g) : []);
  const remaining = comments.filter((comment) => !moved.has(comment));
  return { start, end, text: padComments(text, start, formatCommentLines(source, remaining, start)) + pairs };
}

/** `entries` lists the nodes of each entry. Comments next to the entry always stay: they may be about its neighbour. */
function removeFromFlow(
  source: StyledText,
  container: YamlNode,
  entries: YamlNode[][],
  index: number,
  keepsComments: boolean,
): Splice {
  const { text } = source;
  const [previous, nodes = [], next] = [entries[index - 1]?.at(-1), entries[index], entries[index + 1]?.[0]];
  const [from = 0, to = 0] = [nodes[0]?.lead, nodes.at(-1)?.end];
  const start = next ? from : (previous?.end ?? container.start + 1);
  const end = next?.lead ?? (previous ? to : container.end - 1);
  const comments = [
    ...findComments(text, start, from, []),
    ...(keepsComments ? findComments(text, from, to, nodes) : []),
    ...findComments(text, to, end, []),
  ];
  const lines = padComments(text, start, formatCommentLines(source, comments, from));
  const blanks = lines === '' ? 0 : text.slice(end, findLineEnd(text, end)).search(/\S/);
  return blanks < 0 ? { start, end, text: lines.trimEnd() } : { start, end: end + blanks, text: lines };
}

/** Removes one entry of a block collection, which must have at least one more. */
function removeLines(
  { text, style }: StyledText,
  start: number,
  nodes: YamlNode[],
  next: number | undefined,
  keepsComments: boolean,
): Splice {
  const end = findLineEnd(text, nodes.at(-1)?.end ?? start);
  const comments = keepsComments ? findComments(text, start, end, nodes) : [];
  const newLine = style.eol + ' '.repeat(getColumn(text, start));
  if (comments.length > 0) return { start, end, text: comments.join(newLine) };
  // If the entry follows a dash on its line, the next entry moves up to that dash.
  if (next !== undefined && !isFirstOnLine(text, start))
    return { start, end: end + text.slice(end).search(/\S/), text: '' };
  const from = findLineStart(text, start);
  if (end < text.length) return { start: from, end: text.indexOf('\n', end) + 1, text: '' };
  return { start: Math.max(0, from - style.eol.length), end, text: '' };
}

/**
 * Removes a block map's pair with the line break before it, so that the splice does not overlap an insertion at the end
 * of its last line. Returns `undefined` if that would lose a comment or change a line ending.
 */
export function removeWithPreviousBreak(
  { text, style: { eol } }: StyledText,
  { key, value }: YamlPair,
  keepsComments: boolean,
): Splice | undefined {
  const [start, end] = [findLineStart(text, key.lead) - eol.length, findLineEnd(text, value.end)];
  const isPlainBreak = (at: number): boolean => text.startsWith(eol, at) && text[at - 1] !== '\r';
  if (!isPlainBreak(start) || !isPlainBreak(end)) return undefined;
  if (keepsComments && findComments(text, key.lead, end, [key, value]).length > 0) return undefined;
  return { start, end, text: '' };
}

export function removePair(source: StyledText, map: MapNode, pair: YamlPair, keepsComments: boolean): Splice {
  const index = map.pairs.indexOf(pair);
  if (map.isFlow) {
    const entries = map.pairs.map(({ key, value }) => [key, value]);
    return removeFromFlow(source, map, entries, index, keepsComments);
  }
  return removeLines(source, pair.key.lead, [pair.key, pair.value], map.pairs[index + 1]?.key.lead, keepsComments);
}

export function removeItem(source: StyledText, list: ListNode, index: number, keepsComments: boolean): Splice {
  if (list.isFlow) {
    const entries = list.items.map((item) => [item]);
    return removeFromFlow(source, list, entries, index, keepsComments);
  }
  const next = index + 1 < list.items.length ? findDash(source.text, list, index + 1) : undefined;
  return removeLines(
    source,
    findDash(source.text, list, index),
    list.items.slice(index, index + 1),
    next,
    keepsComments,
  );
}

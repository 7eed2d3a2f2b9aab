import { columnOf, commentsIn, dashOf, indentAt, isFirstOnLine, lineEnd, lineStart, type Style } from './layout.ts';
import { afterColon, blockPairs, Excerpt, flowPairs, flowText, itemText, scalarText } from './render.ts';
import { type ListNode, type MapNode, type Node, type Pair, skipBlanks } from './tree.ts';
import { plainOf } from './values.ts';

/** A replacement of a range of text. Each function here builds the smallest splice that makes one edit. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Page {
  text: string;
  style: Style;
}

const insertAt = (at: number, text: string): Splice => ({ start: at, end: at, text });

function findAfterColon({ text }: Page, { key }: Pair): number {
  const colon = skipBlanks(text, key.end);
  return text[colon] === ':' ? colon + 1 : key.end;
}

/** Returns the indentation of a flow collection's entries, or `undefined` if they do not start on a new line. */
function findFlowIndent({ text }: Page, first: Node | undefined): string | undefined {
  return first !== undefined && isFirstOnLine(text, first.lead) ? indentAt(text, first.lead) : undefined;
}

function getFlowSeparator({ style }: Page, indent: string | undefined): string {
  return indent === undefined ? ', ' : `,${style.eol}${indent}`;
}

/** Ends each comment with a line break, and indents the next line to the column of `at`. */
function formatCommentLines({ text, style }: Page, comments: readonly string[], at: number): string {
  return comments.map((comment) => comment + style.eol + ' '.repeat(columnOf(text, at))).join('');
}

/** A `#` begins a comment only after white space. */
function padComments(text: string, at: number, comments: string): string {
  return comments !== '' && /\S/.test(text[at - 1] ?? '') ? ` ${comments}` : comments;
}

export function excerptOf(source: Page, map: MapNode, pair: Pair): Excerpt {
  const { text } = source;
  const end = map.isFlow ? pair.value.end : lineEnd(text, pair.value.end);
  const column = map.isFlow ? indentAt(text, pair.key.lead).length : columnOf(text, pair.key.lead);
  return new Excerpt(plainOf(pair.value), text.slice(findAfterColon(source, pair), end), column, !map.isFlow);
}

/** Whether the node is an alias, or a scalar that is neither empty nor a block scalar. */
export function isWord({ text }: Page, { type, start, end }: Node): boolean {
  return (type === 'alias' || type === 'scalar') && start < end && text[start] !== '|' && text[start] !== '>';
}

/** Replaces a list item or the whole document. */
export function replaceNode({ text, style }: Page, node: Node, value: unknown): Splice {
  const { start, end } = node;
  const newLine = style.eol + ' '.repeat(columnOf(text, start));
  return { start, end, text: [...commentsIn(text, start, end, [node]), flowText(value, style)].join(newLine) };
}

/** Replaces a scalar, and keeps its style of quotes. */
export function respell({ text, style }: Page, node: Node, value: unknown): Splice {
  const quote = typeof value === 'string' ? text[node.start] : undefined;
  const formatted =
    quote === "'"
      ? `'${String(value).replaceAll("'", "''")}'`
      : quote === '"'
        ? JSON.stringify(value)
        : scalarText(value, style);
  return { start: node.start, end: node.end, text: formatted };
}

export function replaceValue(source: Page, map: MapNode, pair: Pair, value: unknown): Splice {
  const { text, style } = source;
  const start = findAfterColon(source, pair);
  if (map.isFlow) {
    const colon = text[start - 1] === ':' ? '' : ':';
    const end = Math.max(start, pair.value.end);
    const comments = formatCommentLines(source, commentsIn(text, start, end, [pair.value]), pair.key.lead);
    return { start, end, text: `${colon} ${comments}${flowText(value, style, findFlowIndent(source, pair.key))}` };
  }
  const [end, column] = [lineEnd(text, pair.value.end), columnOf(text, pair.key.lead)];
  const [first = '', ...more] = commentsIn(text, start, end, [pair.value]);
  const formatted = afterColon(value, style, column).replace(/^[^\r\n]*/, (line) => `${line} ${first}`.trimEnd());
  return { start, end, text: [formatted, ...more].join(style.eol + ' '.repeat(column)) };
}

export function insertPairs(source: Page, map: MapNode, after: Pair, entries: object): Splice {
  const { text, style } = source;
  if (map.isFlow) {
    const indent = findFlowIndent(source, map.pairs[0]?.key);
    const separator = getFlowSeparator(source, indent);
    return insertAt(after.value.end, separator + flowPairs(entries, style, indent).join(separator));
  }
  const column = columnOf(text, after.key.lead);
  return insertAt(lineEnd(text, after.value.end), style.eol + ' '.repeat(column) + blockPairs(entries, style, column));
}

export function appendItem(source: Page, list: ListNode, value: unknown): Splice {
  const { text, style } = source;
  const last = list.items.at(-1);
  if (!list.isFlow) {
    const column = columnOf(text, list.start);
    return insertAt(lineEnd(text, list.end), style.eol + ' '.repeat(column) + itemText(value, style, column));
  }
  if (last === undefined) return insertAt(list.start + 1, flowText(value, style));
  const indent = findFlowIndent(source, list.items[0]);
  // If the last item is quoted, the new one is quoted too.
  const item =
    typeof value === 'string' && last.type === 'scalar'
      ? respell(source, last, value).text
      : flowText(value, style, indent);
  return insertAt(last.end, getFlowSeparator(source, indent) + item);
}

/** Replaces a pair with other entries. Its comments go above them, unless they move with an excerpt. */
export function replacePair(source: Page, map: MapNode, pair: Pair, entries: object, keepsComments: boolean): Splice {
  const { text, style } = source;
  const start = pair.key.lead;
  const [end, column] = [map.isFlow ? pair.value.end : lineEnd(text, pair.value.end), columnOf(text, start)];
  const indent = findFlowIndent(source, pair.key);
  const pairs = map.isFlow
    ? flowPairs(entries, style, indent).join(getFlowSeparator(source, indent))
    : blockPairs(entries, style, column);
  const comments = keepsComments ? commentsIn(text, start, end, [pair.key, pair.value]) : [];
  const moved = new Set(comments.length > 0 ? pairs.match(/#[^\r\n]*/g) : []);
  const remaining = comments.filter((comment) => !moved.has(comment));
  return { start, end, text: padComments(text, start, formatCommentLines(source, remaining, start)) + pairs };
}

/** `entries` lists the nodes of each entry. Comments next to the entry always stay: they may be about its neighbour. */
function removeFromFlow(
  source: Page,
  container: Node,
  entries: Node[][],
  index: number,
  keepsComments: boolean,
): Splice {
  const { text } = source;
  const [previous, nodes = [], next] = [entries[index - 1]?.at(-1), entries[index], entries[index + 1]?.[0]];
  const [from = 0, to = 0] = [nodes[0]?.lead, nodes.at(-1)?.end];
  const start = next ? from : (previous?.end ?? container.start + 1);
  const end = next?.lead ?? (previous ? to : container.end - 1);
  const comments = [
    ...commentsIn(text, start, from, []),
    ...(keepsComments ? commentsIn(text, from, to, nodes) : []),
    ...commentsIn(text, to, end, []),
  ];
  const lines = padComments(text, start, formatCommentLines(source, comments, from));
  const blanks = lines === '' ? 0 : text.slice(end, lineEnd(text, end)).search(/\S/);
  return blanks < 0 ? { start, end, text: lines.trimEnd() } : { start, end: end + blanks, text: lines };
}

/** Removes one entry of a block collection, which must have at least one more. */
function removeLines(
  { text, style }: Page,
  start: number,
  nodes: Node[],
  next: number | undefined,
  keepsComments: boolean,
): Splice {
  const end = lineEnd(text, nodes.at(-1)?.end ?? start);
  const comments = keepsComments ? commentsIn(text, start, end, nodes) : [];
  const newLine = style.eol + ' '.repeat(columnOf(text, start));
  if (comments.length > 0) return { start, end, text: comments.join(newLine) };
  // If the entry follows a dash on its line, the next entry moves up to that dash.
  if (next !== undefined && !isFirstOnLine(text, start))
    return { start, end: end + text.slice(end).search(/\S/), text: '' };
  const from = lineStart(text, start);
  if (end < text.length) return { start: from, end: text.indexOf('\n', end) + 1, text: '' };
  return { start: Math.max(0, from - style.eol.length), end, text: '' };
}

export function removePair(source: Page, map: MapNode, pair: Pair, keepsComments: boolean): Splice {
  const index = map.pairs.indexOf(pair);
  if (map.isFlow) {
    const entries = map.pairs.map(({ key, value }) => [key, value]);
    return removeFromFlow(source, map, entries, index, keepsComments);
  }
  return removeLines(source, pair.key.lead, [pair.key, pair.value], map.pairs[index + 1]?.key.lead, keepsComments);
}

export function removeItem(source: Page, list: ListNode, index: number, keepsComments: boolean): Splice {
  if (list.isFlow) {
    const entries = list.items.map((item) => [item]);
    return removeFromFlow(source, list, entries, index, keepsComments);
  }
  const next = index + 1 < list.items.length ? dashOf(source.text, list, index + 1) : undefined;
  return removeLines(source, dashOf(source.text, list, index), list.items.slice(index, index + 1), next, keepsComments);
}

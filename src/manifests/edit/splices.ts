import { columnOf, commentsIn, dashOf, indentAt, isFirstOnLine, lineEnd, lineStart, type Style } from './layout.ts';
import { afterColon, blockPairs, Excerpt, flowPairs, flowText, itemText, scalarText } from './render.ts';
import { type ListNode, type MapNode, type Node, type Pair, skipBlanks } from './tree.ts';
import { plainOf } from './values.ts';

/** Each function here gives the smallest change of a document's text for one edit. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Page {
  text: string;
  style: Style;
}

const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

function afterColonOf({ text }: Page, { key }: Pair): number {
  const colon = skipBlanks(text, key.end);
  return text[colon] === ':' ? colon + 1 : key.end;
}

/** Set where the entries of a flow collection have a line each. */
function flowIndent({ text }: Page, first: Node | undefined): string | undefined {
  return first !== undefined && isFirstOnLine(text, first.lead) ? indentAt(text, first.lead) : undefined;
}

function flowSeparator({ style }: Page, indent: string | undefined): string {
  return indent === undefined ? ', ' : `,${style.eol}${indent}`;
}

/** Each comment ends its line, and what follows goes on below `at`. */
function commentLines({ text, style }: Page, comments: readonly string[], at: number): string {
  return comments.map((comment) => comment + style.eol + ' '.repeat(columnOf(text, at))).join('');
}

/** A `#` begins a comment only after white space. */
function spacedAt(text: string, at: number, comments: string): string {
  return comments !== '' && /\S/.test(text[at - 1] ?? '') ? ` ${comments}` : comments;
}

export function excerptOf(page: Page, map: MapNode, pair: Pair): Excerpt {
  const { text } = page;
  const end = map.isFlow ? pair.value.end : lineEnd(text, pair.value.end);
  const column = map.isFlow ? indentAt(text, pair.key.lead).length : columnOf(text, pair.key.lead);
  return new Excerpt(plainOf(pair.value), text.slice(afterColonOf(page, pair), end), column, !map.isFlow);
}

/** An alias, or a scalar that is neither empty nor a block of text. */
export function isWord({ text }: Page, { type, start, end }: Node): boolean {
  return (type === 'alias' || type === 'scalar') && start < end && text[start] !== '|' && text[start] !== '>';
}

/** For a list's item or the whole document. */
export function replaceNode({ text, style }: Page, node: Node, value: unknown): Splice {
  const { start, end } = node;
  const newLine = style.eol + ' '.repeat(columnOf(text, start));
  return { start, end, text: [...commentsIn(text, start, end, [node]), flowText(value, style)].join(newLine) };
}

/** A scalar keeps its kind of quotes. */
export function respell({ text, style }: Page, node: Node, value: unknown): Splice {
  const quote = typeof value === 'string' ? text[node.start] : undefined;
  const spelled =
    quote === "'"
      ? `'${String(value).replaceAll("'", "''")}'`
      : quote === '"'
        ? JSON.stringify(value)
        : scalarText(value, style);
  return { start: node.start, end: node.end, text: spelled };
}

export function replaceValue(page: Page, map: MapNode, pair: Pair, value: unknown): Splice {
  const { text, style } = page;
  const start = afterColonOf(page, pair);
  if (map.isFlow) {
    const colon = text[start - 1] === ':' ? '' : ':';
    const end = Math.max(start, pair.value.end);
    const comments = commentLines(page, commentsIn(text, start, end, [pair.value]), pair.key.lead);
    return { start, end, text: `${colon} ${comments}${flowText(value, style, flowIndent(page, pair.key))}` };
  }
  const [end, column] = [lineEnd(text, pair.value.end), columnOf(text, pair.key.lead)];
  const [first = '', ...more] = commentsIn(text, start, end, [pair.value]);
  const fresh = afterColon(value, style, column).replace(/^[^\r\n]*/, (line) => `${line} ${first}`.trimEnd());
  return { start, end, text: [fresh, ...more].join(style.eol + ' '.repeat(column)) };
}

export function insertPairs(page: Page, map: MapNode, after: Pair, entries: object): Splice {
  const { text, style } = page;
  if (map.isFlow) {
    const indent = flowIndent(page, map.pairs[0]?.key);
    const separator = flowSeparator(page, indent);
    return insertion(after.value.end, separator + flowPairs(entries, style, indent).join(separator));
  }
  const column = columnOf(text, after.key.lead);
  return insertion(lineEnd(text, after.value.end), style.eol + ' '.repeat(column) + blockPairs(entries, style, column));
}

export function appendItem(page: Page, list: ListNode, value: unknown): Splice {
  const { text, style } = page;
  const last = list.items.at(-1);
  if (!list.isFlow) {
    const column = columnOf(text, list.start);
    return insertion(lineEnd(text, list.end), style.eol + ' '.repeat(column) + itemText(value, style, column));
  }
  if (last === undefined) return insertion(list.start + 1, flowText(value, style));
  const indent = flowIndent(page, list.items[0]);
  // Beside quoted items, a new one is quoted too.
  const item =
    typeof value === 'string' && last.type === 'scalar'
      ? respell(page, last, value).text
      : flowText(value, style, indent);
  return insertion(last.end, flowSeparator(page, indent) + item);
}

/** Other keys take the place of this one. Its comments go above them, unless they travel in an excerpt. */
export function replacePair(page: Page, map: MapNode, pair: Pair, entries: object, keepsComments: boolean): Splice {
  const { text, style } = page;
  const start = pair.key.lead;
  const [end, column] = [map.isFlow ? pair.value.end : lineEnd(text, pair.value.end), columnOf(text, start)];
  const indent = flowIndent(page, pair.key);
  const pairs = map.isFlow
    ? flowPairs(entries, style, indent).join(flowSeparator(page, indent))
    : blockPairs(entries, style, column);
  const comments = keepsComments ? commentsIn(text, start, end, [pair.key, pair.value]) : [];
  const moved = new Set(comments.length > 0 ? pairs.match(/#[^\r\n]*/g) : []);
  const left = comments.filter((comment) => !moved.has(comment));
  return { start, end, text: spacedAt(text, start, commentLines(page, left, start)) + pairs };
}

/** `entries` has the nodes of each. The comments beside the entry stay in any case: they may be its neighbour's. */
function removeFromFlow(page: Page, container: Node, entries: Node[][], index: number, keepsComments: boolean): Splice {
  const { text } = page;
  const [previous, nodes = [], next] = [entries[index - 1]?.at(-1), entries[index], entries[index + 1]?.[0]];
  const [from = 0, to = 0] = [nodes[0]?.lead, nodes.at(-1)?.end];
  const start = next ? from : (previous?.end ?? container.start + 1);
  const end = next?.lead ?? (previous ? to : container.end - 1);
  const comments = [
    ...commentsIn(text, start, from, []),
    ...(keepsComments ? commentsIn(text, from, to, nodes) : []),
    ...commentsIn(text, to, end, []),
  ];
  const lines = spacedAt(text, start, commentLines(page, comments, from));
  const blanks = lines === '' ? 0 : text.slice(end, lineEnd(text, end)).search(/\S/);
  return blanks < 0 ? { start, end, text: lines.trimEnd() } : { start, end: end + blanks, text: lines };
}

/** Takes out one entry of a block; the block must have another. */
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
  // After a dash, what follows moves up to the dash.
  if (next !== undefined && !isFirstOnLine(text, start))
    return { start, end: end + text.slice(end).search(/\S/), text: '' };
  const from = lineStart(text, start);
  if (end < text.length) return { start: from, end: text.indexOf('\n', end) + 1, text: '' };
  return { start: Math.max(0, from - style.eol.length), end, text: '' };
}

export function removePair(page: Page, map: MapNode, pair: Pair, keepsComments: boolean): Splice {
  const index = map.pairs.indexOf(pair);
  if (map.isFlow) {
    const entries = map.pairs.map(({ key, value }) => [key, value]);
    return removeFromFlow(page, map, entries, index, keepsComments);
  }
  return removeLines(page, pair.key.lead, [pair.key, pair.value], map.pairs[index + 1]?.key.lead, keepsComments);
}

export function removeItem(page: Page, list: ListNode, index: number, keepsComments: boolean): Splice {
  if (list.isFlow) {
    const entries = list.items.map((item) => [item]);
    return removeFromFlow(page, list, entries, index, keepsComments);
  }
  const next = index + 1 < list.items.length ? dashOf(page.text, list, index + 1) : undefined;
  return removeLines(page, dashOf(page.text, list, index), list.items.slice(index, index + 1), next, keepsComments);
}

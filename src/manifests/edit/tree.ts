import { FAILSAFE_SCHEMA, load, type State, Type, YAMLException } from 'js-yaml';
import { resolvePlain, type Scalar } from './scalars.ts';

/** Offsets into the document's text. `lead` is before any anchor or tag, `start` after them. */
interface Span {
  lead: number;
  start: number;
  end: number;
  anchor?: string;
}

export interface ScalarNode extends Span {
  type: 'scalar';
  value: Scalar;
  /** As it is spelled, without quotes. */
  text: string;
}

export interface Pair {
  name: string;
  key: Node;
  value: Node;
}

export interface MapNode extends Span {
  type: 'map';
  isFlow: boolean;
  pairs: Pair[];
}

export interface ListNode extends Span {
  type: 'list';
  isFlow: boolean;
  items: Node[];
}

export interface AliasNode extends Span {
  type: 'alias';
  target: Node;
}

export type Node = ScalarNode | MapNode | ListNode | AliasNode;

export interface Tree {
  root: Node;
  hasAliases: boolean;
}

/** `line` counts from 0, within the document. */
export class SyntaxFault extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

// Scalars are resolved here, by Kubernetes's rules, and any tag is let through.
const anyTag = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));
const SCHEMA = FAILSAFE_SCHEMA.extend({ explicit: anyTag });
// Not `\s` and `.`: to the parser, a no-break space and a line separator are text.
const BLANKS = /(?:[ \t\r\n]+|#[^\r\n]*)*/y;
const PROPERTY = /[&!][^\s,[\]{}]*/y;

/** The offset after any white space and comments. */
export function skipBlanks(text: string, from: number): number {
  const next = text.charCodeAt(from);
  if (next > 35) return from;
  BLANKS.lastIndex = from;
  BLANKS.test(text);
  return BLANKS.lastIndex;
}

function skipProperties(text: string, lead: number): number {
  let at = lead;
  while (text[at] === '&' || text[at] === '!') {
    PROPERTY.lastIndex = at;
    PROPERTY.test(text);
    at = skipBlanks(text, PROPERTY.lastIndex);
  }
  return at;
}

function trimmed(text: string, start: number, end: number): number {
  let at = Math.min(end, text.length);
  while (at > start && text.charCodeAt(at - 1) <= 32) at--;
  return at;
}

function nothingAt(at: number): ScalarNode {
  return { type: 'scalar', lead: at, start: at, end: at, value: null, text: '' };
}

export function resolved(node: Node): Exclude<Node, AliasNode> {
  return node.type === 'alias' ? resolved(node.target) : node;
}

function pairOf(key: Node, value: Node): Pair {
  const named = resolved(key);
  // This is also how `{{ a template's expression }}` parses.
  if (named.type !== 'scalar') throw new Error('a key is itself a map or a list');
  // It would pass for a key of the outer map, and what it sets would go unseen.
  if (named.text[0] === '\u00a0') throw new Error('a line is indented with no-break spaces');
  return { name: named.text, key, value };
}

/** The parser reports keys and values as one series, without the values that a flow map leaves out. */
function pairsOf(text: string, children: Node[]): Pair[] {
  const pairs: Pair[] = [];
  for (let index = 0; index < children.length; index++) {
    const key = children[index] as Node;
    if (key.lead === key.end) continue;
    const value = text[skipBlanks(text, key.end)] === ':' ? children[++index] : undefined;
    pairs.push(pairOf(key, value ?? nothingAt(key.end)));
  }
  // A copy, since an array that has grown keeps spare room, and there are millions of them.
  return pairs.slice();
}

/** `[a: 1]` is a list of one map. */
function flowItemsOf(text: string, children: Node[]): Node[] {
  const items: Node[] = [];
  for (let index = 0; index < children.length; index++) {
    const item = children[index] as Node;
    const value = text[skipBlanks(text, item.end)] === ':' ? children[++index] : undefined;
    const { lead, start } = item;
    items.push(value ? { type: 'map', isFlow: true, lead, start, end: value.end, pairs: [pairOf(item, value)] } : item);
  }
  return items;
}

/** The parser reports no node for a dash that has nothing after it. */
function blockItemsOf(text: string, start: number, children: Node[], count: number): Node[] {
  if (children.length === count) return children.slice();
  const column = (at: number): number => at - text.lastIndexOf('\n', at);
  const items: Node[] = [];
  for (let [dash, index] = [start, 0]; items.length < count; ) {
    // After an empty item, the parser takes an outer list's dash for one of this list.
    if (column(dash) !== column(start)) throw new Error('an inner list ends in an empty item, which needs a null');
    const child = children[index];
    const item = child !== undefined && child.lead <= skipBlanks(text, dash + 1) ? child : nothingAt(dash + 1);
    if (item === child) index++;
    items.push(item);
    dash = skipProperties(text, skipBlanks(text, item.end));
  }
  return items;
}

interface Frame {
  opened: number;
  children: Node[];
  /** What the parser made of the last child. */
  lastResult: unknown;
}

type ParserState = State & { tag: string | null; anchor: string | null };

function scalarOf(text: string, lead: number, start: number, { position, result, tag }: ParserState): ScalarNode {
  const spelled = String(result ?? '');
  const isResolved = tag === '?' || /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag ?? '');
  // With `|+` the blank lines at the end are part of the value.
  const keepsBlanks = (text[start] === '|' || text[start] === '>') && /^.\d?\+/.test(text.slice(start, start + 3));
  const lastBreak = keepsBlanks ? text.lastIndexOf('\n', position - 1) : -1;
  const end = lastBreak > start ? lastBreak - Number(text[lastBreak - 1] === '\r') : trimmed(text, start, position);
  return { type: 'scalar', lead, start, end, value: isResolved ? resolvePlain(spelled) : spelled, text: spelled };
}

function nodeOf(
  text: string,
  { opened, children, lastResult }: Frame,
  state: ParserState,
  anchors: Map<string, Node>,
): Node {
  const lead = skipBlanks(text, opened);
  const start = skipProperties(text, lead);
  const { kind, position, result } = state;
  // Whatever could be a block map's first key is parsed as one, and handed up, without its tag, if no colon follows.
  const only = children.length === 1 && lastResult === result ? children[0] : undefined;
  if (kind === 'scalar')
    return only !== undefined && state.tag === null
      ? Object.assign(only, { lead })
      : scalarOf(text, lead, start, state);
  if (kind === 'mapping' || kind === 'sequence') {
    if (only !== undefined) return Object.assign(only, { lead });
    const isFlow = text[start] === (kind === 'mapping' ? '{' : '[');
    if (kind === 'sequence') {
      const items = isFlow ? flowItemsOf(text, children) : blockItemsOf(text, start, children, result.length);
      return { type: 'list', lead, start, end: isFlow ? position : (items.at(-1)?.end ?? start + 1), isFlow, items };
    }
    const pairs = pairsOf(text, children);
    return { type: 'map', lead, start, end: isFlow ? position : (pairs.at(-1)?.value.end ?? start), isFlow, pairs };
  }
  if (text[start] !== '*' || position <= start) return nothingAt(Math.min(opened, text.length));
  const end = trimmed(text, start, position);
  const target = anchors.get(text.slice(start + 1, end));
  if (target === undefined) throw new Error('an alias is inside its own anchor');
  return { type: 'alias', lead, start, end, target };
}

/** One document, with the place of every node. It accepts what Kubernetes accepts, such as a key given twice. */
export function parseTree(text: string): Tree {
  const anchors = new Map<string, Node>();
  const frames: Frame[] = [{ opened: 0, children: [], lastResult: undefined }];
  let [hasAliases, line] = [false, 0];
  const listener = (event: 'open' | 'close', state: State): void => {
    if (event === 'open') return void frames.push({ opened: state.position, children: [], lastResult: undefined });
    line = state.line;
    const node = nodeOf(text, frames.pop() as Frame, state as ParserState, anchors);
    const { anchor } = state as ParserState;
    if (anchor !== null) anchors.set(anchor, Object.assign(node, { anchor }));
    hasAliases ||= node.type === 'alias';
    const parent = frames.at(-1) as Frame;
    parent.children.push(node);
    parent.lastResult = state.result;
  };
  try {
    load(text, { schema: SCHEMA, json: true, listener });
  } catch (error) {
    if (error instanceof YAMLException) throw new SyntaxFault(error.reason, error.mark?.line ?? line);
    throw error instanceof Error ? new SyntaxFault(error.message, line) : error;
  }
  return { root: frames[0]?.children[0] ?? nothingAt(0), hasAliases };
}

import { FAILSAFE_SCHEMA, load, type State, Type, YAMLException } from 'js-yaml';
import { parsePlainScalar, type YamlScalar } from './scalars.ts';

/** Offsets into the document's text. `lead` is before any anchor or tag, and `start` is after them. */
interface Span {
  lead: number;
  start: number;
  end: number;
  anchor?: string;
}

export interface ScalarNode extends Span {
  type: 'scalar';
  value: YamlScalar;
  /** The scalar as a string, without quotes and before any conversion to a number or a boolean. */
  text: string;
}

export interface YamlPair {
  name: string;
  key: YamlNode;
  value: YamlNode;
}

export interface MapNode extends Span {
  type: 'map';
  isFlow: boolean;
  pairs: YamlPair[];
}

export interface ListNode extends Span {
  type: 'list';
  isFlow: boolean;
  items: YamlNode[];
}

export interface AliasNode extends Span {
  type: 'alias';
  target: YamlNode;
}

export type YamlNode = ScalarNode | MapNode | ListNode | AliasNode;

export interface YamlTree {
  root: YamlNode;
  /** The nodes that aliases refer to. */
  aliased: ReadonlySet<YamlNode>;
}

/** `line` counts from 0, within the document. */
export class YamlSyntaxError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

// This file resolves scalars itself, by Kubernetes's rules, so the schema leaves them as strings and allows any tag.
const anyTag = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));
const SCHEMA = FAILSAFE_SCHEMA.extend({ explicit: anyTag });
// This avoids `\s` and `.`, because the parser treats a no-break space and a Unicode line separator as text.
const BLANKS = /(?:[ \t\r\n]+|#[^\r\n]*)*/y;
const PROPERTY = /[&!][^\s,[\]{}]*/y;

/** Returns the offset after any white space and comments. */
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

function findTrimmedEnd(text: string, start: number, end: number): number {
  let at = Math.min(end, text.length);
  while (at > start && text.charCodeAt(at - 1) <= 32) at--;
  return at;
}

function createEmptyScalar(at: number): ScalarNode {
  return { type: 'scalar', lead: at, start: at, end: at, value: null, text: '' };
}

export function resolveAlias(node: YamlNode): Exclude<YamlNode, AliasNode> {
  return node.type === 'alias' ? resolveAlias(node.target) : node;
}

function createPair(key: YamlNode, value: YamlNode): YamlPair {
  const resolvedKey = resolveAlias(key);
  // A template expression such as `{{ .Values.name }}` also parses as a map that is used as a key.
  if (resolvedKey.type !== 'scalar') throw new Error('a key is itself a map or a list');
  // Such a key would be read as a key of the outer map, and the setting would be missed.
  if (resolvedKey.text[0] === '\u00a0') throw new Error('a line is indented with no-break spaces');
  return { name: resolvedKey.text, key, value };
}

/** The parser reports keys and values as one sequence, which has no node for a value that a flow map omits. */
function buildPairs(text: string, children: YamlNode[]): YamlPair[] {
  const pairs: YamlPair[] = [];
  for (let index = 0; index < children.length; index++) {
    const key = children[index] as YamlNode;
    if (key.lead === key.end) continue;
    const value = text[skipBlanks(text, key.end)] === ':' ? children[++index] : undefined;
    pairs.push(createPair(key, value ?? createEmptyScalar(key.end)));
  }
  // The array is copied, because one that has grown keeps spare capacity, and there can be millions of them.
  return pairs.slice();
}

/** `[a: 1]` is a list of one map. */
function buildFlowItems(text: string, children: YamlNode[]): YamlNode[] {
  const items: YamlNode[] = [];
  for (let index = 0; index < children.length; index++) {
    const item = children[index] as YamlNode;
    const value = text[skipBlanks(text, item.end)] === ':' ? children[++index] : undefined;
    const { lead, start } = item;
    items.push(
      value ? { type: 'map', isFlow: true, lead, start, end: value.end, pairs: [createPair(item, value)] } : item,
    );
  }
  return items;
}

/** The parser reports no node for a dash that has nothing after it. */
function buildBlockItems(text: string, start: number, children: YamlNode[], count: number): YamlNode[] {
  if (children.length === count) return children.slice();
  const column = (at: number): number => at - text.lastIndexOf('\n', at);
  const items: YamlNode[] = [];
  for (let [dash, index] = [start, 0]; items.length < count; ) {
    // After an empty item, the parser mistakes an outer list's dash for one of this list.
    if (column(dash) !== column(start)) throw new Error('an inner list ends in an empty item, which needs a null');
    const child = children[index];
    const item = child !== undefined && child.lead <= skipBlanks(text, dash + 1) ? child : createEmptyScalar(dash + 1);
    if (item === child) index++;
    items.push(item);
    dash = skipProperties(text, skipBlanks(text, item.end));
  }
  return items;
}

interface Frame {
  opened: number;
  children: YamlNode[];
  /** The value that the parser produced for the last child. */
  lastResult: unknown;
}

type ParserState = State & { tag: string | null; anchor: string | null };

function buildScalar(text: string, lead: number, start: number, { position, result, tag }: ParserState): ScalarNode {
  const content = String(result ?? '');
  const isResolved = tag === '?' || /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag ?? '');
  // With `|+` the blank lines at the end are part of the value.
  const keepsBlanks = (text[start] === '|' || text[start] === '>') && /^.\d?\+/.test(text.slice(start, start + 3));
  const lastBreak = keepsBlanks ? text.lastIndexOf('\n', position - 1) : -1;
  const end =
    lastBreak > start ? lastBreak - Number(text[lastBreak - 1] === '\r') : findTrimmedEnd(text, start, position);
  return { type: 'scalar', lead, start, end, value: isResolved ? parsePlainScalar(content) : content, text: content };
}

function buildNode(
  text: string,
  { opened, children, lastResult }: Frame,
  state: ParserState,
  anchors: Map<string, YamlNode>,
): YamlNode {
  const lead = skipBlanks(text, opened);
  const start = skipProperties(text, lead);
  const { kind, position, result } = state;
  // The parser first tries a node as a block map's first key. If no colon follows, it reuses that node without its tag.
  const onlyChild = children.length === 1 && lastResult === result ? children[0] : undefined;
  if (kind === 'scalar')
    return onlyChild !== undefined && state.tag === null
      ? Object.assign(onlyChild, { lead })
      : buildScalar(text, lead, start, state);
  if (kind === 'mapping' || kind === 'sequence') {
    if (onlyChild !== undefined) return Object.assign(onlyChild, { lead });
    const isFlow = text[start] === (kind === 'mapping' ? '{' : '[');
    if (kind === 'sequence') {
      const items = isFlow ? buildFlowItems(text, children) : buildBlockItems(text, start, children, result.length);
      return { type: 'list', lead, start, end: isFlow ? position : (items.at(-1)?.end ?? start + 1), isFlow, items };
    }
    const pairs = buildPairs(text, children);
    return { type: 'map', lead, start, end: isFlow ? position : (pairs.at(-1)?.value.end ?? start), isFlow, pairs };
  }
  if (text[start] !== '*' || position <= start) return createEmptyScalar(Math.min(opened, text.length));
  const end = findTrimmedEnd(text, start, position);
  const target = anchors.get(text.slice(start + 1, end));
  if (target === undefined) throw new Error('an alias is inside its own anchor');
  return { type: 'alias', lead, start, end, target };
}

const NO_NODES: ReadonlySet<YamlNode> = new Set();

/** Parses one document, with the offsets of every node. It accepts what Kubernetes accepts, such as a duplicate key. */
export function parseTree(text: string): YamlTree {
  const anchors = new Map<string, YamlNode>();
  const frames: Frame[] = [{ opened: 0, children: [], lastResult: undefined }];
  let aliased: Set<YamlNode> | undefined;
  let line = 0;
  const listener = (event: 'open' | 'close', state: State): void => {
    if (event === 'open') return void frames.push({ opened: state.position, children: [], lastResult: undefined });
    line = state.line;
    const node = buildNode(text, frames.pop() as Frame, state as ParserState, anchors);
    const { anchor } = state as ParserState;
    if (anchor !== null) anchors.set(anchor, Object.assign(node, { anchor }));
    if (node.type === 'alias') aliased = (aliased ?? new Set<YamlNode>()).add(node.target);
    const parent = frames.at(-1) as Frame;
    parent.children.push(node);
    parent.lastResult = state.result;
  };
  try {
    load(text, { schema: SCHEMA, json: true, listener });
  } catch (error) {
    if (error instanceof YAMLException) throw new YamlSyntaxError(error.reason, error.mark?.line ?? line);
    throw error instanceof Error ? new YamlSyntaxError(error.message, line) : error;
  }
  return { root: frames[0]?.children[0] ?? createEmptyScalar(0), aliased: aliased ?? NO_NODES };
}

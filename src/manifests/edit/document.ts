import type { KeyPath } from '../../model/spec.ts';
import { type Style, styleOf } from './layout.ts';
import type { Page, Splice } from './splices.ts';
import { type ListNode, type MapNode, type Node, type Pair, parseTree, resolved, type Tree } from './tree.ts';
import { entryOf } from './values.ts';

/** A node and what holds it. */
export interface Spot {
  node: Node;
  map?: MapNode;
  pair?: Pair;
  list?: ListNode;
  /** The key comes from another map, through `<<`. */
  isInherited?: boolean;
}

interface Edit {
  path: KeyPath;
  splice: Splice;
}

/** Whether one path leads into the other. */
function isInLine(one: KeyPath, other: KeyPath): boolean {
  for (let index = 0; index < one.length && index < other.length; index++)
    if (one[index] !== other[index]) return false;
  return true;
}

function step(node: Node, key: string | number): Spot | undefined {
  const holder = resolved(node);
  if (holder.type === 'list') {
    const item = typeof key === 'number' ? holder.items[key] : undefined;
    return item && { node: item, list: holder };
  }
  const entry = holder.type === 'map' && typeof key === 'string' ? entryOf(holder, key) : undefined;
  return entry && { node: entry.pair.value, map: entry.owner, pair: entry.pair, isInherited: entry.owner !== holder };
}

// With indexes, here and above: an iterator costs more than the step, and an object is looked into fifty times.
function spotAt(root: Node, path: KeyPath): Spot | undefined {
  let spot: Spot | undefined = { node: root };
  for (let index = 0; spot !== undefined && index < path.length; index++)
    spot = step(spot.node, path[index] as string | number);
  return spot;
}

/**
 * One YAML or JSON document, edited by splicing its text, so that every other byte stays.
 * Edits in separate places are collected, and the text is parsed again only when one is looked at.
 */
export class SourceDocument {
  /** The paths whose values have been taken as excerpts, comments and all. */
  taken: Set<string> | undefined;
  private readonly first: Tree;
  /** Of `text`; made again when it is needed. */
  private tree: Tree | undefined;
  private text: string;
  private proven: string | undefined;
  private cachedPage: Page | undefined;
  private pending: Edit[] = [];

  /** Throws `SyntaxFault`. */
  constructor(
    readonly original: string,
    readonly firstLine: number,
    private readonly eol: string,
    /** For a part of a larger document, whose habits it follows. */
    private readonly style?: Style,
  ) {
    this.text = original;
    this.first = parseTree(original);
    this.tree = this.first;
  }

  get hasAliases(): boolean {
    return this.first.hasAliases;
  }

  private get current(): Tree {
    this.tree ??= parseTree(this.text);
    return this.tree;
  }

  get page(): Page {
    this.cachedPage ??= { text: this.text, style: this.style ?? styleOf(this.text, this.current.root, this.eol) };
    return this.cachedPage;
  }

  /** `depth` is how far below the path the caller will look. */
  find(path: KeyPath, depth = 0): Spot | undefined {
    const isEdited = (edit: Edit): boolean => edit.path.length <= path.length + depth && isInLine(edit.path, path);
    if (this.pending.length > 0 && this.pending.some(isEdited)) this.settle();
    return spotAt(this.current.root, path);
  }

  /** Whether the path was there before any edit. */
  had(path: KeyPath): boolean {
    return spotAt(this.first.root, path) !== undefined;
  }

  /** The file's line before any edit: of this path, or of its nearest parent that was there. */
  lineOf(path: KeyPath): number {
    let spot: Spot = { node: this.first.root };
    for (const key of path) {
      const next = step(spot.node, key);
      if (next === undefined) break;
      spot = next;
    }
    const offset = (spot.pair?.key ?? spot.node).start;
    let line = this.firstLine;
    for (let at = this.original.indexOf('\n'); at >= 0 && at < offset; at = this.original.indexOf('\n', at + 1)) line++;
    return line;
  }

  /** For an edit that touches only the text of this path, and leaves its neighbours' places as they are. */
  queue(path: KeyPath, splice: Splice): void {
    this.pending.push({ path, splice });
    // Through an alias, one place has several paths.
    if (this.hasAliases) this.settle();
  }

  /** For any other edit. `plan` is given the document with nothing pending. */
  splice(plan: () => Splice | undefined): void {
    this.settle();
    const splice = plan();
    if (splice !== undefined) this.pending.push({ path: [], splice });
  }

  /** The text with all edits. Parsing it again proves that they left it readable. */
  toString(): string {
    this.settle();
    // The tree is not kept: with thousands of documents it would double the memory.
    if (this.tree === undefined && this.text !== this.proven) parseTree(this.text);
    this.proven = this.text;
    return this.text;
  }

  private settle(): void {
    if (this.pending.length === 0) return;
    // Where a map and its parent end on the same line, the inner one's new keys come first.
    const ordered = this.pending.toSorted((a, b) => a.splice.start - b.splice.start || b.path.length - a.path.length);
    let [text, at] = ['', 0];
    for (const { splice } of ordered) {
      const { start, end, text: replacement } = splice;
      if (start < at) throw new Error('Two edits overlap.');
      text += this.text.slice(at, start) + replacement;
      at = end;
    }
    // The parser ends a line there, and the editor would take the next line away with it.
    if (/\r(?![\r\n])/.test(this.text)) throw new Error('one of its lines ends in a carriage return alone.');
    this.text = text + this.text.slice(at);
    this.pending = [];
    this.cachedPage = undefined;
    this.tree = undefined;
  }
}

import type { KeyPath } from '../../model/spec.ts';
import { countLineBreaks } from '../../util/lines.ts';
import { EditedPaths } from './edited-paths.ts';
import { detectStyle, findLineEnd, type YamlStyle } from './layout.ts';
import type { Splice, StyledText } from './splices.ts';
import {
  type ListNode,
  type MapNode,
  parseTree,
  resolveAlias,
  type YamlNode,
  type YamlPair,
  type YamlTree,
} from './tree.ts';
import { findMapEntry } from './values.ts';

/** A node, together with the map or list that contains it. */
export interface NodeMatch {
  node: YamlNode;
  map?: MapNode;
  pair?: YamlPair;
  list?: ListNode;
  /** Whether the key is inherited from another map through `<<`. */
  isInherited?: boolean;
}

interface Edit {
  /** How deep in the document the new text is. */
  depth: number;
  splice: Splice;
}

function findChild(node: YamlNode, key: string | number): NodeMatch | undefined {
  const collection = resolveAlias(node);
  if (collection.type === 'list') {
    const item = typeof key === 'number' ? collection.items[key] : undefined;
    return item && { node: item, list: collection };
  }
  const entry = collection.type === 'map' && typeof key === 'string' ? findMapEntry(collection, key) : undefined;
  return (
    entry && { node: entry.pair.value, map: entry.owner, pair: entry.pair, isInherited: entry.owner !== collection }
  );
}

// This loop uses an index, because an iterator costs more than the lookup itself, and each object is
// searched about fifty times.
function findAtPath(root: YamlNode, path: KeyPath): NodeMatch | undefined {
  let match: NodeMatch | undefined = { node: root };
  for (let index = 0; match !== undefined && index < path.length; index++)
    match = findChild(match.node, path[index] as string | number);
  return match;
}

/**
 * One YAML or JSON document, edited by splicing its text, so that all other bytes are preserved. Edits in separate
 * places are batched, and the text is parsed again only when an edited path is read.
 */
export class SourceDocument {
  /** The paths whose values, with their comments, have been copied as excerpts. */
  takenPaths: Set<string> | undefined;
  private readonly originalTree: YamlTree;
  /** The tree of `text`. After an edit, it is parsed again on demand. */
  private tree: YamlTree | undefined;
  private text: string;
  private validatedText: string | undefined;
  private cachedSource: StyledText | undefined;
  private pending: Edit[] = [];
  private editedPaths: EditedPaths | undefined;
  /** The offset and line of the last `findLine`. Findings are mostly in order, so the next one counts on from there. */
  private lastLine = { offset: 0, index: 0 };

  /** Throws `YamlSyntaxError` if the text is not valid YAML. */
  constructor(
    readonly original: string,
    readonly firstLine: number,
    private readonly eol: string,
    /** Given for a part of a larger document, so that the part follows that document's formatting. */
    private readonly style?: YamlStyle,
  ) {
    this.text = original;
    this.originalTree = parseTree(original);
    this.tree = this.originalTree;
  }

  get hasAliases(): boolean {
    return this.originalTree.aliased.size > 0;
  }

  private get current(): YamlTree {
    this.tree ??= parseTree(this.text);
    return this.tree;
  }

  get source(): StyledText {
    this.cachedSource ??= { text: this.text, style: this.style ?? detectStyle(this.text, this.current.root, this.eol) };
    return this.cachedSource;
  }

  /** `depth` is how far below the path the caller will look. */
  find(path: KeyPath, depth = 0): NodeMatch | undefined {
    if (this.editedPaths?.affects(path, depth)) this.applyPendingEdits();
    return findAtPath(this.current.root, path);
  }

  /** Whether the path existed before any edit. */
  existedOriginally(path: KeyPath): boolean {
    return findAtPath(this.originalTree.root, path) !== undefined;
  }

  /** Returns the line of this path in the original file, or the line of its nearest parent that existed. */
  findLine(path: KeyPath): number {
    let match: NodeMatch = { node: this.originalTree.root };
    for (const key of path) {
      const next = findChild(match.node, key);
      if (next === undefined) break;
      match = next;
    }
    const offset = (match.pair?.key ?? match.node).start;
    const last = this.lastLine;
    const between = this.original.slice(Math.min(offset, last.offset), Math.max(offset, last.offset));
    last.index += Math.sign(offset - last.offset) * countLineBreaks(between);
    last.offset = offset;
    return this.firstLine + last.index;
  }

  /**
   * Queues an edit that changes only the text of this path, and does not move its siblings to other paths. `newKeys`
   * are the keys that it adds next to the path, and `isInside` says that it adds an item to the list at the path.
   */
  queue(path: KeyPath, splice: Splice, { newKeys = [] as readonly string[], isInside = false } = {}): void {
    this.pending.push({ depth: path.length + Number(isInside), splice });
    this.editedPaths ??= new EditedPaths();
    this.editedPaths.add(path);
    for (const key of newKeys) this.editedPaths.add([...path.slice(0, -1), key]);
    // Several paths lead to the text of an anchor, so an edit there cannot be batched by path.
    const isTouched = ({ lead, end }: YamlNode): boolean =>
      splice.end >= lead && splice.start <= findLineEnd(this.text, end);
    if (this.hasAliases && [...this.current.aliased].some(isTouched)) this.applyPendingEdits();
  }

  /** Makes an edit that `queue` cannot batch. Pending edits are applied before `buildSplice` is called. */
  splice(buildSplice: () => Splice | undefined): void {
    this.applyPendingEdits();
    const splice = buildSplice();
    if (splice !== undefined) this.queue([], splice);
  }

  /** Returns the text with all edits, and parses it again to check that it is still valid. */
  toString(): string {
    this.applyPendingEdits();
    // The tree is not kept: with thousands of documents it would double the memory.
    if (this.tree === undefined && this.text !== this.validatedText) parseTree(this.text);
    this.validatedText = this.text;
    return this.text;
  }

  private applyPendingEdits(): void {
    if (this.pending.length === 0) return;
    // An insertion comes before a removal that starts at the same offset. Where a collection and its parent end on the
    // same line, the inner one's new entries come first.
    const ordered = this.pending.toSorted(
      (a, b) => a.splice.start - b.splice.start || a.splice.end - b.splice.end || b.depth - a.depth,
    );
    let [text, at] = ['', 0];
    for (const { splice } of ordered) {
      const { start, end, text: replacement } = splice;
      if (start < at) throw new Error('Two edits overlap.');
      text += this.text.slice(at, start) + replacement;
      at = end;
    }
    // The parser treats a lone carriage return as a line break, but the editor does not, and would delete the next
    // line.
    if (/\r(?![\r\n])/.test(this.text)) throw new Error('one of its lines ends in a carriage return alone.');
    this.text = text + this.text.slice(at);
    this.pending = [];
    this.editedPaths = undefined;
    this.cachedSource = undefined;
    this.tree = undefined;
  }
}

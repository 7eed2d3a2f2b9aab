import { isDeepStrictEqual } from 'node:util';
import type { KeyPath } from '../../model/spec.ts';
import type { SourceDocument } from './document.ts';
import type { Excerpt } from './render.ts';
import * as splices from './splices.ts';
import { type AliasNode, resolveAlias, type YamlNode, type YamlPair } from './tree.ts';
import { findNonStrings, isMergeKey, listMapKeys, readNodeValue } from './values.ts';

/**
 * A path in a document, which need not exist yet. Reading follows aliases and merge keys, and sees earlier edits.
 * Removing a list item moves the later ones, so remove from the last to the first.
 */
export class Cursor {
  constructor(
    readonly document: SourceDocument,
    readonly path: KeyPath = [],
  ) {}

  at(...path: KeyPath): Cursor {
    return new Cursor(this.document, this.path.length === 0 ? path : this.path.concat(path));
  }

  get parent(): Cursor {
    return new Cursor(this.document, this.path.slice(0, -1));
  }

  /** Whether the key exists, even with no value. */
  get exists(): boolean {
    return this.document.find(this.path) !== undefined;
  }

  /** Whether the path has a value other than null. */
  get isSet(): boolean {
    const node = this.findNode();
    return node !== undefined && (node.type !== 'scalar' || node.value !== null);
  }

  get isMap(): boolean {
    return this.findNode()?.type === 'map';
  }

  /** The value as Kubernetes reads it, or `undefined` if the path does not exist. */
  get value(): unknown {
    const node = this.findNode(Number.POSITIVE_INFINITY);
    return node && readNodeValue(node);
  }

  /** The source text of a scalar, without quotes, so `1.20` and `no` are not turned into a number and a boolean. */
  get text(): string | undefined {
    const node = this.findNode();
    return node?.type === 'scalar' && node.value !== null ? node.text : undefined;
  }

  /** The key as Kubernetes parses it, before it converts the key to a string. */
  get keyValue(): unknown {
    const key = this.document.find(this.path)?.pair?.key;
    return key && readNodeValue(key);
  }

  /** The line number in the original file, before any edit. */
  get line(): number {
    return this.document.findLine(this.path);
  }

  keys(): string[] {
    const node = this.findNode(1);
    return node?.type === 'map' ? listMapKeys(node) : [];
  }

  items(): Cursor[] {
    const node = this.findNode();
    return node?.type === 'list' ? node.items.map((_, index) => this.at(index)) : [];
  }

  /** Lists the booleans and numbers at any depth, and the keys that Kubernetes changes, such as `on` and `1.10`. */
  listNonStrings(): { at: Cursor; isKey: boolean }[] {
    const node = this.findNode(Number.POSITIVE_INFINITY);
    return (node ? findNonStrings(node) : []).map(({ path, isKey }) => ({ at: this.at(...path), isKey }));
  }

  /** Sets the value and creates missing parents. A new key goes after the first key of `after` that exists, or last. */
  set(value: unknown, after: readonly string[] = []): void {
    const { document, path } = this;
    const match = document.find(path, Number.POSITIVE_INFINITY);
    if (match !== undefined && isDeepStrictEqual(readNodeValue(match.node), value)) return;
    if (match === undefined) {
      this.insert(value, after);
    } else if (match.isInherited) {
      this.override(value, after);
    } else {
      const canReplaceScalar = typeof value !== 'object' && splices.isInlineScalar(document.source, match.node);
      if (canReplaceScalar) document.queue(path, splices.replaceScalar(document.source, match.node, value));
      else this.replace(value);
    }
  }

  /** Sets the value only if there is none yet, and returns whether it did. */
  setDefault(value: unknown, after?: readonly string[]): boolean {
    if (this.isSet) return false;
    this.set(value, after);
    return true;
  }

  append(value: unknown): void {
    const list = this.findNode(Number.POSITIVE_INFINITY);
    if (list?.type === 'list')
      this.document.queue(this.path, splices.appendItem(this.document.source, list, value), { isInside: true });
    else this.set([value]);
  }

  /** Rewrites a flow list, or a list with flow items, in block style, so that block values can be added to it. */
  convertToBlock(): void {
    const isFlow = (node: YamlNode | undefined): boolean => node !== undefined && 'isFlow' in node && node.isFlow;
    const list = this.findNode(Number.POSITIVE_INFINITY);
    if (list?.type === 'list' && !isFlow(this.parent.findNode()) && (list.isFlow || list.items.some(isFlow)))
      this.replace(this.value);
  }

  /** Puts quotes around an unquoted scalar. */
  quote(): void {
    const node = this.findNode();
    if (node?.type !== 'scalar') return;
    const isAlias = this.document.find(this.path)?.node.type === 'alias';
    // Only the alias is replaced, because other uses of the anchor may need the number.
    const { start, end } = isAlias ? (this.document.find(this.path)?.node ?? node) : node;
    this.document.queue(this.path, { start, end, text: JSON.stringify(node.text) });
  }

  quoteKey(): void {
    const { key, name } = this.document.find(this.path)?.pair ?? {};
    if (key) this.document.queue(this.path, { start: key.start, end: key.end, text: JSON.stringify(name) });
  }

  rename(key: string): void {
    const { document } = this;
    if (!this.exists) return;
    while (this.hasDuplicateKey()) this.removeOne('first', true);
    const pair = document.find(this.path)?.pair;
    if (pair) document.queue(this.path, splices.replaceScalar(document.source, pair.key, key), { newKeys: [key] });
  }

  /**
   * Copies the value with its formatting and comments, for `set`, `append` or `replaceKeys`. The original stays until
   * it is removed.
   */
  takeExcerpt(): Excerpt | undefined {
    const { map, pair } = this.document.find(this.path, Number.POSITIVE_INFINITY) ?? {};
    if (map === undefined || pair === undefined) return undefined;
    this.document.takenPaths ??= new Set();
    this.document.takenPaths.add(JSON.stringify(this.path));
    return splices.createExcerpt(this.document.source, map, pair);
  }

  /** Removes the entry. Its comments stay, unless `takeExcerpt` has copied them or `withComments` is set. */
  remove({ withComments = false } = {}): void {
    const keepsComments = !this.clearTakenMark() && !withComments;
    if (typeof this.path.at(-1) === 'number') this.removeOne('last', keepsComments);
    else if (!this.queueRemoval(keepsComments)) while (this.exists) this.removeOne('last', keepsComments);
  }

  /** Removes the `old` keys from this map, and puts `entries` where the first of them was. */
  replaceKeys(old: readonly string[], entries: object): void {
    const { document } = this;
    const [first, ...others] = this.keys().filter((key) => old.includes(key));
    if (first === undefined) return;
    for (const key of others) this.at(key).remove();
    const firstKey = this.at(first);
    while (firstKey.hasDuplicateKey()) firstKey.removeOne('first', true);
    const { map, pair } = document.find(firstKey.path, Number.POSITIVE_INFINITY) ?? {};
    if (map === undefined || pair === undefined) return;
    const splice = splices.replacePair(document.source, map, pair, entries, !firstKey.clearTakenMark());
    document.queue(firstKey.path, splice, { newKeys: Object.keys(entries) });
  }

  private findNode(depth = 0): Exclude<YamlNode, AliasNode> | undefined {
    const match = this.document.find(this.path, depth);
    return match && resolveAlias(match.node);
  }

  private clearTakenMark(): boolean {
    return this.document.takenPaths?.delete(JSON.stringify(this.path)) ?? false;
  }

  private hasDuplicateKey(): boolean {
    const { map, pair } = this.document.find(this.path) ?? {};
    return map !== undefined && map.pairs.find(({ name }) => name === pair?.name) !== pair;
  }

  private replace(value: unknown): void {
    const { document, path } = this;
    document.splice(() => {
      const { node, map, pair } = document.find(path) ?? {};
      if (map && pair) return splices.replaceValue(document.source, map, pair, value);
      return node && splices.replaceNode(document.source, node, value);
    });
  }

  /** Overrides a key that is inherited through `<<`. The new key takes effect only if it comes after the `<<`. */
  private override(value: unknown, after: readonly string[]): void {
    const { document, parent } = this;
    document.splice(() => {
      const map = parent.findNode();
      const overridden = map?.type === 'map' && map.pairs.find(({ name }) => name === this.path.at(-1));
      return overridden ? splices.removePair(document.source, map, overridden, true) : undefined;
    });
    const map = parent.findNode();
    const fromLastMerge = map?.type === 'map' ? map.pairs.slice(map.pairs.findLastIndex(isMergeKey)) : [];
    const followsMerge = (key: string): boolean => fromLastMerge.some(({ name }) => name === key);
    this.insert(value, after.filter(followsMerge));
  }

  private insert(value: unknown, after: readonly string[]): void {
    const { document, path, parent } = this;
    const key = path.at(-1) ?? '';
    const map = parent.findNode();
    if (typeof key === 'number') {
      parent.append(value);
    } else if (map?.type === 'map' && map.pairs.length > 0) {
      const previous =
        after.map((name) => map.pairs.find((pair) => pair.name === name)).find(Boolean) ?? map.pairs.at(-1);
      document.queue(path, splices.insertPairs(document.source, map, previous as YamlPair, { [key]: value }));
    } else {
      parent.set({ [key]: value }, after);
    }
  }

  /** Batches the removal of a key that leaves its map and the other keys as they are. Returns whether it could. */
  private queueRemoval(keepsComments: boolean): boolean {
    const { document, path } = this;
    const { map, pair, isInherited } = document.find(path, Number.POSITIVE_INFINITY) ?? {};
    if (map === undefined || pair === undefined || isInherited || map.isFlow) return false;
    // The first key may follow a dash. And while it stays, no batch can leave the map empty.
    if (pair === map.pairs[0] || map.pairs.some(isMergeKey) || this.hasDuplicateKey()) return false;
    const splice = splices.removeWithPreviousBreak(document.source, pair, keepsComments);
    if (splice !== undefined) document.queue(path, splice);
    return splice !== undefined;
  }

  private removeOne(which: 'first' | 'last', keepsComments: boolean): void {
    const { document, path, parent } = this;
    // The entries are counted, so pending edits to the siblings must be made first.
    parent.findNode(1);
    const match = document.find(path);
    const collection = match?.map ?? match?.list;
    const count = collection?.type === 'map' ? collection.pairs.length : collection?.items.length;
    // A block collection cannot be empty, so it becomes `{}` or `[]`.
    const empty = collection?.isFlow === false && count === 1 && (collection.type === 'map' ? {} : []);
    if (empty && document.find(parent.path)?.node === collection && collection?.anchor === undefined) {
      parent.set(empty);
      return;
    }
    document.splice(() => {
      const { map, pair, list } = document.find(path) ?? {};
      const block = map ?? list;
      // This keeps the collection's anchor. The indentation is needed for a list whose dashes are not indented.
      if (empty && block) return { start: block.start, end: block.end, text: `  ${JSON.stringify(empty)}` };
      if (list !== undefined) return splices.removeItem(document.source, list, Number(path.at(-1)), keepsComments);
      const chosen = which === 'last' ? pair : map?.pairs.find(({ name }) => name === pair?.name);
      return map && chosen && splices.removePair(document.source, map, chosen, keepsComments);
    });
  }
}

import { isDeepStrictEqual } from 'node:util';
import type { KeyPath } from '../../model/spec.ts';
import type { SourceDocument } from './document.ts';
import type { Excerpt } from './render.ts';
import * as splices from './splices.ts';
import { type AliasNode, type Node, type Pair, resolved } from './tree.ts';
import { isMerge, namesOf, nonStringsIn, plainOf } from './values.ts';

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
    return new Cursor(this.document, this.path.length === 0 ? path : [...this.path, ...path]);
  }

  get parent(): Cursor {
    return new Cursor(this.document, this.path.slice(0, -1));
  }

  /** The key is there, even if with no value. */
  get exists(): boolean {
    return this.document.find(this.path) !== undefined;
  }

  /** It has a value other than null. */
  get isSet(): boolean {
    const node = this.node();
    return node !== undefined && (node.type !== 'scalar' || node.value !== null);
  }

  get isMap(): boolean {
    return this.node()?.type === 'map';
  }

  /** As Kubernetes reads it; `undefined` if it is not there. */
  get value(): unknown {
    const node = this.node(Number.POSITIVE_INFINITY);
    return node && plainOf(node);
  }

  /** A scalar as it is spelled, without quotes: `1.20` and `no` stay that. */
  get text(): string | undefined {
    const node = this.node();
    return node?.type === 'scalar' && node.value !== null ? node.text : undefined;
  }

  /** Its key as Kubernetes reads it, before it makes text of that. */
  get keyValue(): unknown {
    const key = this.document.find(this.path)?.pair?.key;
    return key && plainOf(key);
  }

  /** In the file as it was read. */
  get line(): number {
    return this.document.lineOf(this.path);
  }

  keys(): string[] {
    const node = this.node(1);
    return node?.type === 'map' ? namesOf(node) : [];
  }

  items(): Cursor[] {
    const node = this.node();
    return node?.type === 'list' ? node.items.map((_, index) => this.at(index)) : [];
  }

  /** The booleans and numbers at any depth, and keys such as `on` and `1.10` that are not read as they are spelled. */
  nonStrings(): { at: Cursor; isKey: boolean }[] {
    const node = this.node(Number.POSITIVE_INFINITY);
    return (node ? nonStringsIn(node) : []).map(({ path, isKey }) => ({ at: this.at(...path), isKey }));
  }

  /** Creates missing parents. A new key goes after the first of `after` that is there, or else last. */
  set(value: unknown, after: readonly string[] = []): void {
    const { document, path } = this;
    const spot = document.find(path, Number.POSITIVE_INFINITY);
    if (spot !== undefined && isDeepStrictEqual(plainOf(spot.node), value)) return;
    if (spot === undefined) {
      this.insert(value, after);
    } else if (spot.isInherited) {
      this.override(value, after);
    } else {
      const isRespelled = typeof value !== 'object' && splices.isWord(document.page, spot.node);
      if (isRespelled) document.queue(path, splices.respell(document.page, spot.node, value));
      else this.replace(value);
    }
  }

  /** Sets it only if it has no value, and says whether it did. */
  setDefault(value: unknown, after?: readonly string[]): boolean {
    if (this.isSet) return false;
    this.set(value, after);
    return true;
  }

  append(value: unknown): void {
    const list = this.node(Number.POSITIVE_INFINITY);
    if (list?.type === 'list') this.document.queue(this.path, splices.appendItem(this.document.page, list, value));
    else this.set([value]);
  }

  /** Writes a list in brackets, or one of maps in braces, as a block, so that it has room for other blocks. */
  unfold(): void {
    const isFlow = (node: Node | undefined): boolean => node !== undefined && 'isFlow' in node && node.isFlow;
    const list = this.node(Number.POSITIVE_INFINITY);
    if (list?.type === 'list' && !isFlow(this.parent.node()) && (list.isFlow || list.items.some(isFlow)))
      this.replace(this.value);
  }

  /** Puts quotes round an unquoted scalar. */
  quote(): void {
    const node = this.node();
    if (node?.type !== 'scalar') return;
    const isAlias = this.document.find(this.path)?.node.type === 'alias';
    // The anchor's other users may need the number.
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
    while (this.isDoubled()) this.removeOne('first', true);
    document.splice(() => {
      const pair = document.find(this.path)?.pair;
      return pair && splices.respell(document.page, pair.key, key);
    });
  }

  /** The value with its spelling and comments, for `set`, `append` or `replaceKeys`. It stays where it is until removed. */
  take(): Excerpt | undefined {
    const { map, pair } = this.document.find(this.path, Number.POSITIVE_INFINITY) ?? {};
    if (map === undefined || pair === undefined) return undefined;
    this.document.taken ??= new Set();
    this.document.taken.add(JSON.stringify(this.path));
    return splices.excerptOf(this.document.page, map, pair);
  }

  /** Its comments stay behind, unless it was taken or `withComments` is set. */
  remove({ withComments = false } = {}): void {
    const keepsComments = !this.wasTaken() && !withComments;
    if (typeof this.path.at(-1) === 'number') this.removeOne('last', keepsComments);
    else while (this.exists) this.removeOne('last', keepsComments);
  }

  /** In this map, puts `entries` where the first of the old keys stood, and removes those. */
  replaceKeys(old: readonly string[], entries: object): void {
    const { document } = this;
    const [first, ...others] = this.keys().filter((key) => old.includes(key));
    if (first === undefined) return;
    for (const key of others) this.at(key).remove();
    const place = this.at(first);
    while (place.isDoubled()) place.removeOne('first', true);
    document.splice(() => {
      const { map, pair } = document.find(place.path) ?? {};
      return map && pair && splices.replacePair(document.page, map, pair, entries, !place.wasTaken());
    });
  }

  private node(depth = 0): Exclude<Node, AliasNode> | undefined {
    const spot = this.document.find(this.path, depth);
    return spot && resolved(spot.node);
  }

  private wasTaken(): boolean {
    return this.document.taken?.delete(JSON.stringify(this.path)) ?? false;
  }

  private isDoubled(): boolean {
    const { map, pair } = this.document.find(this.path) ?? {};
    return map !== undefined && map.pairs.find(({ name }) => name === pair?.name) !== pair;
  }

  private replace(value: unknown): void {
    const { document, path } = this;
    document.splice(() => {
      const { node, map, pair } = document.find(path) ?? {};
      if (map && pair) return splices.replaceValue(document.page, map, pair, value);
      return node && splices.replaceNode(document.page, node, value);
    });
  }

  /** A key beats the one that a `<<` brings only if it comes after that. */
  private override(value: unknown, after: readonly string[]): void {
    const { document, parent } = this;
    document.splice(() => {
      const map = parent.node();
      const beaten = map?.type === 'map' && map.pairs.find(({ name }) => name === this.path.at(-1));
      return beaten ? splices.removePair(document.page, map, beaten, true) : undefined;
    });
    const map = parent.node();
    const later = map?.type === 'map' ? map.pairs.slice(map.pairs.findLastIndex(isMerge)) : [];
    const isLate = (key: string): boolean => later.some(({ name }) => name === key);
    this.insert(value, after.filter(isLate));
  }

  private insert(value: unknown, after: readonly string[]): void {
    const { document, path, parent } = this;
    const key = path.at(-1) ?? '';
    const map = parent.node();
    if (typeof key === 'number') {
      parent.append(value);
    } else if (map?.type === 'map' && map.pairs.length > 0) {
      const anchor =
        after.map((name) => map.pairs.find((pair) => pair.name === name)).find(Boolean) ?? map.pairs.at(-1);
      document.queue(path, splices.insertPairs(document.page, map, anchor as Pair, { [key]: value }));
    } else {
      parent.set({ [key]: value }, after);
    }
  }

  private removeOne(which: 'first' | 'last', keepsComments: boolean): void {
    const { document, path, parent } = this;
    const spot = document.find(path);
    const holder = spot?.map ?? spot?.list;
    const count = holder?.type === 'map' ? holder.pairs.length : holder?.items.length;
    // A block cannot be empty.
    const empty = holder?.isFlow === false && count === 1 && (holder.type === 'map' ? {} : []);
    if (empty && document.find(parent.path)?.node === holder && holder?.anchor === undefined) {
      parent.set(empty);
      return;
    }
    document.splice(() => {
      const { map, pair, list } = document.find(path) ?? {};
      const block = map ?? list;
      // An anchor stays. The indentation is for a list whose dashes are level with its key.
      if (empty && block) return { start: block.start, end: block.end, text: `  ${JSON.stringify(empty)}` };
      if (list !== undefined) return splices.removeItem(document.page, list, Number(path.at(-1)), keepsComments);
      const chosen = which === 'last' ? pair : map?.pairs.find(({ name }) => name === pair?.name);
      return map && chosen && splices.removePair(document.page, map, chosen, keepsComments);
    });
  }
}

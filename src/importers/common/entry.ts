import type { Cursor } from '../../manifests/edit/cursor.ts';
import type { KeyPath } from '../../model/spec.ts';

export type Scalar = string | number | boolean;

/** A key or list item of the source. Importers take what they have a place for, so what is left cannot be overlooked. */
export class Entry {
  scalar: Scalar | undefined;
  /** The scalar as the source spells it. */
  text: string | undefined;
  children: Entry[] = [];
  shape: 'scalar' | 'list' | 'map' | 'none' = 'none';
  isTaken = false;

  constructor(
    public path: KeyPath,
    readonly line: number,
  ) {}

  static from(cursor: Cursor): Entry {
    const entry = new Entry(cursor.path, cursor.line);
    const { text } = cursor;
    if (text !== undefined) {
      const value = cursor.value;
      // `0644` and `1.20` mean what they say.
      const isFaithful = typeof value === 'boolean' || (typeof value === 'number' && String(value) === text);
      entry.set(isFaithful ? value : text);
      entry.text = text;
    } else if (cursor.isSet) {
      entry.shape = cursor.isMap ? 'map' : 'list';
      entry.children = (cursor.isMap ? cursor.keys().map((key) => cursor.at(key)) : cursor.items()).map(Entry.from);
    }
    return entry;
  }

  get key(): string {
    return String(this.path.at(-1) ?? '');
  }

  /** For messages. A key ends at its first odd character, since `{token:abc}` makes a key of a value. */
  get name(): string {
    const part = (key: string | number): string =>
      typeof key === 'number' ? `[${key}]` : `.${key.replace(/[^\w./+-].*/s, '…').slice(0, 80)}`;
    return this.path.map(part).join('').replace(/^\./, '');
  }

  get exists(): boolean {
    return this.shape !== 'none' && !this.isTaken;
  }

  /** The children that nobody has taken. */
  get open(): Entry[] {
    return this.isTaken ? [] : this.children.filter(({ isTaken }) => !isTaken);
  }

  /** What is left of it; `undefined` once all of it is taken. */
  get value(): unknown {
    if (this.isTaken) return undefined;
    if (this.shape === 'scalar' || this.shape === 'none') return this.scalar ?? null;
    const left = this.open.map(({ key, value }) => [key, value] as const).filter(([, value]) => value !== undefined);
    if (left.length === 0 && this.children.length > 0) return undefined;
    return this.shape === 'map' ? Object.fromEntries(left) : left.map(([, value]) => value);
  }

  /** A key that is absent or taken gives an empty entry, at the line of its parent. */
  at(...keys: string[]): Entry {
    return keys.reduce<Entry>(
      (parent, key) => parent.open.find((child) => child.key === key) ?? new Entry([...parent.path, key], parent.line),
      this,
    );
  }

  set(scalar: Scalar): void {
    this.shape = 'scalar';
    this.scalar = scalar;
    this.text = String(scalar);
  }

  /** Makes a list of a scalar, with an item for each text. */
  setItems(texts: readonly string[]): void {
    this.shape = 'list';
    this.scalar = undefined;
    this.text = undefined;
    this.children = texts.map((text) => {
      const item = new Entry(this.path, this.line);
      item.set(text);
      return item;
    });
  }

  take(): unknown {
    const value = this.exists ? this.value : undefined;
    this.isTaken = true;
    return value;
  }

  takeText(): string | undefined {
    return this.take() === undefined ? undefined : this.text;
  }

  /** The items of a list, also where one item joins several with commas. */
  takeWords(): string[] {
    const words = [this.take() ?? []].flat().flatMap((item) => String(item).split(','));
    return words.map((word) => word.trim()).filter((word) => word !== '');
  }
}

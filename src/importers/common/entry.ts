import type { Cursor } from '../../manifests/edit/cursor.ts';
import { isMap, type KeyPath } from '../../model/spec.ts';

export type Scalar = string | number | boolean;

/** Where a setting is written. Without `file`, it is in the file that the user named. */
export interface SourcePlace {
  line: number;
  file?: string;
}

/** Finds where a line of some text comes from, such as a YAML document inside a script. */
export type LineLocator = (line: number) => SourcePlace;

/**
 * A key or list item of the file being imported. An importer takes (consumes) each entry that it converts, so whatever
 * remains can be copied to `config` or reported, and nothing is lost silently.
 */
export class ConfigEntry {
  scalar: Scalar | undefined;
  /** The scalar as it is written in the source. */
  text: string | undefined;
  children: ConfigEntry[] = [];
  shape: 'scalar' | 'list' | 'map' | 'none' = 'none';
  isTaken = false;

  readonly line: number;
  readonly file: string | undefined;

  constructor(
    public path: KeyPath,
    { line, file }: SourcePlace,
  ) {
    this.line = line;
    this.file = file;
  }

  static from(cursor: Cursor, locate: LineLocator = (line) => ({ line })): ConfigEntry {
    const entry = new ConfigEntry(cursor.path, locate(cursor.line));
    const { text } = cursor;
    if (text !== undefined) {
      const value = cursor.value;
      // Values such as `0644` and `1.20` stay text, because parsing them as numbers would change them.
      const isLossless = typeof value === 'boolean' || (typeof value === 'number' && String(value) === text);
      entry.set(isLossless ? value : text);
      entry.text = text;
    } else if (cursor.isSet) {
      entry.shape = cursor.isMap ? 'map' : 'list';
      entry.children = (cursor.isMap ? cursor.keys().map((key) => cursor.at(key)) : cursor.items()).map((child) =>
        ConfigEntry.from(child, locate),
      );
    }
    return entry;
  }

  /** Builds an entry from a computed value, all of whose parts come from one place. */
  static fromValue(value: unknown, place: SourcePlace, path: KeyPath = []): ConfigEntry {
    const entry = new ConfigEntry(path, place);
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') entry.set(value);
    else if (Array.isArray(value) || isMap(value)) {
      entry.shape = Array.isArray(value) ? 'list' : 'map';
      const parts = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
      entry.children = parts.map(([key, part]) => ConfigEntry.fromValue(part, place, [...path, key]));
    }
    return entry;
  }

  get key(): string {
    return String(this.path.at(-1) ?? '');
  }

  /**
   * The path, for messages. A key is cut at its first unusual character, because a typo such as `{token:abc}` makes a
   * secret value part of the key.
   */
  get name(): string {
    const formatKey = (key: string | number): string =>
      typeof key === 'number' ? `[${key}]` : `.${key.replace(/[^\w./+-].*/s, '…').slice(0, 80)}`;
    return this.path.map(formatKey).join('').replace(/^\./, '');
  }

  get exists(): boolean {
    return this.shape !== 'none' && !this.isTaken;
  }

  /** The children that have not been taken. */
  get remaining(): ConfigEntry[] {
    return this.isTaken ? [] : this.children.filter(({ isTaken }) => !isTaken);
  }

  /** The value without the parts that were taken, or `undefined` if all of it was taken. */
  get value(): unknown {
    if (this.isTaken) return undefined;
    if (this.shape === 'scalar' || this.shape === 'none') return this.scalar ?? null;
    const pairs = this.remaining
      .map(({ key, value }) => [key, value] as const)
      .filter(([, value]) => value !== undefined);
    if (pairs.length === 0 && this.children.length > 0) return undefined;
    return this.shape === 'map' ? Object.fromEntries(pairs) : pairs.map(([, value]) => value);
  }

  /** Looks up a nested key. A key that is absent or taken gives an empty entry with its parent's line number. */
  at(...keys: string[]): ConfigEntry {
    return keys.reduce<ConfigEntry>(
      (parent, key) =>
        parent.remaining.find((child) => child.key === key) ?? new ConfigEntry([...parent.path, key], parent),
      this,
    );
  }

  /** Gives the entry, and everything below it, a new path. */
  moveTo(path: KeyPath): this {
    this.path = path;
    for (const [index, child] of this.children.entries())
      child.moveTo([...path, this.shape === 'list' ? index : child.key]);
    return this;
  }

  /** Adds a child under this key, or else as the last item of a list. */
  attach(child: ConfigEntry, key: string | number = this.children.length): ConfigEntry {
    this.children.push(child.moveTo([...this.path, key]));
    return child;
  }

  /** Adds a key that the source implies but does not have. */
  add(key: string, value: unknown, place: SourcePlace = this): ConfigEntry {
    return this.attach(ConfigEntry.fromValue(value, place), key);
  }

  /** Takes over the value of another entry, and keeps its own path and place. */
  replaceWith({ shape, scalar, text, children }: ConfigEntry): void {
    Object.assign(this, { shape, scalar, text, children }).moveTo(this.path);
  }

  set(scalar: Scalar): void {
    this.shape = 'scalar';
    this.scalar = scalar;
    this.text = String(scalar);
  }

  /** Turns the entry into a list with one item for each text. */
  setItems(texts: readonly string[]): void {
    this.shape = 'list';
    this.scalar = undefined;
    this.text = undefined;
    this.children = texts.map((text) => {
      const item = new ConfigEntry(this.path, this);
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

  /** Takes the items of a list, splitting any item that joins several values with commas. */
  takeWords(): string[] {
    const words = [this.take() ?? []].flat().flatMap((item) => String(item).split(','));
    return words.map((word) => word.trim()).filter((word) => word !== '');
  }
}

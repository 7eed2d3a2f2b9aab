import { NOISE, NOISE_STARTS } from './clean.ts';
import { toCharCodes } from './line-splitter.ts';

/** The table has a column for each digit and letter, one for ignored characters, and one for the start of noise. */
const SYMBOLS = 36;
const IGNORED = SYMBOLS;
const MAYBE_NOISE = SYMBOLS + 1;
const COLUMNS = SYMBOLS + 2;
const NOISE_HERE = new RegExp(NOISE, 'y');

const COLUMN_OF = new Uint8Array(0x10000).fill(IGNORED);
for (let symbol = 0; symbol < SYMBOLS; symbol++) {
  const character = symbol.toString(SYMBOLS);
  COLUMN_OF[character.charCodeAt(0)] = symbol;
  COLUMN_OF[character.toUpperCase().charCodeAt(0)] = symbol;
}
for (const character of NOISE_STARTS) COLUMN_OF[character.charCodeAt(0)] = MAYBE_NOISE;

/**
 * Finds many literals in one pass (Aho-Corasick). It reads only letters and digits, so a literal is still found if a
 * line break, an escape or a colour code interrupts it.
 */
export class Prefilter<T> {
  /**
   * A state is the offset of its row, and a cell holds the next state. Where a literal ends or noise may begin, the
   * cell's bits are flipped, so that `scan` needs only one comparison for each character of the log.
   */
  private readonly table: Int32Array;
  /** For each state, the owners of the literals that end in it. */
  private readonly owners = new Map<number, T[]>();

  constructor(literals: readonly (readonly [literal: string, owner: T])[]) {
    this.table = new Int32Array(literals.reduce((sum, [{ length }]) => sum + length, 1) * COLUMNS);
    this.addTrie(literals);
    this.addFallbacks();
  }

  /** Adds the owners of the literals that end in `text` to `found`. Returns the state to resume from. */
  scan(text: string, from: number, found: T[], codes: Uint16Array = toCharCodes(text), start = 0): number {
    const { table } = this;
    const columnOf = COLUMN_OF;
    const end = start + text.length;
    let state = from;
    for (let at = start; at < end; at++) {
      const column = columnOf[codes[at] as number] as number;
      state = table[state + column] as number;
      if (state >= 0) continue;
      state = ~state;
      if (column === MAYBE_NOISE) {
        NOISE_HERE.lastIndex = at - start;
        if (NOISE_HERE.test(text)) at = start + NOISE_HERE.lastIndex - 1;
      } else for (const owner of this.owners.get(state) ?? []) if (!found.includes(owner)) found.push(owner);
    }
    return state;
  }

  private addTrie(literals: readonly (readonly [literal: string, owner: T])[]): void {
    let newest = 0;
    for (const [literal, owner] of literals) {
      let state = 0;
      for (const character of literal) {
        const cell = state + Number.parseInt(character, SYMBOLS);
        if (this.table[cell] === 0) {
          newest += COLUMNS;
          this.table[cell] = newest;
        }
        state = this.table[cell] ?? 0;
      }
      this.addOwners(state, [owner]);
    }
  }

  /** Fills each missing transition with that of the state's longest proper suffix, breadth first. */
  private addFallbacks(): void {
    const { table } = this;
    const queue = [{ state: 0, suffix: 0 }];
    for (const { state, suffix } of queue) {
      for (let symbol = 0; symbol < SYMBOLS; symbol++) {
        const child = table[state + symbol] ?? 0;
        const fallback = state === 0 ? 0 : (table[suffix + symbol] ?? 0);
        if (child === 0) {
          table[state + symbol] = fallback;
          continue;
        }
        if (fallback < 0) this.addOwners(child, this.owners.get(~fallback) ?? []);
        if (this.owners.has(child)) table[state + symbol] = ~child;
        queue.push({ state: child, suffix: fallback < 0 ? ~fallback : fallback });
      }
      table[state + IGNORED] = state;
      table[state + MAYBE_NOISE] = ~state;
    }
  }

  private addOwners(state: number, owners: readonly T[]): void {
    this.owners.set(state, [...(this.owners.get(state) ?? []), ...owners]);
  }
}

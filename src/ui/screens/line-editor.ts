import { createInterface, type Interface } from 'node:readline/promises';
import { PassThrough } from 'node:stream';
import type { KeyPress } from './keyboard.ts';

// This is enough to paste all the hosts of the largest cluster at once.
const MAX_LENGTH = 20_000;
/** The other keys of readline submit the line, suspend the process, or work on a history. */
const EDITING_KEYS = {
  plain: ['left', 'right', 'home', 'end', 'backspace', 'delete'],
  ctrl: [...'abdefhkuwy', 'left', 'right', 'backspace', 'delete'],
  meta: [...'bdfy', 'backspace', 'delete'],
};

/**
 * The text and cursor of a field. Node's readline does the editing, so the keys are those of a shell. The maintained
 * inputs for Ink have no Home, End or Delete.
 */
export class LineEditor {
  private readonly readline: Interface = createInterface({ input: new PassThrough(), terminal: true, historySize: 0 });
  /** The suggested text stays selected until the first key, so typing replaces it. */
  isSelected: boolean;

  constructor(suggested: string) {
    this.readline.write(suggested.replace(/\p{Cc}/gu, ' '));
    this.isSelected = suggested !== '';
  }

  get text(): string {
    return this.readline.line;
  }

  get cursor(): number {
    return this.readline.cursor;
  }

  clear(): void {
    this.readline.write(null, { name: 'end' });
    this.readline.write(null, { ctrl: true, name: 'u' });
  }

  /** Returns whether the key was one that types, deletes or moves. */
  handleKey(key: KeyPress): boolean {
    const { text, name = '', ctrl, meta } = key;
    if (text === '' && !EDITING_KEYS[ctrl ? 'ctrl' : meta ? 'meta' : 'plain'].includes(name)) return false;
    if (this.isSelected && (text !== '' || name === 'delete')) this.clear();
    this.isSelected = false;
    if (text !== '') this.readline.write(text.slice(0, MAX_LENGTH - this.text.length));
    // readline takes Ctrl-D on an empty line for the end of its input.
    else this.readline.write(null, ctrl && name === 'd' ? { name: 'delete' } : key);
    return true;
  }
}

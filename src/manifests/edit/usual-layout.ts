import { resolvePlain } from './scalars.ts';
import type { ListNode, MapNode, Node, Pair, ScalarNode } from './tree.ts';

// The bounds keep nesting below js-yaml's limit, and a huge line from filling the pattern's stack.
const INDENT = / {0,80}(?! )/.source;
const DASH = /- +(?! )/.source;
const KEY = /\w[\w./-]*/.source;
const PLAIN = /(?:[\w$()+./;<=\\^~]|-(?=[!-9;-~]))[^ :\r\n]*(?:(?::(?=[^ \r\n])| +(?=[^ :#\r\n]))[^ :\r\n]*){0,200}/
  .source;
const QUOTED = /"[^"\\\r\n]*"|'[^'\r\n]*'/.source;
const WORD = /[\w/][\w./=-]*/.source;
const FLOW = String.raw`\{\}|\[ *(?:(?:${WORD}|${QUOTED})(?:, *(?:${WORD}|${QUOTED})){0,200} *)?\]`;
const END = /(?:(?<![^ \n])#[^\r\n]*)?(?:\r?\n|$)/.source;

const LINE = new RegExp(
  String.raw`(${INDENT})(${DASH})?(?:(${KEY})(:(?: +(?! )|(?![^\r\n]))))?(?:(${PLAIN}|${QUOTED}|${FLOW}) *)?${END}`,
  'y',
);
const FLOW_ITEM = new RegExp(`${WORD}|${QUOTED}`, 'g');
const START = /^--- *\r?\n/;
const UNUSUAL_CHARACTER = /[^\n\r -~\xa0-\ud7ff]/;

/** In place of a column. Every block ends at either. */
const [AT_END, UNUSUAL] = [-1, -2];

function scalarAt(start: number, text: string, value: ScalarNode['value'], length = text.length): ScalarNode {
  return { type: 'scalar', lead: start, start, end: start + length, value, text };
}

function valueAt(start: number, source: string): Node {
  const first = source[0];
  const end = start + source.length;
  if (first === '{') return { type: 'map', lead: start, start, end, isFlow: true, pairs: [] };
  if (first === '[') {
    const items = Array.from(source.matchAll(FLOW_ITEM), (item) => valueAt(start + item.index, item[0]));
    return { type: 'list', lead: start, start, end, isFlow: true, items };
  }
  if (first !== '"' && first !== "'") return scalarAt(start, source, resolvePlain(source));
  const text = source.slice(1, -1);
  return scalarAt(start, text, text, source.length);
}

/** Its fields describe the part of the current line that has not been taken yet. */
class Reader {
  column = 0;
  private start = 0;
  /** With the spaces after them. */
  private dash: string | undefined;
  private colon: string | undefined;
  private key: string | undefined;
  private value: string | undefined;

  constructor(
    private readonly text: string,
    private nextLine: number,
  ) {
    this.advance();
  }

  block(): Node {
    return this.dash === undefined ? this.map() : this.list();
  }

  private advance(): void {
    this.column = this.readLine();
  }

  /** Goes to the next line that is not blank, and gives its column. */
  private readLine(): number {
    while (this.nextLine < this.text.length) {
      LINE.lastIndex = this.nextLine;
      const match = LINE.exec(this.text);
      if (match === null) return UNUSUAL;
      const column = (match[1] as string).length;
      this.start = this.nextLine + column;
      this.nextLine = LINE.lastIndex;
      // Not by destructuring, which takes as long as the match until it has been optimised.
      this.dash = match[2];
      this.key = match[3];
      this.colon = match[4];
      this.value = match[5];
      if (this.key !== undefined || (this.dash !== undefined && this.value !== undefined)) return column;
      if (this.dash !== undefined || this.value !== undefined) return UNUSUAL;
    }
    return AT_END;
  }

  private map(): MapNode {
    const { column, start } = this;
    const pairs: Pair[] = [];
    let end = start;
    while (this.column === column && this.dash === undefined) {
      const name = this.key as string;
      const key = scalarAt(this.start, name, resolvePlain(name));
      const value = this.valueAfter(key.end, column);
      pairs.push({ name, key, value });
      end = value.end;
    }
    return { type: 'map', lead: start, start, end, isFlow: false, pairs: pairs.slice() };
  }

  private valueAfter(keyEnd: number, keyColumn: number): Node {
    const { colon = '', value } = this;
    this.advance();
    if (value !== undefined) return valueAt(keyEnd + colon.length, value);
    const isNested = this.column > keyColumn || (this.column === keyColumn && this.dash !== undefined);
    return isNested ? this.block() : scalarAt(keyEnd + 1, '', null);
  }

  private list(): ListNode {
    const { column, start } = this;
    const items: Node[] = [];
    while (this.column === column && this.dash !== undefined) {
      this.column += this.dash.length;
      this.start += this.dash.length;
      this.dash = undefined;
      if (this.key !== undefined) items.push(this.map());
      else {
        items.push(valueAt(this.start, this.value as string));
        this.advance();
      }
    }
    return { type: 'list', lead: start, start, end: (items.at(-1) as Node).end, isFlow: false, items: items.slice() };
  }
}

/**
 * A short cut for the layout of most manifests: blocks, with each value on one line. It gives the very tree that
 * js-yaml would, and `undefined` for anything else, faults included.
 */
export function parseUsualLayout(text: string): Node | undefined {
  if (UNUSUAL_CHARACTER.test(text)) return undefined;
  const reader = new Reader(text, START.exec(text)?.[0].length ?? 0);
  const root = reader.column < 0 ? undefined : reader.block();
  return reader.column === AT_END ? root : undefined;
}

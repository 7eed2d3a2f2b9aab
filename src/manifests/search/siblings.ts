import { endsInComment, type SourceText, type TextPosition } from './source-text.ts';

/** The other keys of the map that a key is in, read without knowing the file's syntax. */
export interface Siblings {
  /** Nearest first. A value is given only if it is a single word. */
  entries: { key: string; word?: string }[];
  /** The key under which the map stands. */
  parent?: string;
}

const MAX_LINES = 200;
const MAX_CHARACTERS = 4000;

const ENTRY = /([\w-]+)\\*["']?\s*(?::{1,3}|=>?)\s*\\*["']?(?:([A-Za-z]+)(?![\w.(${-]))?/;
const ENTRY_AT_START = new RegExp(`^["']?${ENTRY.source}`);
const INLINE_TOKEN = new RegExp(`[{}()]|---|(?:(?<=\\\\n)|(?<![\\w\\\\-]))${ENTRY.source}`, 'g');
/** `+` starts the lines that a diff adds. */
const INDENT = /^\+?\s*(-\s+)*/;
const TEMPLATE_LINE = /^\s*(\{[{%#]|<%|%\{|\$\{|$)/;
const END_OF_DOCUMENT = /^\s*(---|[A-Z_]+\s*$)|<<[-~]?\s*["']?[A-Z]/;

type Entry = Siblings['entries'][number] & { distance: number };

const sortByDistance = (entries: Entry[]): Entry[] => entries.sort((a, b) => a.distance - b.distance);

/** The key starts its line, so its siblings are the lines with the same indentation. */
function readBlock({ lines }: SourceText, lineIndex: number): Siblings {
  const [{ length: column }, dash] = INDENT.exec(lines[lineIndex] ?? '') ?? [''];
  const entries: Entry[] = [];
  let parent: string | undefined;
  for (const step of dash === undefined ? [1, -1] : [1]) {
    for (let distance = 1; distance <= MAX_LINES; distance++) {
      const line = lines[lineIndex + step * distance]?.slice(0, column + 200);
      if (line === undefined) break;
      const [{ length: indent }, startsItem] = INDENT.exec(line) ?? [''];
      if (indent > column || TEMPLATE_LINE.test(line) || endsInComment(line.slice(0, indent + 2))) continue;
      const [, key, word] = ENTRY_AT_START.exec(line.slice(indent)) ?? [];
      if (indent < column && step < 0) parent = key;
      if (indent < column || END_OF_DOCUMENT.test(line) || (startsItem && step > 0)) break;
      if (key !== undefined) entries.push({ key, word, distance });
      if (startsItem) break;
    }
  }
  return { entries: sortByDistance(entries), parent };
}

/** The key is inside a line, so its siblings are the keys between the same brackets. */
function readInline({ text }: SourceText, offset: number): Siblings {
  const start = Math.max(0, offset - MAX_CHARACTERS);
  const tokens = [...text.slice(start, offset + MAX_CHARACTERS).matchAll(INLINE_TOKEN)];
  const [earlier, later] = [
    tokens.filter(({ index }) => start + index < offset),
    tokens.filter(({ index }) => start + index >= offset),
  ];
  const entries: Entry[] = [];
  for (const [side, opening] of [
    [later, '{('],
    [earlier.reverse(), '})'],
  ] as const) {
    let depth = 0;
    for (const { 0: token, 1: key, 2: word, index } of side) {
      if (key === undefined) depth += opening.includes(token) ? 1 : -1;
      else if (depth === 0) entries.push({ key, word, distance: Math.abs(start + index - offset) });
      if (depth < 0) break;
    }
  }
  return { entries: sortByDistance(entries) };
}

/** `lead` is the text before the key on its line, and the position is in the key's value. */
export function readSiblings(
  source: SourceText,
  { offset, lineIndex, before, after }: TextPosition,
  lead: string,
): Siblings {
  const isAlone = /^["']?$/.test(lead.replace(INDENT, '')) && !/\bkind\\*["']?\s*[:=]|\\nkind:/i.test(after);
  return isAlone ? readBlock(source, lineIndex) : readInline(source, offset - before.length + lead.length);
}

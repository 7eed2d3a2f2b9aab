import { stripVTControlCharacters } from 'node:util';
import wrapAnsi from 'wrap-ansi';

/** `yaml` marks a line of a YAML file, whose key a screen shows in colour. */
export type Tone = 'heading' | 'dim' | 'good' | 'warning' | 'error' | 'accent' | 'yaml';

/** One line of output. Printed reports and the wizard's screens both use it. */
export interface Line {
  text: string;
  tone?: Tone;
  /** Set for a command, which could not be pasted if it were wrapped. */
  isUnbreakable?: boolean;
  /** The indent of continuation lines. Defaults to the line's own indent. */
  hangingIndent?: number;
}

export interface Page {
  title: string;
  lines: Line[];
}

export const BLANK: Line = { text: '' };

/** Removes control characters, so that text from files, hosts and commands cannot control the terminal. */
export function sanitize(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\t', '  ')
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, ' ');
}

/** wrap-ansi has no hanging indent, so the first row is wrapped separately from the narrower rows after it. */
function wrapText(text: string, width: number, hangingIndent: number, hard: boolean): string[] {
  // No character is wider than two columns. Most lines return here, which avoids wrap-ansi's slow measuring.
  if (text.replace(/[^ -~]/g, '  ').length <= width) return [text];
  const [first = ''] = wrapAnsi(text, width, { hard, trim: false }).split('\n', 1);
  // wrap-ansi normalizes its text.
  const rest = text.normalize().slice(first.length).trim();
  if (rest === '') return [text];
  const rows = wrapAnsi(rest, width - hangingIndent, { hard }).split('\n');
  // A leading mark or label stays on the same row as a word that is too long for any row.
  const firstRow = !hard && first.trimEnd().length <= hangingIndent ? first + rows.shift() : first.trimEnd();
  return [...(firstRow === '' ? [] : [firstRow]), ...rows.map((row) => ' '.repeat(hangingIndent) + row)];
}

/** On a wizard screen every line must fit the width. In printed output, a command, path or URL is never split. */
export function wrapLines(lines: readonly Line[], width: number, medium: 'screen' | 'print'): Line[] {
  return lines.flatMap(({ text, tone, isUnbreakable, hangingIndent }) =>
    text.split('\n').flatMap((part, index) => {
      const sanitized = sanitize(part);
      const indent = Math.min(hangingIndent ?? sanitized.search(/\S|$/), Math.floor(width / 2));
      const line = index > 0 && hangingIndent !== undefined ? ' '.repeat(indent) + sanitized : sanitized;
      const parts = isUnbreakable && medium === 'print' ? [line] : wrapText(line, width, indent, medium === 'screen');
      return parts.map((piece) => ({ text: piece, tone }));
    }),
  );
}

/** Wraps a line, and ends it with an ellipsis if it needs more than `maxRows` rows. */
export function wrapToRows(line: Line, width: number, maxRows: number): Line[] {
  const rows = wrapLines([line], width - 1, 'screen');
  const isCut = (index: number): boolean => index === maxRows - 1 && rows.length > maxRows;
  return rows.slice(0, maxRows).map((row, index) => (isCut(index) ? { ...row, text: `${row.text}…` } : row));
}

export function command(text: string, indent = 2): Line {
  return { text: ' '.repeat(indent) + text, isUnbreakable: true, hangingIndent: indent + 2 };
}

/** Joins the blocks that are not empty, with a blank line between them. */
export function paragraphs(...blocks: (readonly Line[])[]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : [BLANK, ...block]));
}

/** Names a folder in a sentence, where a path that ends with a dot would read as punctuation. */
export function describeFolder(folder: string): string {
  return /^\.\/*$/.test(folder) ? 'this folder' : folder.replace(/\.$/, './');
}

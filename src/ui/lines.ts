import { stripVTControlCharacters } from 'node:util';
import wrapAnsi from 'wrap-ansi';

export type Tone = 'heading' | 'dim' | 'good' | 'warning' | 'error' | 'accent';

/** One line of output. The same lines are printed and drawn on a screen. */
export interface Line {
  text: string;
  tone?: Tone;
  /** A command: breaking it would spoil it for pasting. */
  isUnbreakable?: boolean;
  /** How far its continuation lines are indented; by default as far as itself. */
  hang?: number;
}

export const BLANK: Line = { text: '' };

/** Text from files, hosts and programs must not steer the terminal. */
export function sanitize(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\t', '  ')
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, ' ');
}

/** wrap-ansi has no hanging indent, so it is asked for the first row, and then for the narrower rest. */
function wrapText(text: string, width: number, hang: number, hard: boolean): string[] {
  // No character is wider than two columns. Most lines end here, which matters since wrap-ansi measures slowly.
  if (text.replace(/[^ -~]/g, '  ').length <= width) return [text];
  const [first = ''] = wrapAnsi(text, width, { hard, trim: false }).split('\n', 1);
  // wrap-ansi normalizes its text.
  const rest = text.normalize().slice(first.length).trim();
  if (rest === '') return [text];
  const rows = wrapAnsi(rest, width - hang, { hard }).split('\n');
  // A mark or a label stays with a word that fits on no row.
  const top = !hard && first.trimEnd().length <= hang ? first + rows.shift() : first.trimEnd();
  return [...(top === '' ? [] : [top]), ...rows.map((row) => ' '.repeat(hang) + row)];
}

/** On a screen every line must fit. In print, a command, path or URL stays whole. */
export function wrapped(lines: readonly Line[], width: number, medium: 'screen' | 'print'): Line[] {
  return lines.flatMap(({ text, tone, isUnbreakable, hang }) =>
    text.split('\n').flatMap((part, index) => {
      const own = sanitize(part);
      const indent = Math.min(hang ?? own.search(/\S|$/), Math.floor(width / 2));
      const line = index > 0 && hang !== undefined ? ' '.repeat(indent) + own : own;
      const parts = isUnbreakable && medium === 'print' ? [line] : wrapText(line, width, indent, medium === 'screen');
      return parts.map((piece) => ({ text: piece, tone }));
    }),
  );
}

const wrappedPages = new WeakMap<readonly Line[], { width: number; rows: Line[] }>();

/** For a long page that is drawn again at every key: it is wrapped again only when the width changes. */
export function wrapPage(lines: readonly Line[], width: number): Line[] {
  const known = wrappedPages.get(lines);
  const rows = known?.width === width ? known.rows : wrapped(lines, width, 'screen');
  wrappedPages.set(lines, { width, rows });
  return rows;
}

export function command(text: string, indent = 2): Line {
  return { text: ' '.repeat(indent) + text, isUnbreakable: true, hang: indent + 2 };
}

/** Blocks with one blank line between them; empty ones are left out. */
export function paragraphs(...blocks: (readonly Line[])[]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : [BLANK, ...block]));
}

export function folderName(folder: string): string {
  return folder === '.' ? 'this folder' : folder;
}

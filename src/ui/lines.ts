import { stripVTControlCharacters } from 'node:util';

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

function pieces(text: string, width: number, hang: number, splitsWords: boolean): string[] {
  const result: string[] = [];
  let rest = text;
  while (rest.length > width) {
    const space = rest.lastIndexOf(' ', width);
    const fits = space > hang && rest.slice(0, space).trim() !== '';
    const end = fits ? space : splitsWords ? width : rest.indexOf(' ', width);
    if (end < 0) break;
    result.push(rest.slice(0, end).trimEnd());
    rest = ' '.repeat(hang) + rest.slice(end).trimStart();
  }
  return [...result, rest];
}

/** On a screen every line must fit. In print, a command, path or URL stays whole. */
export function wrapped(lines: readonly Line[], width: number, medium: 'screen' | 'print'): Line[] {
  return lines.flatMap(({ text, tone, isUnbreakable, hang }) =>
    text.split('\n').flatMap((part, index) => {
      const own = sanitize(part);
      const indent = Math.min(hang ?? own.search(/\S|$/), Math.floor(width / 2));
      const line = index > 0 && hang !== undefined ? ' '.repeat(indent) + own : own;
      const parts = isUnbreakable && medium === 'print' ? [line] : pieces(line, width, indent, medium === 'screen');
      return parts.map((piece) => ({ text: piece, tone }));
    }),
  );
}

export function table(rows: readonly (readonly [string, string])[], indent = 2): Line[] {
  const hang = indent + Math.max(0, ...rows.map(([label]) => label.length)) + 2;
  return rows.map(([label, value]) => ({ text: (' '.repeat(indent) + label).padEnd(hang) + value, hang }));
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

// This is separate from lines.ts, which every command imports, because string-width is slow to load.
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { type Line, sanitize } from './lines.ts';

/** Returns the width of the widest text, in terminal columns. */
export function measureWidest(texts: readonly string[]): number {
  return texts.reduce((widest, text) => Math.max(widest, stringWidth(sanitize(text))), 0);
}

/** Pads the text to `width` columns. A longer text is truncated in the middle, as names differ most at their ends. */
export function fitToWidth(text: string, width: number): string {
  let truncated = cliTruncate(sanitize(text), width, { position: 'middle' });
  // cli-truncate keeps a wide character that straddles the cut, which makes the result one column too wide.
  if (stringWidth(truncated) > width) truncated = cliTruncate(sanitize(text), width - 1, { position: 'middle' });
  return truncated + ' '.repeat(Math.max(0, width - stringWidth(truncated)));
}

export function formatTable(rows: readonly (readonly [string, string])[], indent = 2): Line[] {
  const width = measureWidest(rows.map(([label]) => label)) + 2;
  return rows.map(([label, value]) => ({
    text: ' '.repeat(indent) + fitToWidth(label, width) + value,
    hangingIndent: indent + width,
  }));
}

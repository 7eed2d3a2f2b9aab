// Apart from lines.ts, which every command loads, since string-width is slow to load.
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { type Line, sanitize } from './lines.ts';

/** The terminal columns that the widest of these texts takes. */
export function measureWidest(texts: readonly string[]): number {
  return texts.reduce((widest, text) => Math.max(widest, stringWidth(sanitize(text))), 0);
}

/** Pads the text to this many terminal columns. A longer one loses its middle, since names differ most at their ends. */
export function fitToWidth(text: string, width: number): string {
  let cut = cliTruncate(sanitize(text), width, { position: 'middle' });
  // cli-truncate keeps a wide character that the cut goes through, which makes one column too many.
  if (stringWidth(cut) > width) cut = cliTruncate(sanitize(text), width - 1, { position: 'middle' });
  return cut + ' '.repeat(Math.max(0, width - stringWidth(cut)));
}

export function formatTable(rows: readonly (readonly [string, string])[], indent = 2): Line[] {
  const width = measureWidest(rows.map(([label]) => label)) + 2;
  return rows.map(([label, value]) => ({
    text: ' '.repeat(indent) + fitToWidth(label, width) + value,
    hang: indent + width,
  }));
}

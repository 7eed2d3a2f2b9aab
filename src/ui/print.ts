import { styleText } from 'node:util';
import { type Line, type Tone, wrapLines } from './lines.ts';

export interface OutputStream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
}

const STYLES = {
  heading: 'bold',
  dim: 'dim',
  good: 'green',
  // Yellow cannot be read on a light background.
  warning: 'magenta',
  error: 'red',
  accent: 'cyan',
} as const satisfies Record<Exclude<Tone, 'yaml'>, string>;
const MAX_WIDTH = 100;

export function isInteractive(stream: OutputStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function usesColour(stream: OutputStream): boolean {
  return isInteractive(stream) && !process.env.NO_COLOR;
}

/** Lines are not wrapped for a file or a pipe, so that grep can match a whole sentence. */
export function getPrintWidth(stream: OutputStream): number {
  return stream.isTTY ? Math.max(20, Math.min(stream.columns || 80, MAX_WIDTH)) : Number.POSITIVE_INFINITY;
}

export function print(stream: OutputStream, lines: readonly Line[]): void {
  const width = getPrintWidth(stream);
  const applyStyle = ({ text, tone }: Line): string =>
    tone !== undefined && tone !== 'yaml' && usesColour(stream)
      ? styleText(STYLES[tone], text, { validateStream: false })
      : text;
  if (lines.length > 0) stream.write(`${wrapLines(lines, width, 'print').map(applyStyle).join('\n')}\n`);
}

import { type Line, wrapLines } from '../lines.ts';

/** A row of the screen: the index of a line, and which of its wrapped rows. */
export interface ScrollPosition {
  line: number;
  row: number;
}

export const TOP: ScrollPosition = { line: 0, row: 0 };

export const isBefore = (a: ScrollPosition, b: ScrollPosition): boolean =>
  a.line === b.line ? a.row < b.row : a.line < b.line;

/** Scrolls through lines, and wraps only those that come into view. The files of a large cluster have very many. */
export class Scroller {
  private readonly wrapped = new Map<number, Line[]>();

  constructor(
    private readonly lines: readonly Line[],
    private readonly width: number,
  ) {}

  private wrap(index: number): Line[] {
    const rows = this.wrapped.get(index) ?? wrapLines(this.lines.slice(index, index + 1), this.width, 'screen');
    this.wrapped.set(index, rows);
    return rows;
  }

  /** Moves by a number of rows, but no further than the first row or just past the last. */
  move(from: ScrollPosition, rows: number): ScrollPosition {
    let [line, row] = [from.line, from.row + rows];
    while (row < 0 && line > 0) row += this.wrap(--line).length;
    while (line < this.lines.length && row >= this.wrap(line).length) row -= this.wrap(line++).length;
    return { line, row: line < this.lines.length ? Math.max(0, row) : 0 };
  }

  /** Returns the position from which `height` rows end with the line before `end`. */
  findTopBefore(end: number, height: number): ScrollPosition {
    return this.move({ line: end, row: 0 }, -height);
  }

  listRows(top: ScrollPosition, height: number): (Line & ScrollPosition)[] {
    const rows: (Line & ScrollPosition)[] = [];
    for (let at = this.move(top, 0); rows.length < height && at.line < this.lines.length; at = this.move(at, 1))
      rows.push({ text: '', ...this.wrap(at.line)[at.row], ...at });
    return rows;
  }
}

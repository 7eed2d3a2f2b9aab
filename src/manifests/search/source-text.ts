import { findFloor } from '../../util/lines.ts';

/** The parts of a file that are never applied, apart from line comments. */
const INERT_BLOCKS = new RegExp(
  [
    // A block comment must start its line, since `/*` is also a glob and a URL path.
    /^[ \t]*(?:\{\{-? *)?\/\*[\s/*][\s\S]{0,20000}?\*\//,
    /(?<![$\w])\{#[\s\S]{0,20000}?#\}/,
    /<!--[\s\S]{0,20000}?-->/,
    // kubectl's record of what it applied last, in an object that was exported from a cluster.
    /last-applied-configuration["']?:\s*(?:[|>][+-]?\s*\n.*|'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*")/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
const WHOLE_LINE_COMMENT = /^\s*(?:@?#|\/\/|;|--\s|\*\s|rem\s)/i;
const QUOTED_OR_ESCAPED = /\\.|"(?:[^"\\]|\\.)*"|'[^']*'/g;
const API_VERSION_VALUE = /api_?version["']?\s*[:=][^,\n]{0,60}/gi;
/** Only this much of a line is looked at, so that a file on one line is searched in linear time. */
const MAX_CONTEXT = 400;

/** A position in a text, with what surrounds it on its line. */
export interface TextPosition {
  offset: number;
  /** Counted from 0. */
  lineIndex: number;
  before: string;
  after: string;
}

/** Whether a comment is open at the end of this start of a line. */
export function endsInComment(before: string): boolean {
  // A string may hold several lines of a manifest, with `\n` between them.
  const lastLine = before.split('\\n').at(-1) ?? '';
  return (
    WHOLE_LINE_COMMENT.test(before) ||
    /^[^"']*\s(#|\/\/)/.test(lastLine.replace(QUOTED_OR_ESCAPED, '')) ||
    (lastLine !== before && /^\s*#/.test(lastLine)) ||
    /\/\*\s(?!.*\*\/)/.test(lastLine)
  );
}

/** A text of unknown syntax, which knows its lines and the usual forms of comments. */
export class SourceText {
  readonly lines: readonly string[];
  private readonly lineStarts: number[] = [];
  /** The start and the end of each inert block, in turn. */
  private readonly blockEdges: number[];
  private readonly isDiff: boolean;
  private apiVersionWords: Set<string> | undefined;

  constructor(readonly text: string) {
    this.lines = text.split('\n');
    let start = 0;
    for (const { length } of this.lines) {
      this.lineStarts.push(start);
      start += length + 1;
    }
    this.blockEdges = [...text.matchAll(INERT_BLOCKS)].flatMap(({ index, 0: block }) => [index, index + block.length]);
    this.isDiff = /^@@ -\d+(,\d+)? \+\d/m.test(text);
  }

  /** Whether some `apiVersion` in the text takes its value from the variable of this name. */
  feedsApiVersion(name: string): boolean {
    this.apiVersionWords ??= new Set(
      this.text.match(API_VERSION_VALUE)?.flatMap((value) => value.match(/(?<![\w/])\w+\b(?![/:])/g) ?? []),
    );
    return this.apiVersionWords.has(name.replace(/^.*\./, ''));
  }

  /** Returns `undefined` for a position in a comment, or on a line that a diff does not add. */
  locateCode(offset: number, length: number): TextPosition | undefined {
    const lineIndex = findFloor(this.lineStarts, offset);
    const [line = '', column] = [this.lines[lineIndex], offset - (this.lineStarts[lineIndex] ?? 0)];
    const before = line.slice(Math.max(0, column - MAX_CONTEXT), column);
    const isInert =
      findFloor(this.blockEdges, offset) % 2 === 0 ||
      (this.isDiff && !line.startsWith('+')) ||
      (column > MAX_CONTEXT ? WHOLE_LINE_COMMENT.test(line) : endsInComment(before));
    const after = line.slice(column + length, column + length + MAX_CONTEXT).trimEnd();
    return isInert ? undefined : { offset, lineIndex, before, after };
  }
}

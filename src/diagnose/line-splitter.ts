import { endianness } from 'node:os';

const IS_BIG_ENDIAN = endianness() === 'BE';
/** The most text that a pattern is run on at once. A longer line is split into overlapping pieces. */
export const MAX_PIECE_LENGTH = 3000;
const OVERLAP = 1000;
/**
 * `ssh -t` doubles the CR, and a progress bar ends its lines with a lone CR. A CR at the end of a chunk is left alone,
 * because the next chunk may start with its LF.
 */
const OTHER_BREAKS = /\r{1,2}\n|\r(?!\r?$)/g;

/**
 * Receives a line, or a piece of a long line. `codes` holds the character codes of `text` from the index `at`, and is
 * valid only until the next call. Reading them there is much faster than reading the string.
 */
export type PieceHandler = (text: string, line: number, codes: Uint16Array, at: number) => void;

/** Reuses `buffer` if it is large enough. */
export function toCharCodes(text: string, buffer = new Uint16Array(0)): Uint16Array<ArrayBuffer> {
  const codes = buffer.length >= text.length ? buffer : new Uint16Array(2 * text.length);
  const bytes = Buffer.from(codes.buffer, 0, 2 * text.length);
  bytes.write(text, 'utf16le');
  if (IS_BIG_ENDIAN) bytes.swap16();
  return codes;
}

/** Splits streamed text into lines, and never keeps more than one chunk in memory. */
export class LineSplitter {
  private partialLine = '';
  private line = 1;
  private codes = new Uint16Array(0);

  constructor(private readonly onPiece: PieceHandler) {}

  add(chunk: string): void {
    const raw = this.partialLine + chunk;
    const text = raw.includes('\r') ? raw.replace(OTHER_BREAKS, '\n') : raw;
    this.codes = toCharCodes(text, this.codes);
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      start = this.emitLeadingPieces(text, start, end);
      this.onPiece(text.slice(start, end), this.line++, this.codes, start);
      start = end + 1;
    }
    this.partialLine = text.slice(this.emitLeadingPieces(text, start, text.length));
  }

  end(): void {
    if (this.partialLine !== '') this.add('\n');
  }

  /** Emits the leading pieces of a line that is too long, and returns the offset at which the rest starts. */
  private emitLeadingPieces(text: string, start: number, end: number): number {
    let at = start;
    for (; end - at > MAX_PIECE_LENGTH; at += MAX_PIECE_LENGTH - OVERLAP)
      this.onPiece(text.slice(at, at + MAX_PIECE_LENGTH), this.line, this.codes, at);
    return at;
  }
}

import { endianness } from 'node:os';

const IS_BIG_ENDIAN = endianness() === 'BE';
/** No pattern ever sees more at once. A longer line is cut into pieces that overlap. */
export const LONGEST_PIECE = 3000;
const OVERLAP = 1000;
/** `ssh -t` doubles the CR, and a progress bar ends its lines with one alone. One at a chunk's end must wait. */
const OTHER_BREAKS = /\r{1,2}\n|\r(?!\r?$)/g;

/** `codes` holds the text's characters from `at` on, until the next call. They are much quicker to read there. */
export type Take = (text: string, line: number, codes: Uint16Array, at: number) => void;

/** `room` is used where it is large enough. */
export function codesOf(text: string, room = new Uint16Array(0)): Uint16Array<ArrayBuffer> {
  const codes = room.length >= text.length ? room : new Uint16Array(2 * text.length);
  const bytes = Buffer.from(codes.buffer, 0, 2 * text.length);
  bytes.write(text, 'utf16le');
  if (IS_BIG_ENDIAN) bytes.swap16();
  return codes;
}

/** Cuts streamed text into lines, and never holds more than a chunk of it. */
export class Pieces {
  private open = '';
  private line = 1;
  private codes = new Uint16Array(0);

  constructor(private readonly take: Take) {}

  add(chunk: string): void {
    const given = this.open + chunk;
    const text = given.includes('\r') ? given.replace(OTHER_BREAKS, '\n') : given;
    this.codes = codesOf(text, this.codes);
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      start = this.takeLongPart(text, start, end);
      this.take(text.slice(start, end), this.line++, this.codes, start);
      start = end + 1;
    }
    this.open = text.slice(this.takeLongPart(text, start, text.length));
  }

  end(): void {
    if (this.open !== '') this.add('\n');
  }

  /** Gives where the rest of the line starts. */
  private takeLongPart(text: string, start: number, end: number): number {
    let at = start;
    for (; end - at > LONGEST_PIECE; at += LONGEST_PIECE - OVERLAP)
      this.take(text.slice(at, at + LONGEST_PIECE), this.line, this.codes, at);
    return at;
  }
}

import { randomBytes } from 'node:crypto';
import { MAX_OUTPUT } from './output-buffer.ts';

/** Starts each line that a script sends: `TAG <stream> <hexadecimal bytes, or a word>`. */
export const TAG = '@ku';

/** Ends a frame. It is random, so that no file or program can hold it. */
const FRAME_END = `@${randomBytes(8).toString('hex')}`;

/**
 * Shell functions with which parallel jobs report over one pipe, on descriptor 5, without writing to the host's disk.
 * A job prints frames: any bytes, followed by `finish ID WORD`. Its stream travels as short lines of hexadecimal, each
 * written at once, so that jobs cannot garble each other.
 */
export const FRAME_FUNCTIONS = `
exec 5>&1 </dev/null
installed() { command -v "$1" >/dev/null; }
installed od || { echo "it has no od program" >&2; exit 1; }
exec 2>/dev/null
finish() { echo "${FRAME_END} $*"; }
relay() { exec >&5; while read -r bytes; do echo "${TAG} $1 $bytes"; done; echo "${TAG} $1 end"; }
capture() {
  id=$1; shift
  { errors=$("$@" 2>&1 >&6 5>&- 6>&-); code=$?; } 6>&1
  finish "$id" stdout; printf %s "$errors"; finish "$id" exit "$code"
}
`;

/** Sends the frames that `job` prints. The name of the stream must be unique in the script. */
export function sendFrames(job: string, stream: string | number): string {
  return `${job} | od -An -v -tx1 | relay ${stream}`;
}

export interface Frame {
  id: number;
  word: string;
  bytes: Buffer;
  /** For the word `exit`, with which `capture` reports a program. `bytes` is then its stderr. */
  program?: { exitCode: number; stdout: Buffer };
}

function parseFrames(stream: Buffer): Frame[] {
  const frames: Frame[] = [];
  let start = 0;
  for (const match of stream.toString('latin1').matchAll(new RegExp(`${FRAME_END} (\\d+) (\\w+) ?(\\d*)\n`, 'g'))) {
    const [ending, id, word = '', code] = match;
    const stdout = word === 'exit' ? frames.pop()?.bytes : undefined;
    const program = stdout && { exitCode: Number(code), stdout };
    frames.push({ id: Number(id), word, bytes: stream.subarray(start, match.index), program });
    start = match.index + ending.length;
  }
  return frames;
}

/** Gives a function that takes each line of a script's output, and returns the frames of a stream once it is whole. */
export function createFrameReader(): (line: string) => Frame[] {
  const streams = new Map<string, string>();
  return (line) => {
    const [tag, name = '', ...words] = line.split(/\s+/);
    if (tag !== TAG) return [];
    const received = streams.get(name) ?? '';
    // A stream that is too long is dropped whole, since a part of it would be a wrong answer.
    if (received.length > 2 * MAX_OUTPUT) return [];
    if (words[0] === 'end') return parseFrames(Buffer.from(received, 'hex'));
    streams.set(name, received + words.join(''));
    return [];
  };
}

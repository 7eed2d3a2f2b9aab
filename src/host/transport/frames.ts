import { randomBytes } from 'node:crypto';
import { MAX_OUTPUT } from './output-buffer.ts';

/** The prefix of each line that a script sends: `LINE_TAG <stream> <hexadecimal bytes, or a word>`. */
export const LINE_TAG = '@ku';

/** The marker that ends a frame. It is random, so that no file or command output can contain it. */
const FRAME_END = `@${randomBytes(8).toString('hex')}`;

/**
 * Shell functions that let parallel jobs report over one pipe, on descriptor 5, without writing to the host's disk. A
 * job prints frames, each of which is any bytes followed by `finish ID WORD`. The job's stream is sent as short lines
 * of hexadecimal. Each line is a single write, so that jobs cannot garble each other's output.
 */
export const FRAME_FUNCTIONS = `
exec 5>&1 </dev/null
installed() { command -v "$1" >/dev/null; }
installed od || { echo "it has no od program" >&2; exit 1; }
exec 2>/dev/null
finish() { echo "${FRAME_END} $*"; }
relay() { exec >&5; while read -r bytes; do echo "${LINE_TAG} $1 $bytes"; done; echo "${LINE_TAG} $1 end"; }
capture() {
  id=$1; shift
  { errors=$("$@" 2>&1 >&6 5>&- 6>&-); code=$?; } 6>&1
  finish "$id" stdout; printf %s "$errors"; finish "$id" exit "$code"
}
`;

/** Returns shell text that sends the frames that `job` prints. The stream's name must be unique in the script. */
export function formatSendFrames(job: string, stream: string | number): string {
  return `${job} | od -An -v -tx1 | relay ${stream}`;
}

export interface OutputFrame {
  id: number;
  word: string;
  bytes: Buffer;
  /** Set if `word` is `exit`, which `capture` uses to report a command's result. `bytes` is then its stderr. */
  program?: { exitCode: number; stdout: Buffer };
}

function parseFrames(stream: Buffer): OutputFrame[] {
  const frames: OutputFrame[] = [];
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

/** Creates a function that takes each line of a script's output, and returns a stream's frames once it is complete. */
export function createFrameReader(): (line: string) => OutputFrame[] {
  const streams = new Map<string, string>();
  return (line) => {
    const [tag, name = '', ...words] = line.split(/\s+/);
    if (tag !== LINE_TAG) return [];
    const received = streams.get(name) ?? '';
    // A stream that is too long is dropped entirely, because a truncated answer would be wrong.
    if (received.length > 2 * MAX_OUTPUT) return [];
    if (words[0] === 'end') return parseFrames(Buffer.from(received, 'hex'));
    streams.set(name, received + words.join(''));
    return [];
  };
}

import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { getErrorCode } from '../model/errors.ts';
import { describeFileError, detectEncoding } from '../spec/text-file.ts';
import { decodeJournalBytes } from './journal-bytes.ts';

export const STDIN = '-';

type Bytes = AsyncIterable<Buffer>;

const HEAD_BYTES = 8;
const CHUNK_BYTES = 120 * 1024;
const GZIP = '1f8b';
/** A log can be compressed twice by accident. The limit stops an archive that unpacks to itself. */
const MAX_GZIP_LAYERS = 3;
const OTHER_FORMATS: readonly [magic: string, name: string, reader: string][] = [
  ['fd377a585a00', 'compressed with xz', 'xzcat'],
  ['28b52ffd', 'compressed with zstd', 'zstdcat'],
  ['425a68', 'compressed with bzip2', 'bzcat'],
  ['504b0304', 'a zip archive', 'unzip -p'],
  ['4c504b5348485248', 'a binary journal', 'journalctl --file'],
];

/** Thrown if a log cannot be opened, or cannot be read to its end. */
export class UnreadableLogError extends Error {
  constructor(
    cause: string,
    readonly fix = 'Check that this is the file you mean.',
  ) {
    super(`Cannot read this file: ${cause}.`);
  }
}

export function toUnreadableLogError(error: unknown): UnreadableLogError {
  if (error instanceof UnreadableLogError) return error;
  if (getErrorCode(error)?.startsWith('Z_'))
    return new UnreadableLogError(
      'its gzip data is truncated or corrupt',
      'Only the part before the damage was checked.',
    );
  return new UnreadableLogError(
    describeFileError(error),
    getErrorCode(error) === 'EACCES' ? 'Pipe it in: sudo cat FILE | kubeusher doctor -' : undefined,
  );
}

/** Returns the path if it is a file, or else every file below it. Symbolic links to directories are not followed. */
export function listLogFiles(path: string, onError: (path: string, error: unknown) => void): string[] {
  try {
    if (path === STDIN) return [path];
    const stats = statSync(path);
    const isDevice = stats.isBlockDevice() || (stats.isCharacterDevice() && !/^\/dev\/(stdin|null)$/.test(path));
    if (isDevice) throw new UnreadableLogError('it is a device');
    if (!stats.isDirectory()) return [path];
    return readdirSync(path, { withFileTypes: true })
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const child = join(path, entry.name) === STDIN ? `./${STDIN}` : join(path, entry.name);
        if (entry.isDirectory()) return entry.name === '.git' ? [] : listLogFiles(child, onError);
        return entry.isFile() || (entry.isSymbolicLink() && linksToFile(child)) ? [child] : [];
      });
  } catch (error) {
    onError(path, error);
    return [];
  }
}

function linksToFile(link: string): boolean {
  try {
    return statSync(link).isFile();
  } catch {
    return false;
  }
}

async function peek(bytes: Bytes): Promise<[head: Buffer, all: Bytes]> {
  const rest = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [head, all()];
}

async function* decodeBytes(source: Bytes, layers: number): AsyncIterable<string> {
  const [head, bytes] = await peek(source);
  const magic = head.toString('hex', 0, HEAD_BYTES);
  if (magic.startsWith(GZIP)) {
    if (layers === MAX_GZIP_LAYERS) throw new UnreadableLogError('it has too many layers of gzip compression');
    // The callback is empty because an error in either stream is thrown when the gunzip stream is read.
    return yield* decodeBytes(
      pipeline(Readable.from(bytes), createGunzip(), () => {}),
      layers + 1,
    );
  }
  const [, format, reader] = OTHER_FORMATS.find(([start]) => magic.startsWith(start)) ?? [];
  if (format !== undefined)
    throw new UnreadableLogError(`it is ${format}`, `Pipe it in: ${reader} FILE | kubeusher doctor -`);
  const encoding = detectEncoding(head);
  if (encoding === 'utf-8') {
    const decoder = new StringDecoder('utf8');
    for await (const chunk of bytes) yield decoder.write(chunk);
  } else {
    const decoder = new TextDecoder(encoding);
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  }
}

/** Reads a file or stdin as chunks of text. The input may be gzipped, and may be UTF-8 or UTF-16. */
export async function* readLogText(file: string, signal: AbortSignal): AsyncIterable<string> {
  const stream = file === STDIN ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const stop = (): void => void stream.destroy();
  signal.addEventListener('abort', stop);
  try {
    yield* decodeJournalBytes(decodeBytes(stream, 0));
  } finally {
    signal.removeEventListener('abort', stop);
    stop();
  }
}

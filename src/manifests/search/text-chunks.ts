import { closeSync, openSync, readSync } from 'node:fs';
import { detectEncoding } from '../../spec/text-file.ts';
import { countLineBreaks } from '../../util/lines.ts';

/** As in git, a file is binary if this many bytes at its start have a zero among them. */
const SNIFFED_BYTES = 8000;
const CHUNK_BYTES = 8 * 1024 * 1024;

let buffer: Buffer | undefined;

/**
 * Passes a file's text to `visit` in pieces of whole lines, so that its size does not matter. An invalid byte becomes
 * U+FFFD. Returns `false` for a binary file, of which only the start is read.
 */
export function visitTextChunks(path: string, visit: (text: string, linesBefore: number) => void): boolean {
  buffer ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    let size = readSync(descriptor, buffer, 0, SNIFFED_BYTES, null);
    const encoding = detectEncoding(buffer.subarray(0, size));
    if (encoding === 'utf-8' && buffer.subarray(0, size).includes(0)) return false;
    const decoder = new TextDecoder(encoding);
    for (let [rest, linesBefore] = ['', 0]; ; size = 0) {
      size += readSync(descriptor, buffer, size, CHUNK_BYTES - size, null);
      const isLast = size < CHUNK_BYTES;
      const text = rest + decoder.decode(buffer.subarray(0, size), { stream: !isLast });
      const end = isLast ? text.length : text.lastIndexOf('\n') + 1 || text.length;
      const chunk = text.slice(0, end);
      visit(chunk.includes('\n') ? chunk : chunk.replaceAll('\r', '\n'), linesBefore);
      if (isLast) return true;
      [rest, linesBefore] = [text.slice(end), linesBefore + countLineBreaks(chunk)];
    }
  } finally {
    closeSync(descriptor);
  }
}

import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { getErrorCode, getErrorMessage, InputError } from '../model/errors.ts';
import { formatMebibytes, MAX_FILE_BYTES } from '../util/limits.ts';

/** Returns the encoding that the byte order mark names. Without a mark, text is UTF-8. */
export function detectEncoding(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

export function encodeText(text: string, encoding: string): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

const toLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Decodes text that is never written back, such as a host's files and output. An invalid byte becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return toLineFeeds(new TextDecoder(detectEncoding(bytes)).decode(bytes));
}

/**
 * Decodes a user's file, keeping its byte order mark and line endings. Throws if it could not be written back
 * unchanged.
 */
export function decodeFile(bytes: Buffer, file: string): string {
  const encoding = detectEncoding(bytes);
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  if (!text.includes('\uFFFD') && !text.includes('\0')) return text;
  // A valid file may contain U+FFFD too, so the invalid byte is the first that differs after encoding the text again.
  const encoded = encodeText(text.replace(/\0.*/s, ''), encoding);
  if (encoded.equals(bytes)) return text;
  const offset = bytes.findIndex((byte, index) => byte !== encoded[index]);
  const line = decodeText(bytes.subarray(0, offset)).split('\n').length;
  const message = `This line is not valid ${encoding === 'utf-8' ? 'UTF-8' : 'UTF-16'} text, so the file is left as it is.`;
  throw new InputError('unreadable-file', message, 'Save the file as UTF-8.', { file, line });
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links form a loop',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'there is no such file or folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  ENOTDIR: 'a part of its path is not a folder',
  EEXIST: 'a file is in the way',
  EBUSY: 'it is a mount point, or in use',
  EFBIG: 'it would be larger than this process may write',
  EIO: 'the disk reports an error',
  EROFS: 'the file system is read-only',
};

/** Says in plain words why a file could not be read or written. */
export function describeFileError(error: unknown): string {
  return CAUSES[getErrorCode(error) ?? ''] ?? getErrorMessage(error);
}

export function makeTooLargeError(maxBytes: number): Error {
  return new Error(`it is larger than the limit of ${formatMebibytes(maxBytes)}`);
}

export function makeUnreadableError(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const message = `Cannot read this file: ${describeFileError(error)}.`;
  return new InputError('unreadable-file', message, 'Check that this is the file you mean.', { file });
}

/** Reads in chunks, because a pipe has no size to check and may never end. */
function readUpTo(descriptor: number, maxBytes: number): Buffer {
  const [chunks, chunk]: [Buffer[], Buffer] = [[], Buffer.allocUnsafe(64 * 1024)];
  for (let size = 0; size <= maxBytes; ) {
    const count = readSync(descriptor, chunk);
    if (count === 0) return Buffer.concat(chunks);
    chunks.push(Buffer.from(chunk.subarray(0, count)));
    size += count;
  }
  throw makeTooLargeError(maxBytes);
}

/** Reads the bytes of a file, or of a pipe such as `<(helm template .)`. */
export function readFileBytes(file: string, maxBytes: number = MAX_FILE_BYTES): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const stats = fstatSync(descriptor);
    if ((stats.isCharacterDevice() && file !== '/dev/stdin') || stats.isBlockDevice())
      throw new Error('it is a device');
    if (stats.size > maxBytes) throw makeTooLargeError(maxBytes);
    return stats.size > 0 ? readFileSync(descriptor) : readUpTo(descriptor, maxBytes);
  } finally {
    closeSync(descriptor);
  }
}

/** Decodes a user's text, with `\n` and no byte order mark. */
export function decodeUserText(bytes: Buffer, file: string): string {
  return toLineFeeds(decodeFile(bytes, file)).replace(/^\uFEFF/, '');
}

/** Reads a user's file, with `\n` and no byte order mark; `null` if there is none. */
export function readTextFile(file: string, maxBytes: number = MAX_FILE_BYTES): string | null {
  try {
    return decodeUserText(readFileBytes(file, maxBytes), file);
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return null;
    throw makeUnreadableError(file, error);
  }
}

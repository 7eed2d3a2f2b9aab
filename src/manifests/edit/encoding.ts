import { decodeFile, encodeText, encodingOf } from '../../spec/text-file.ts';

export interface Decoded {
  /** With its own line endings, and without a byte order mark. */
  text: string;
  /** Back to bytes, in the same encoding and with the same mark. */
  encode(text: string): Buffer;
}

/** Throws an `InputError` for bytes that are not valid text. */
export function decode(bytes: Buffer, file: string): Decoded {
  const [whole, encoding] = [decodeFile(bytes, file), encodingOf(bytes)];
  const mark = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = whole.slice(mark.length);
  const encode = (edited: string): Buffer => encodeText(mark + edited, encoding);
  // The editor finds lines by their line feeds.
  if (text.includes('\n') || !text.includes('\r')) return { text, encode };
  return { text: text.replaceAll('\r', '\n'), encode: (edited) => encode(edited.replaceAll('\n', '\r')) };
}

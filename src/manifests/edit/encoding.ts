import { decodeFile, detectEncoding, encodeText } from '../../spec/text-file.ts';

export interface DecodedText {
  /** The text with its original line endings, and without a byte order mark. */
  text: string;
  /** Converts text back to bytes, with the original encoding and byte order mark. */
  encode(text: string): Buffer;
}

/** Throws an `InputError` for bytes that are not valid text. */
export function decodeManifest(bytes: Buffer, file: string): DecodedText {
  const [decoded, encoding] = [decodeFile(bytes, file), detectEncoding(bytes)];
  const mark = decoded.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = decoded.slice(mark.length);
  const encode = (edited: string): Buffer => encodeText(mark + edited, encoding);
  // The editor finds lines by line feeds, so a file that has only carriage returns is converted, and converted back.
  if (text.includes('\n') || !text.includes('\r')) return { text, encode };
  return { text: text.replaceAll('\r', '\n'), encode: (edited) => encode(edited.replaceAll('\n', '\r')) };
}

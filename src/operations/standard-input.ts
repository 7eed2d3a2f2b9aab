import { Interrupted } from '../model/errors.ts';
import { tooLarge, unreadable } from '../spec/text-file.ts';
import { MAX_FILE_BYTES } from '../util/limits.ts';

/** As a stream: a blocking read is deaf to Ctrl-C, and fails on a pipe that another program has set not to block. */
export async function readStandardInput(signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  signal.addEventListener('abort', () => process.stdin.destroy(new Interrupted()), { once: true });
  try {
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw tooLarge(MAX_FILE_BYTES);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof Interrupted ? error : unreadable('-', error);
  }
  return Buffer.concat(chunks);
}

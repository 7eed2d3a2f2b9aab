import { InterruptedError } from '../model/errors.ts';
import { makeTooLargeError, makeUnreadableError } from '../spec/text-file.ts';
import { MAX_FILE_BYTES } from '../util/limits.ts';

/** As a stream: a blocking read is deaf to Ctrl-C, and fails on a pipe that another program has set not to block. */
export async function readStandardInput(signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  signal.addEventListener('abort', () => process.stdin.destroy(new InterruptedError()), { once: true });
  try {
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw makeTooLargeError(MAX_FILE_BYTES);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof InterruptedError ? error : makeUnreadableError('-', error);
  }
  return Buffer.concat(chunks);
}

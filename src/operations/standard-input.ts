import { InterruptedError } from '../model/errors.ts';
import { makeTooLargeError, makeUnreadableError } from '../spec/text-file.ts';
import { MAX_FILE_BYTES } from '../util/limits.ts';

/** Reads stdin as a stream, because a blocking read ignores Ctrl-C and fails on a pipe that is set to non-blocking. */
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

import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { Interrupted } from '../model/errors.ts';
import { tooLarge, unreadable } from '../spec/text-file.ts';
import type { Terminal } from '../ui/terminal.ts';

/** Node's own stream takes a write that a full disk has cut short for a whole one. */
export function standardOutput(): Terminal['stream'] {
  if (process.stdout.isTTY || !fstatSync(1).isFile()) return process.stdout;
  return new Writable({
    write(chunk: Buffer, _, done): void {
      try {
        writeFileSync(1, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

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

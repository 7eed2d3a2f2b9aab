import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** Reads a checksum alone, or the line for this name in what `sha256sum` prints. */
export function checksumIn(text: string, name: string): string | undefined {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim().split(/\s+\*?/));
  const found = lines.find(([sum = '', file = name]) => /^[0-9a-f]{64}$/i.test(sum) && file.split('/').at(-1) === name);
  return found?.[0]?.toLowerCase();
}

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export async function computeFileSha256(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** Finds a file's checksum in text that is either a bare checksum or the output of `sha256sum`. */
export function findChecksum(text: string, name: string): string | undefined {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim().split(/\s+\*?/));
  const match = lines.find(([sum = '', file = name]) => /^[0-9a-f]{64}$/i.test(sum) && file.split('/').at(-1) === name);
  return match?.[0]?.toLowerCase();
}

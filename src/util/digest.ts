import { createHash } from 'node:crypto';

export function computeDigest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

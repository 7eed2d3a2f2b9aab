import { closeSync, fsyncSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';

function writeFromStart(descriptor: number, bytes: Buffer): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(descriptor, bytes, done, bytes.length - done, done);
}

/**
 * Changes a file's content and keeps its inode, so that its other hard links see the change. The file is never emptied
 * first, so that even on a full disk there is room to restore the old content.
 */
export function overwriteFile(file: string, bytes: Buffer): void {
  const old = readFileSync(file);
  const descriptor = openSync(file, 'r+');
  try {
    // With this padding, a kill before the truncation leaves blank lines at the end, and none of the old text.
    writeFromStart(descriptor, Buffer.concat([bytes, Buffer.alloc(Math.max(0, old.length - bytes.length), '\n')]));
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } catch (error) {
    ftruncateSync(descriptor, old.length);
    writeFromStart(descriptor, old);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

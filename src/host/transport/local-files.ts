import { closeSync, constants, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { getErrorCode } from '../../model/errors.ts';
import { decodeText, describeFileError } from '../../spec/text-file.ts';
import { ABSENT, failed, found, type ProbeAnswer } from '../probe.ts';
import { MAX_OUTPUT } from './output-buffer.ts';

const chunk = Buffer.allocUnsafe(64 * 1024);

function isMissing(error: unknown): boolean {
  return getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR';
}

/** Reads a file in chunks, because files in /proc report no size. It never blocks on a pipe or a device. */
export function readBytes(path: string): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    const chunks: Buffer[] = [];
    for (let total = 0; total <= MAX_OUTPUT; ) {
      const bytesRead = readSync(descriptor, chunk, 0, chunk.length, null);
      if (bytesRead === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, bytesRead)));
      total += bytesRead;
    }
    throw new Error('it is too large');
  } finally {
    closeSync(descriptor);
  }
}

/** Maps a path on the host to a path on the workstation. */
export type PathResolver = (path: string) => string;

const keepPath: PathResolver = (path) => path;

export async function readLocalFile(path: string, locate: PathResolver = keepPath): Promise<string | null> {
  try {
    return readBytes(locate(path)).toString('utf8');
  } catch (error) {
    if (isMissing(error)) return null;
    throw new Error(`Cannot read ${path}: ${describeFileError(error)}`, { cause: error });
  }
}

let tempFileCount = 0;

export async function writeLocalFile(path: string, text: string, mode: number): Promise<void> {
  const tempFile = join(dirname(path), `.kubeusher-${process.pid}-${Date.now()}-${tempFileCount++}.tmp`);
  try {
    await mkdir(dirname(path), { recursive: true });
    const handle = await open(tempFile, 'wx', mode & 0o600);
    try {
      await handle.writeFile(text);
      await handle.chmod(mode);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(tempFile, path);
  } catch (error) {
    await rm(tempFile, { force: true }).catch(() => {});
    throw new Error(`Cannot write ${path}: ${describeFileError(error)}`, { cause: error });
  }
}

/** Answers a probe of a path. It reads synchronously, which is much cheaper for a hundred small system files. */
export function probeDisk(
  { kind, path }: { kind: 'file' | 'folder' | 'path'; path: string },
  locate: PathResolver = keepPath,
): ProbeAnswer {
  try {
    const localPath = locate(path);
    if (statSync(localPath, { throwIfNoEntry: false }) === undefined) return ABSENT;
    if (kind === 'file') return found(decodeText(readBytes(localPath)));
    if (kind === 'folder') return found(readdirSync(localPath).join('\n'));
    return found();
  } catch (error) {
    return isMissing(error) ? ABSENT : failed(`Cannot read ${path}: ${describeFileError(error)}.`);
  }
}

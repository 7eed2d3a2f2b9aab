import { constants } from 'node:fs';
import {
  access,
  chmod,
  copyFile,
  mkdir,
  mkdtemp,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { formatDownloadId, type ToolDownload } from '../../catalog/tools.ts';
import { createLocalHost } from '../../host/transport/local-host.ts';
import { InterruptedError } from '../../model/errors.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { computeFileSha256, findChecksum } from './checksum.ts';
import { DownloadError, type DownloadOptions, download, toMirrorUrl } from './download.ts';

const WORK_FOLDER_PREFIX = '.unfinished-';
const DAY_MS = 86_400_000;
/** The file that stores the checksum of the verified and unpacked binary. */
const CHECKSUM_FILE = 'sha256';

export function getCacheFolder({ XDG_CACHE_HOME: cacheHome = '', HOME }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(cacheHome) ? cacheHome : join(HOME || homedir(), '.cache'), 'kubeusher', 'tools');
}

/** Returns the folder that contains the tool's binary, to be added to PATH. */
export function getToolFolder(tool: ToolDownload, env: NodeJS.ProcessEnv): string {
  return join(getCacheFolder(env), formatDownloadId(tool));
}

/** Whether the tool's binary is in the cache, and still has the checksum that was verified. */
export async function isCached(tool: ToolDownload, env: NodeJS.ProcessEnv): Promise<boolean> {
  const folder = getToolFolder(tool, env);
  try {
    await access(join(folder, tool.name), constants.X_OK);
    const pinned = tool.member === undefined ? tool.sha256 : undefined;
    return (
      (await computeFileSha256(join(folder, tool.name))) ===
      (pinned ?? (await readFile(join(folder, CHECKSUM_FILE), 'utf8')))
    );
  } catch {
    return false;
  }
}

/**
 * Removes the work folders of killed runs. One that is less than a day old may belong to a run that is still working.
 */
async function removeStaleWorkFolders(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((entry) => entry.startsWith(WORK_FOLDER_PREFIX))) {
    const modifiedAt = (await stat(join(cache, name)).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - modifiedAt > DAY_MS) await rm(join(cache, name), { recursive: true, force: true });
  }
}

async function readPublishedChecksum(
  tool: ToolDownload,
  workFolder: string,
  options: DownloadOptions,
  artifact?: string,
): Promise<string> {
  const source = artifact === undefined ? toMirrorUrl(tool.checksumUrl, options.env) : `${artifact}.sha256`;
  const file = artifact === undefined ? join(workFolder, 'checksums') : source;
  if (artifact === undefined) await download(source, file, options);
  const text = artifact === undefined ? await readFile(file, 'utf8') : readTextFile(file);
  if (text === null) throw new DownloadError(`${source} is missing. It is a copy of ${tool.checksumUrl}.`);
  const sum = findChecksum(text, basename(tool.url));
  if (sum === undefined) throw new DownloadError(`${source} has no checksum for ${basename(tool.url)}.`);
  return sum;
}

async function unpack(
  archive: string,
  member: string,
  workFolder: string,
  { env, signal }: DownloadOptions,
): Promise<string> {
  const { exitCode, stderr } = await createLocalHost({ env }).run(
    { argv: ['tar', '-xzf', archive, '-C', workFolder, member] },
    { signal },
  );
  if (signal?.aborted) throw new InterruptedError();
  if (exitCode !== 0) throw new DownloadError(`tar cannot unpack ${member}: ${stderr.trim().split('\n')[0]}`);
  return join(workFolder, member);
}

/**
 * Downloads a tool into the cache, or copies it from the file `artifact`. Only a verified binary is renamed into place,
 * so a failure leaves nothing behind, and concurrent runs write the same bytes.
 */
export async function addToCache(tool: ToolDownload, options: DownloadOptions, artifact?: string): Promise<void> {
  const source = artifact ?? toMirrorUrl(tool.url, options.env);
  const cache = getCacheFolder(options.env);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await removeStaleWorkFolders(cache);
  const workFolder = await mkdtemp(join(cache, WORK_FOLDER_PREFIX));
  try {
    const expected = tool.sha256 ?? (await readPublishedChecksum(tool, workFolder, options, artifact));
    const file = join(workFolder, 'download');
    await (artifact === undefined ? download(source, file, options) : copyFile(source, file));
    const actual = await computeFileSha256(file);
    if (actual !== expected) {
      throw new DownloadError(`${source} has the SHA-256 ${actual}, and should have ${expected}.`);
    }
    const binary = tool.member === undefined ? file : await unpack(file, tool.member, workFolder, options);
    await chmod(binary, 0o755);
    await writeFile(join(workFolder, CHECKSUM_FILE), binary === file ? actual : await computeFileSha256(binary));
    const folder = getToolFolder(tool, options.env);
    await mkdir(folder, { recursive: true });
    await rename(join(workFolder, CHECKSUM_FILE), join(folder, CHECKSUM_FILE));
    await rename(binary, join(folder, tool.name));
  } finally {
    await rm(workFolder, { recursive: true, force: true });
  }
}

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
import { downloadId, type ToolDownload } from '../../catalog/tools.ts';
import { localHost } from '../../host/transport/local-host.ts';
import { Interrupted } from '../../model/errors.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { checksumIn, sha256Of } from './checksum.ts';
import { DownloadFailed, download, type Fetching, mirrored } from './download.ts';

const UNFINISHED = '.unfinished-';
const DAY_MS = 86_400_000;
/** The checksum of the program as it was verified and unpacked. */
const RECORD = 'sha256';

export function cacheFolder({ XDG_CACHE_HOME: given = '', HOME }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(given) ? given : join(HOME || homedir(), '.cache'), 'kubeusher', 'tools');
}

/** For PATH. */
export function folderOf(tool: ToolDownload, env: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), downloadId(tool));
}

/** It is there, and still what was verified. */
export async function isCached(tool: ToolDownload, env: NodeJS.ProcessEnv): Promise<boolean> {
  const folder = folderOf(tool, env);
  try {
    await access(join(folder, tool.name), constants.X_OK);
    const pinned = tool.member === undefined ? tool.sha256 : undefined;
    return (await sha256Of(join(folder, tool.name))) === (pinned ?? (await readFile(join(folder, RECORD), 'utf8')));
  } catch {
    return false;
  }
}

/** What killed runs left. A younger folder may belong to a run that is still at it. */
async function sweep(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((entry) => entry.startsWith(UNFINISHED))) {
    const changed = (await stat(join(cache, name)).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changed > DAY_MS) await rm(join(cache, name), { recursive: true, force: true });
  }
}

async function publishedChecksum(tool: ToolDownload, work: string, how: Fetching, artifact?: string): Promise<string> {
  const source = artifact === undefined ? mirrored(tool.checksumUrl, how.env) : `${artifact}.sha256`;
  const file = artifact === undefined ? join(work, 'checksums') : source;
  if (artifact === undefined) await download(source, file, how);
  const text = artifact === undefined ? await readFile(file, 'utf8') : readTextFile(file);
  if (text === null) throw new DownloadFailed(`${source} is missing. It is a copy of ${tool.checksumUrl}.`);
  const sum = checksumIn(text, basename(tool.url));
  if (sum === undefined) throw new DownloadFailed(`${source} has no checksum for ${basename(tool.url)}.`);
  return sum;
}

async function unpacked(archive: string, member: string, work: string, { env, signal }: Fetching): Promise<string> {
  const { exitCode, stderr } = await localHost({ env }).run(
    { argv: ['tar', '-xzf', archive, '-C', work, member] },
    { signal },
  );
  if (signal?.aborted) throw new Interrupted();
  if (exitCode !== 0) throw new DownloadFailed(`tar cannot unpack ${member}: ${stderr.trim().split('\n')[0]}`);
  return join(work, member);
}

/**
 * Downloads it, or copies the file `artifact`. Only a verified program is renamed into its place,
 * so a failure leaves nothing, and runs at the same time put the same bytes there.
 */
export async function addToCache(tool: ToolDownload, how: Fetching, artifact?: string): Promise<void> {
  const source = artifact ?? mirrored(tool.url, how.env);
  const cache = cacheFolder(how.env);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await sweep(cache);
  const work = await mkdtemp(join(cache, UNFINISHED));
  try {
    const expected = tool.sha256 ?? (await publishedChecksum(tool, work, how, artifact));
    const file = join(work, 'download');
    await (artifact === undefined ? download(source, file, how) : copyFile(source, file));
    const actual = await sha256Of(file);
    if (actual !== expected) {
      throw new DownloadFailed(`${source} has the SHA-256 ${actual}, and should have ${expected}.`);
    }
    const program = tool.member === undefined ? file : await unpacked(file, tool.member, work, how);
    await chmod(program, 0o755);
    await writeFile(join(work, RECORD), program === file ? actual : await sha256Of(program));
    const folder = folderOf(tool, how.env);
    await mkdir(folder, { recursive: true });
    await rename(join(work, RECORD), join(folder, RECORD));
    await rename(program, join(folder, tool.name));
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { listUnexplainedFacts } from '../../src/host/facts/facts-file.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { quoteShellWord } from '../../src/model/command.ts';
import type { Facts } from '../../src/model/facts.ts';

/** Maps each path to a file's content or to a symbolic link. A path that ends in `/` is a directory. */
export type TreeFiles = Record<string, string | Uint8Array | { link: string }>;

export function createTempTree(files: TreeFiles = {}, mode = 0o644): string {
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-host-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    const fullPath = join(dir, path);
    mkdirSync(path.endsWith('/') ? fullPath : dirname(fullPath), { recursive: true });
    if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, fullPath);
    else if (!path.endsWith('/')) writeFileSync(fullPath, content, { mode });
  }
  return dir;
}

/** Detects the facts of a tree with these files, and checks that each `null` fact has a reason. */
export async function detectFactsFromFiles(files: TreeFiles): Promise<Facts> {
  const facts = await detect(createTreeHost(createTempTree({ 'etc/': '', ...files })));
  expect(listUnexplainedFacts(facts)).toEqual([]);
  return facts;
}

/** Creates a directory of fake commands, each given as the body of a shell script. */
export function createStandIns(scripts: Record<string, string>): string {
  return createTempTree(
    Object.fromEntries(Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])),
    0o755,
  );
}

export function printsJson(value: unknown): string {
  return `printf '%s\\n' ${quoteShellWord(JSON.stringify(value))}`;
}

/** A zombie does not count as running. One may linger if nothing reaps orphans, as in a container. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Options for `expect.poll`. The timeout is long, because it only has to catch something that never happens. */
export const EVENTUALLY = { timeout: 60_000 };

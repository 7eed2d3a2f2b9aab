import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { unexplained } from '../../src/host/facts/facts-file.ts';
import { treeHost } from '../../src/host/transport/tree-host.ts';
import { quoteShellWord } from '../../src/model/command.ts';
import type { Facts } from '../../src/model/facts.ts';

/** By path: a file's content, or a link. A path that ends in `/` is a folder. */
export type Files = Record<string, string | Uint8Array | { link: string }>;

export function tempTree(files: Files = {}, mode = 0o644): string {
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-host-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    const place = join(dir, path);
    mkdirSync(path.endsWith('/') ? place : dirname(place), { recursive: true });
    if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, place);
    else if (!path.endsWith('/')) writeFileSync(place, content, { mode });
  }
  return dir;
}

/** The facts of a tree of these files. Each `null` among them must have its reason. */
export async function factsOf(files: Files): Promise<Facts> {
  const facts = await detect(treeHost(tempTree({ 'etc/': '', ...files })));
  expect(unexplained(facts)).toEqual([]);
  return facts;
}

/** A folder of programs, each given as the body of a shell script. */
export function standIns(scripts: Record<string, string>): string {
  return tempTree(
    Object.fromEntries(Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])),
    0o755,
  );
}

export function printsJson(value: unknown): string {
  return `printf '%s\\n' ${quoteShellWord(JSON.stringify(value))}`;
}

/** A process that has ended may linger as a zombie, where nothing reaps orphans. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** For `expect.poll`: long, since it only catches what never happens. */
export const EVENTUALLY = { timeout: 60_000 };

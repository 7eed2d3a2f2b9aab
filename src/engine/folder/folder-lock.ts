import { randomBytes, randomInt } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Interrupted } from '../../model/errors.ts';
import { DEAD_AFTER_S, hasEnded, processSpace } from '../state/lock.ts';
import { ifPossible, makeFolder } from './write-folder.ts';

/**
 * A run announces itself with an empty folder, which git never commits, and has the lock if it then sees no other.
 * Each has a name of its own, so removing that of a dead run cannot take the lock from a live one.
 */
const MARKER = '.kubeusher-writing';
// Another run may create the folder, or remove the one that it created, just as this one enters it.
const TRIES_TO_ENTER = 3;

export interface Waiting {
  signal: AbortSignal;
  /** Called once, with a sentence for the user, if the wait is long enough to be noticed. */
  onWait(message: string): void;
}

const NOTICED_MS = 1000;

function isStale(folder: string, marker: string): boolean {
  const madeAt = statSync(join(folder, marker), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // The age ends the lock of a run on another machine, and of one whose process id is in use again.
  return hasEnded(marker.split('_').slice(1).join(' ')) || Math.abs(Date.now() - madeAt) > DEAD_AFTER_S * 1000;
}

function findOtherRun(folder: string, own: string): string | undefined {
  const others = readdirSync(folder).filter((name) => name.startsWith(`${MARKER}_`) && name !== own);
  const stale = others.filter((marker) => isStale(folder, marker));
  for (const marker of stale) ifPossible(() => rmdirSync(join(folder, marker)));
  return others.find((marker) => !stale.includes(marker));
}

/** Adds what it has made to `created`. A folder that cannot be written needs no lock, and its writer says why. */
async function lockFolder(folder: string, created: string[], { signal, onWait }: Waiting): Promise<void> {
  const own = [MARKER, randomBytes(4).toString('hex'), processSpace(), process.pid].join('_');
  const enter = (): void => {
    makeFolder(folder, created);
    mkdirSync(join(folder, own));
  };
  let noticedAt = Date.now() + NOTICED_MS;
  while (Array.from({ length: TRIES_TO_ENTER }).some(() => ifPossible(enter))) {
    created.push(join(folder, own));
    const other = findOtherRun(folder, own);
    if (other === undefined) return;
    rmdirSync(created.pop() as string);
    if (Date.now() > noticedAt) {
      noticedAt = Number.POSITIVE_INFINITY;
      const pid = other.split('_').at(-1);
      onWait(`Another kubeusher is running in ${folder}, as process ${pid}. Waiting up to ${DEAD_AFTER_S} s for it.`);
    }
    // At random, so that two runs that saw each other do not meet again.
    await sleep(randomInt(20, 120));
    if (signal.aborted) throw new Interrupted();
  }
}

/** Does the work while no other run reads these folders to write them. If it writes nothing, nothing is left. */
export async function withFolderLocks<T>(
  folders: readonly string[],
  waiting: Waiting,
  work: () => T | Promise<T>,
): Promise<T> {
  const created: string[] = [];
  try {
    // In one order, so that two runs cannot each wait for the other.
    for (const folder of [...new Set(folders.map((path) => resolve(path)))].sort())
      await lockFolder(folder, created, waiting);
    return await work();
  } finally {
    for (const path of created.reverse()) ifPossible(() => rmdirSync(path));
  }
}

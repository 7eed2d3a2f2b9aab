import { randomBytes, randomInt } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InterruptedError } from '../../model/errors.ts';
import { getPidNamespaceId, hasHolderExited, LOCK_EXPIRY_S } from '../state/lock.ts';
import { makeFolder, tryAction } from './write-folder.ts';

/**
 * A run creates an empty marker directory, which git never commits, and has the lock if it then sees no other marker.
 * Each marker has a unique name, so removing the marker of a dead run cannot take the lock from a live one.
 */
const MARKER = '.kubeusher-writing';
// Another run may create the folder, or remove the one that it created, just as this run adds its marker.
const MARKER_ATTEMPTS = 3;

export interface LockWaitOptions {
  signal: AbortSignal;
  /** Called once, with a message for the user, if the wait is long enough to be noticed. */
  onWait(message: string): void;
}

const WAIT_NOTICE_MS = 1000;

function isStale(folder: string, marker: string): boolean {
  const madeAt = statSync(join(folder, marker), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // The age limit expires the lock of a run on another machine, or of one whose process id has been reused.
  return hasHolderExited(marker.split('_').slice(1).join(' ')) || Math.abs(Date.now() - madeAt) > LOCK_EXPIRY_S * 1000;
}

function findOtherRun(folder: string, ownMarker: string): string | undefined {
  const others = readdirSync(folder).filter((name) => name.startsWith(`${MARKER}_`) && name !== ownMarker);
  const stale = others.filter((marker) => isStale(folder, marker));
  for (const marker of stale) tryAction(() => rmdirSync(join(folder, marker)));
  return others.find((marker) => !stale.includes(marker));
}

/**
 * Adds the directories that it creates to `created`. An unwritable folder needs no lock: the later write reports the
 * error.
 */
async function lockFolder(folder: string, created: string[], { signal, onWait }: LockWaitOptions): Promise<void> {
  const ownMarker = [MARKER, randomBytes(4).toString('hex'), getPidNamespaceId(), process.pid].join('_');
  const createMarker = (): void => {
    makeFolder(folder, created);
    mkdirSync(join(folder, ownMarker));
  };
  let notifyAt = Date.now() + WAIT_NOTICE_MS;
  while (Array.from({ length: MARKER_ATTEMPTS }).some(() => tryAction(createMarker))) {
    created.push(join(folder, ownMarker));
    const other = findOtherRun(folder, ownMarker);
    if (other === undefined) return;
    rmdirSync(created.pop() as string);
    if (Date.now() > notifyAt) {
      notifyAt = Number.POSITIVE_INFINITY;
      const pid = other.split('_').at(-1);
      onWait(`Another kubeusher is running in ${folder}, as process ${pid}. Waiting up to ${LOCK_EXPIRY_S} s for it.`);
    }
    // The delay is random so that two runs that saw each other's markers do not collide again.
    await sleep(randomInt(20, 120));
    if (signal.aborted) throw new InterruptedError();
  }
}

/**
 * Runs `work` while no other run may read these folders in order to write them. Leaves nothing behind if `work` writes
 * nothing.
 */
export async function withFolderLocks<T>(
  folders: readonly string[],
  waitOptions: LockWaitOptions,
  work: () => T | Promise<T>,
): Promise<T> {
  const created: string[] = [];
  try {
    // Locks are taken in a fixed order, so that two runs cannot deadlock.
    for (const folder of [...new Set(folders.map((path) => resolve(path)))].sort())
      await lockFolder(folder, created, waitOptions);
    return await work();
  } finally {
    for (const path of created.reverse()) tryAction(() => rmdirSync(path));
  }
}

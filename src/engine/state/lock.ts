import { randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import script from '../../../templates/node-lock.sh?raw';
import type { BatchedCommand, Host, RunResult } from '../../host/host.ts';
import { complaint } from '../../host/transport/shell-files.ts';
import { getErrorCode } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { ReadAheadHost } from '../read-ahead.ts';
import { digestOf } from './digest.ts';

/** Where one lock lies. */
export interface LockPlace {
  host: Host;
  folder: string;
  root: boolean;
  node?: string;
  /** Read in the round trip that takes the lock, once it is held. */
  reads?: readonly BatchedCommand[];
}

export interface Locks {
  /** Ends if another run has taken one over, as it may after this machine has slept. */
  lost: AbortSignal;
  release(): Promise<void>;
}

const RENEW_MS = 15_000;
export const DEAD_AFTER_S = 90;
const CALL_LIMIT_MS = 30_000;
const RELEASE_LIMIT_MS = 5000;
const HELD = 3;

/** Where a process id means the same as here. */
export function processSpace(): string {
  try {
    return digestOf(hostname() + readlinkSync('/proc/self/ns/pid')).slice(0, 12);
  } catch {
    return digestOf(hostname()).slice(0, 12);
  }
}

export function hasEnded(holder: string): boolean {
  const [, space, pid] = holder.split(' ');
  if (space !== processSpace()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return getErrorCode(error) === 'ESRCH';
  }
}

function call(
  { host, folder, root, reads = [] }: LockPlace,
  verb: string,
  holders: string[],
  limitMs = CALL_LIMIT_MS,
): Promise<RunResult> {
  const command = { argv: ['sh', '-s', verb, folder, ...holders], root };
  const signal = AbortSignal.timeout(limitMs);
  return verb === 'take' && host instanceof ReadAheadHost
    ? host.runThenRead({ command, input: script }, reads, signal)
    : host.run(command, { input: script, signal });
}

async function take(place: LockPlace, holder: string): Promise<Finding[]> {
  let result = await call(place, 'take', [holder]);
  const [other = '', silence] = result.stdout.split('\n');
  if (result.exitCode === HELD && (hasEnded(other) || Number(silence) > DEAD_AFTER_S))
    result = await call(place, 'take', [holder, other]);
  if (result.exitCode === 0) return [];
  const [, , pid, who] = (result.stdout.split('\n')[0] ?? '').split(' ');
  const said =
    result.exitCode === HELD
      ? {
          message: `Another run is at work on this cluster: ${who}, process ${pid}.`,
          fix: `Wait for it to end. The lock of a run that has died lapses after ${DEAD_AFTER_S} s.`,
        }
      : {
          message: `Cannot take the lock in ${place.folder}: ${complaint(result)}`,
          fix: 'Mend that, and run it again.',
        };
  return [{ id: 'locked', severity: 'error', ...said, ...(place.node && { host: place.node }) }];
}

/** Takes all, or none and says why. */
export async function takeLocks(places: readonly LockPlace[]): Promise<Locks | Finding[]> {
  const who = `${process.env.USER ?? 'somebody'}@${hostname()}`.replace(/[^\w@.-]/g, '_');
  const holder = [randomBytes(8).toString('hex'), processSpace(), process.pid, who].join(' ');
  const releaseAll = async (): Promise<void> =>
    void (await Promise.all(places.map((place) => call(place, 'release', [holder], RELEASE_LIMIT_MS))));
  // The first one alone, so that of two runs that start together, one wins.
  for (const turn of [places.slice(0, 1), places.slice(1)]) {
    const refusals = (await Promise.all(turn.map((place) => take(place, holder)))).flat();
    if (refusals.length > 0) return releaseAll().then(() => refusals);
  }
  const lost = new AbortController();
  const renewal = setInterval(() => {
    for (const place of places)
      void call(place, 'renew', [holder]).then(({ exitCode }) => exitCode === HELD && lost.abort());
  }, RENEW_MS).unref();
  return {
    lost: lost.signal,
    release(): Promise<void> {
      clearInterval(renewal);
      return releaseAll();
    },
  };
}

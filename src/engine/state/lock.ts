import { randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import script from '../../../templates/node-lock.sh?raw';
import type { BatchedCommand, Host, RunResult } from '../../host/host.ts';
import { summarizeFailure } from '../../host/transport/shell-files.ts';
import { getErrorCode } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { computeDigest } from '../../util/digest.ts';
import { ReadAheadHost } from '../read-ahead.ts';

/** The host and directory of one lock. */
export interface LockLocation {
  host: Host;
  folder: string;
  root: boolean;
  node?: string;
  /** Commands to run once the lock is acquired, in the same round trip. */
  reads?: readonly BatchedCommand[];
}

export interface Locks {
  /** Aborted if another run takes over one of the locks, which can happen after the workstation has been asleep. */
  lost: AbortSignal;
  release(): Promise<void>;
}

const RENEW_MS = 15_000;
export const LOCK_EXPIRY_S = 90;
const CALL_LIMIT_MS = 30_000;
const RELEASE_LIMIT_MS = 5000;
const EXIT_LOCKED = 3;

/** Identifies this host and PID namespace. A process id can be compared only within the same one. */
export function getPidNamespaceId(): string {
  try {
    return computeDigest(hostname() + readlinkSync('/proc/self/ns/pid')).slice(0, 12);
  } catch {
    return computeDigest(hostname()).slice(0, 12);
  }
}

export function hasProcessExited(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return getErrorCode(error) === 'ESRCH';
  }
}

export function hasHolderExited(holder: string): boolean {
  const [, space, pid] = holder.split(' ');
  return space === getPidNamespaceId() && hasProcessExited(Number(pid));
}

function runLockScript(
  { host, folder, root, reads = [] }: LockLocation,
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

async function takeLock(location: LockLocation, holder: string): Promise<Finding[]> {
  let result = await runLockScript(location, 'take', [holder]);
  const [otherHolder = '', secondsSinceRenewal] = result.stdout.split('\n');
  if (result.exitCode === EXIT_LOCKED && (hasHolderExited(otherHolder) || Number(secondsSinceRenewal) > LOCK_EXPIRY_S))
    result = await runLockScript(location, 'take', [holder, otherHolder]);
  if (result.exitCode === 0) return [];
  const [, , pid, owner] = (result.stdout.split('\n')[0] ?? '').split(' ');
  const details =
    result.exitCode === EXIT_LOCKED
      ? {
          message: `Another run is working on this cluster: ${owner}, process ${pid}.`,
          fix: `Wait for that run to finish. If it has crashed, its lock expires after ${LOCK_EXPIRY_S} s.`,
        }
      : {
          message: `Cannot take the lock in ${location.folder}: ${summarizeFailure(result)}`,
          fix: 'Fix that, and run the command again.',
        };
  return [{ id: 'locked', severity: 'error', ...details, ...(location.node && { host: location.node }) }];
}

/** Acquires all the locks. If one is refused, it releases the others and returns the reason. */
export async function takeLocks(locations: readonly LockLocation[]): Promise<Locks | Finding[]> {
  const owner = `${process.env.USER ?? 'somebody'}@${hostname()}`.replace(/[^\w@.-]/g, '_');
  const holder = [randomBytes(8).toString('hex'), getPidNamespaceId(), process.pid, owner].join(' ');
  const releaseAll = async (): Promise<void> =>
    void (await Promise.all(
      locations.map((location) => runLockScript(location, 'release', [holder], RELEASE_LIMIT_MS)),
    ));
  // The first lock is acquired on its own, so that one of two runs that start together always wins.
  for (const group of [locations.slice(0, 1), locations.slice(1)]) {
    const refusals = (await Promise.all(group.map((location) => takeLock(location, holder)))).flat();
    if (refusals.length > 0) return releaseAll().then(() => refusals);
  }
  const lost = new AbortController();
  const renewal = setInterval(() => {
    for (const location of locations)
      void runLockScript(location, 'renew', [holder]).then(({ exitCode }) => exitCode === EXIT_LOCKED && lost.abort());
  }, RENEW_MS).unref();
  return {
    lost: lost.signal,
    release(): Promise<void> {
      clearInterval(renewal);
      return releaseAll();
    },
  };
}

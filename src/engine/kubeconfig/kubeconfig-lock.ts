import { setTimeout as sleep } from 'node:timers/promises';
import { summarizeFailure } from '../../host/transport/shell-files.ts';
import { formatShellLine } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import type { RunContext } from '../context.ts';
import { StepError } from '../errors.ts';

const EXIT_LOCKED = 3;
const MAX_TRIES = 5;

// `set -C` creates the file exclusively.
const LOCK_SCRIPT = `mkdir -p -- "\${1%/*}" || exit
(umask 777; set -C; : >"$1") || { [ -e "$1" ] && exit ${EXIT_LOCKED}; exit 1; }`;

/** These commands cannot be aborted, because a lock that is left behind blocks every kubectl that writes the file. */
async function takeLock({ workstation, signal, pollMs }: RunContext, lock: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    const result = await workstation.run(buildScriptCommand('lock-kubeconfig', LOCK_SCRIPT, [lock], false));
    if (result.exitCode === 0) return;
    if (result.exitCode !== EXIT_LOCKED) throw new StepError(`Cannot create ${lock}: ${summarizeFailure(result)}`);
    if (tries === MAX_TRIES) {
      const remove = formatShellLine(['rm', '-f', lock]);
      throw new StepError(
        `Another program has locked your kubeconfig, so it was left as it is. If no kubectl or kind is running, remove the lock: ${remove}`,
      );
    }
    await sleep(pollMs, undefined, { signal });
  }
}

/**
 * kubectl and kind create `FILE.lock` while they rewrite a kubeconfig, without resolving symlinks. `names` must
 * therefore list every path of the file. The lock does not name its owner, so it is never taken over.
 */
export async function withKubeconfigLock<T>(
  context: RunContext,
  names: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  const taken: string[] = [];
  try {
    for (const lock of new Set(names.map((name) => `${name}.lock`))) {
      await takeLock(context, lock);
      taken.push(lock);
    }
    return await work();
  } finally {
    if (taken.length > 0)
      await context.workstation.run(buildScriptCommand('unlock-kubeconfig', 'rm -f -- "$@"', taken, false));
  }
}

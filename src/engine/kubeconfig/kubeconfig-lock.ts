import { setTimeout as sleep } from 'node:timers/promises';
import { complaint } from '../../host/transport/shell-files.ts';
import { formatShellLine } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import type { RunContext } from '../context.ts';
import { StepError } from '../errors.ts';

const HELD = 3;
const TRIES = 5;

// `set -C` creates the file exclusively.
const TAKE = `mkdir -p -- "\${1%/*}" || exit
(umask 777; set -C; : >"$1") || { [ -e "$1" ] && exit ${HELD}; exit 1; }`;

/** No signal ends these commands, since a lock that is taken and forgotten stops every kubectl that writes. */
async function takeLock({ workstation, signal, pollMs }: RunContext, lock: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    const result = await workstation.run(buildScriptCommand('lock-kubeconfig', TAKE, [lock], false));
    if (result.exitCode === 0) return;
    if (result.exitCode !== HELD) throw new StepError(`Cannot create ${lock}: ${complaint(result)}`);
    if (tries === TRIES) {
      const remove = formatShellLine(['rm', '-f', lock]);
      throw new StepError(
        `Another program has locked your kubeconfig, so it was left as it is. If no kubectl or kind is running, remove the lock: ${remove}`,
      );
    }
    await sleep(pollMs, undefined, { signal });
  }
}

/**
 * kubectl and kind create `FILE.lock` while they rewrite a kubeconfig, and do not resolve links for it. So `names` are
 * all those by which the file is known. The lock names no owner, and is therefore never taken over.
 */
export async function withKubeconfigLock<T>(
  run: RunContext,
  names: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  const taken: string[] = [];
  try {
    for (const lock of new Set(names.map((name) => `${name}.lock`))) {
      await takeLock(run, lock);
      taken.push(lock);
    }
    return await work();
  } finally {
    if (taken.length > 0)
      await run.workstation.run(buildScriptCommand('unlock-kubeconfig', 'rm -f -- "$@"', taken, false));
  }
}

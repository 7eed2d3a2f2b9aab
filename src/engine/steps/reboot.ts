import { setTimeout as sleep } from 'node:timers/promises';
import { asRoot } from '../../model/step.ts';
import { complaintOf, execute, outputOf } from '../commands.ts';
import type { ClusterContext, StepContext } from '../context.ts';
import { HostLost, StepError } from '../errors.ts';

const REBOOT = asRoot('sh', '-c', 'systemctl reboot || reboot');

/** In a ledger, in place of a step's digest, followed by the boot id. */
export const REBOOT_FROM = 'awaits a boot after ';

/** It is another after every boot. */
export async function bootOf(run: ClusterContext): Promise<string> {
  return (await outputOf(run, { argv: ['cat', '/proc/sys/kernel/random/boot_id'] })).trim();
}

/** Ends when the host answers from a new boot. */
export async function reboot(attempt: StepContext): Promise<void> {
  const before = await bootOf(attempt);
  try {
    const result = await execute(attempt, REBOOT);
    // The shutdown may end the command with a signal.
    if (result.exitCode !== null && result.exitCode > 0 && result.exitCode <= 128)
      throw new StepError(complaintOf(REBOOT, result));
  } catch (error) {
    if (!(error instanceof HostLost)) throw error;
  }
  attempt.report('waiting for it to come back');
  for (let now = before; now === before; ) {
    await sleep(attempt.pollMs, undefined, { signal: attempt.signal });
    now = await bootOf(attempt).catch((error: Error) => {
      attempt.output = [error.message];
      return before;
    });
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { asRoot } from '../../model/step.ts';
import { execute, findFailureCause, queryOutput } from '../commands.ts';
import type { ClusterContext, StepContext } from '../context.ts';
import { HostLostError, StepError } from '../errors.ts';

const REBOOT = asRoot('sh', '-c', 'systemctl reboot || reboot');

/** Recorded in place of a step's digest while the step waits for a reboot. The boot id is appended to it. */
export const AWAITS_REBOOT_PREFIX = 'awaits a boot after ';

/** Reads the kernel's boot id, which changes with every boot. */
export async function readBootId(context: ClusterContext): Promise<string> {
  return (await queryOutput(context, { argv: ['cat', '/proc/sys/kernel/random/boot_id'] })).trim();
}

/** Reboots the host, and waits until it responds with a new boot id. */
export async function reboot(context: StepContext): Promise<void> {
  const before = await readBootId(context);
  try {
    const result = await execute(context, REBOOT);
    // The shutdown may end the command with a signal.
    if (result.exitCode !== null && result.exitCode > 0 && result.exitCode <= 128)
      throw new StepError(findFailureCause(REBOOT, result));
  } catch (error) {
    if (!(error instanceof HostLostError)) throw error;
  }
  context.emit({ type: 'step-waiting', status: 'the node has not come back yet' });
  for (let now = before; now === before; ) {
    await sleep(context.pollMs, undefined, { signal: context.signal });
    now = await readBootId(context).catch((error: Error) => {
      context.output = [error.message];
      return before;
    });
  }
}

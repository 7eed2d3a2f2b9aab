import { setImmediate } from 'node:timers/promises';
import { InterruptedError } from '../../model/errors.ts';

/** Node delivers a Ctrl-C only after a full turn of its event loop. */
export async function stopIfInterrupted(signal: AbortSignal): Promise<void> {
  await setImmediate();
  await setImmediate();
  if (signal.aborted) throw new InterruptedError();
}

import type { Finding } from '../model/finding.ts';

/** A step cannot reach its state, for the reason in the message. */
export class StepError extends Error {}

/** A host did not answer, which says nothing about its state. */
export class HostLost extends StepError {}

/** For a `catch` before the first step. */
export function asUnreachable(error: unknown): Finding[] {
  if (!(error instanceof HostLost)) throw error;
  return [{ id: 'unreachable-host', severity: 'error', message: error.message, fix: 'Check that the host is up.' }];
}

import type { Finding } from '../model/finding.ts';

/** A step cannot reach its desired state. The message gives the reason. */
export class StepError extends Error {}

/** A host did not respond. This says nothing about its state, so it must not be taken for an unmet condition. */
export class HostLostError extends StepError {}

/** Turns a lost host into a finding, and rethrows any other error. It is for the checks before the first step. */
export function toUnreachableFindings(error: unknown): Finding[] {
  if (!(error instanceof HostLostError)) throw error;
  return [{ id: 'unreachable-host', severity: 'error', message: error.message, fix: 'Check that the host is up.' }];
}

import { getErrorMessage } from '../../src/model/errors.ts';

/** Thrown by a component that starts only on request. Its tests skip even where the lab is required. */
class NotRequestedError extends Error {}

/** Virtual machines have gone down while lab hosts were part of the suite; see docs/testing.md. */
export function requireLabHostsRequested(): void {
  if (process.env.KUBEUSHER_LAB_HOSTS !== 'yes')
    throw new NotRequestedError('lab hosts start only with KUBEUSHER_LAB_HOSTS=yes, as in `npm run lab:hosts`');
}

/** Returns the reason to skip the tests of a component that did not start. Throws instead if the lab is required. */
export function getSkipReason(name: string, error: unknown): string {
  const cause = `${name} cannot start: ${getErrorMessage(error)}`;
  if (process.env.KUBEUSHER_LAB === 'required' && !(error instanceof NotRequestedError)) throw new Error(cause);
  return cause;
}

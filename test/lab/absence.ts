import { getErrorMessage } from '../../src/model/errors.ts';

/** Thrown by a component that starts only on request. Its tests skip even where the lab is required. */
class NotRequested extends Error {}

/** Virtual machines have gone down while lab hosts were part of the suite; see docs/testing.md. */
export function requireLabHostsRequested(): void {
  if (process.env.KUBEUSHER_LAB_HOSTS !== 'yes')
    throw new NotRequested('lab hosts start only with KUBEUSHER_LAB_HOSTS=yes, as in `npm run lab:hosts`');
}

/** Why the tests of a component that did not start are skipped. Throws where they must fail. */
export function reasonToSkip(name: string, error: unknown): string {
  const cause = `${name} cannot start: ${getErrorMessage(error)}`;
  if (process.env.KUBEUSHER_LAB === 'required' && !(error instanceof NotRequested)) throw new Error(cause);
  return cause;
}

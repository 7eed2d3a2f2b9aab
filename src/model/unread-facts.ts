import type { Facts } from './facts.ts';

/** A fact that is `null` because its probe failed, and not because the host has no such thing. */
export interface UnreadFact {
  /** The dotted path of the fact, such as `selinux.mode`, or of a group of facts. */
  path: string;
  reason: string;
  /** The probe timed out, so another try may succeed. */
  isTimeout: boolean;
}

// Facts files store only the reason's text, so these patterns must match the wording of the probes in src/host.
const TIMED_OUT = /^No answer from /;
const FAILED = /^Cannot read |^`.*` failed\b|^systemctl did not tell /;
/** Only root can read the first, and no plan uses the second. */
const NOT_NEEDED = ['identity.productUuid', 'kubeContext'];

export function isFailedRead(reason: string): boolean {
  return TIMED_OUT.test(reason) || FAILED.test(reason);
}

export function listUnreadFacts({ unknown }: Facts): UnreadFact[] {
  return Object.entries(unknown)
    .filter(([path, reason]) => isFailedRead(reason) && !NOT_NEEDED.includes(path))
    .map(([path, reason]) => ({ path, reason, isTimeout: TIMED_OUT.test(reason) }));
}

import type { Finding } from '../model/finding.ts';
import { CLOCK_SYNC_FIX, clockSkew } from '../pitfalls/host/clock-skew.ts';
import type { ClockOffset } from './port-test.ts';

/** etcd warns about a clock skew above this. */
const WARNING_SKEW_MS = 1000;
/** Above this skew, an API server rejects the tokens that another has just issued. */
const ERROR_SKEW_MS = 60_000;

const UNITS = [
  ['days', 86_400_000],
  ['hours', 3_600_000],
  ['minutes', 60_000],
] as const;

/** Returns how far `offset` is certainly ahead of `other`. The result is negative if it is behind. */
function computeSkew(offset: ClockOffset, other: ClockOffset): number {
  return Math.max(0, offset.min - other.max) - Math.max(0, other.min - offset.max);
}

function describeSkew(ms: number): string {
  const [unit, size] = UNITS.find(([, unitMs]) => Math.abs(ms) >= 2 * unitMs) ?? ['s', 1000];
  return `${Math.round(Math.abs(ms) / size)} ${unit} ${ms > 0 ? 'ahead of' : 'behind'}`;
}

/** Compares each clock with the median clock. If there are two, the one closer to the workstation's is used. */
export function checkClocks(offsets: ReadonlyMap<string, ClockOffset>): Finding[] {
  const ordered = [...offsets].sort(([, a], [, b]) => a.min - b.min);
  const [median] = ordered
    .slice(Math.ceil(ordered.length / 2) - 1, Math.floor(ordered.length / 2) + 1)
    .sort(([, a], [, b]) => Math.abs(a.min) - Math.abs(b.min));
  if (median === undefined) return [];
  const [name, reference] = median;
  const common = { id: clockSkew.id, fix: CLOCK_SYNC_FIX };
  const findings = [...offsets].flatMap(([host, offset]): Finding[] => {
    const ahead = computeSkew(offset, reference);
    if (Math.abs(ahead) <= WARNING_SKEW_MS) return [];
    const isHarmful = Math.abs(ahead) > ERROR_SKEW_MS;
    const consequence = isHarmful
      ? 'New certificates and tokens will be refused.'
      : 'etcd will log warnings, and log timestamps will not line up.';
    const message = `This node's clock is ${describeSkew(ahead)} that of ${name}. ${consequence}`;
    return [{ ...common, severity: isHarmful ? 'error' : 'warning', message, host }];
  });
  const ahead = computeSkew(reference, { min: 0, max: 0 });
  if (Math.abs(ahead) <= ERROR_SKEW_MS) return findings;
  const message = `This node's clock is ${describeSkew(ahead)} this machine's, so kubectl may refuse the cluster's certificate.`;
  return [...findings, { ...common, severity: 'warning', message, host: name }];
}

import type { Finding } from '../model/finding.ts';
import { CLOCK_SYNC_FIX, clockSkew } from '../pitfalls/host/clock-skew.ts';
import type { Offset } from './trial.ts';

/** From here on etcd warns. */
const NOTICED_MS = 1000;
/** From here on one API server refuses the fresh tokens of another. */
const HARMFUL_MS = 60_000;

const UNITS = [
  ['days', 86_400_000],
  ['hours', 3_600_000],
  ['minutes', 60_000],
] as const;

/** How far `own` is ahead for certain; negative if behind. */
function lead(own: Offset, other: Offset): number {
  return Math.max(0, own.least - other.most) - Math.max(0, other.least - own.most);
}

function described(ms: number): string {
  const [unit, size] = UNITS.find(([, least]) => Math.abs(ms) >= 2 * least) ?? ['s', 1000];
  return `${Math.round(Math.abs(ms) / size)} ${unit} ${ms > 0 ? 'ahead of' : 'behind'}`;
}

/** Compares each clock with the middle one; of two in the middle, with the one nearer to this machine's. */
export function clockFindings(offsets: ReadonlyMap<string, Offset>): Finding[] {
  const ordered = [...offsets].sort(([, a], [, b]) => a.least - b.least);
  const [middle] = ordered
    .slice(Math.ceil(ordered.length / 2) - 1, Math.floor(ordered.length / 2) + 1)
    .sort(([, a], [, b]) => Math.abs(a.least) - Math.abs(b.least));
  if (middle === undefined) return [];
  const [name, reference] = middle;
  const common = { id: clockSkew.id, fix: CLOCK_SYNC_FIX };
  const findings = [...offsets].flatMap(([host, offset]): Finding[] => {
    const ahead = lead(offset, reference);
    if (Math.abs(ahead) <= NOTICED_MS) return [];
    const isHarmful = Math.abs(ahead) > HARMFUL_MS;
    const harm = isHarmful
      ? 'New certificates and tokens will be refused.'
      : 'etcd warns of that, and logs will not line up.';
    const message = `Its clock is ${described(ahead)} that of ${name}. ${harm}`;
    return [{ ...common, severity: isHarmful ? 'error' : 'warning', message, host }];
  });
  const ahead = lead(reference, { least: 0, most: 0 });
  if (Math.abs(ahead) <= HARMFUL_MS) return findings;
  const message = `Its clock is ${described(ahead)} this machine's, so kubectl may refuse the cluster's certificate.`;
  return [...findings, { ...common, severity: 'warning', message, host: name }];
}

import type { OsFamily } from '../model/facts.ts';
import type { Finding } from '../model/finding.ts';
import { hideSecrets } from '../model/secrets/detector.ts';
import type { FixContext, Signs } from '../pitfalls/pitfall.ts';
import type { Origin } from './hints.ts';
import { RANKS } from './rules.ts';
import type { Scan } from './scanner.ts';
import type { Occurrence } from './tally.ts';

/** Where a log comes from. */
export interface Source {
  file?: string;
  /** What it is, where that is no file of the user's: `journal of k3s`. */
  source?: string;
  host?: string;
  family?: OsFamily;
  /** `Kind/namespace/name`. */
  subject?: string;
  /** Of something that works now, so it proves no fault. */
  isWell?: boolean;
}

export type Scanned = Scan & { from: Source };

export interface Diagnosed extends Finding {
  count: number;
  source?: string;
  why?: string;
  /** Those of `fix`, in order. */
  commands: string[];
  /** The id of the finding above it that can have brought it about. */
  causedBy?: string;
  /** It says what is sick, and not why. */
  isSymptom?: boolean;
}

interface Case {
  /** Its most telling sighting. */
  best: Occurrence;
  from: Source;
  /** The lower, the likelier. */
  rank: number;
  count: number;
  /** The objects that it was seen on, and the nodes in whose own logs it was. */
  seenOn: Set<string>;
  cause?: Case;
}

const LONGEST_EVIDENCE = 400;
const PLAIN_WORD = /^(?!-)[\w@%+=:,./-]{1,200}$/;
const FIRST_WARNING = RANKS.indexOf('weak');

/** The part of a cleaned line around `at`, with its secrets hidden. */
export function excerpt(line: string, at = 0): string {
  const text = hideSecrets(line);
  const place = text === line ? at : hideSecrets(line.slice(0, at)).length;
  const start = Math.max(0, Math.min(place - 120, text.length - LONGEST_EVIDENCE));
  const end = start + LONGEST_EVIDENCE;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).trim()}${end < text.length ? '…' : ''}`;
}

export function fixFor({ fix }: Signs, scene: FixContext): { fix: string; commands: string[] } {
  const text = typeof fix === 'string' ? fix : fix(scene);
  return { fix: text, commands: text.split('\n').flatMap((line) => (line.startsWith('$ ') ? line.slice(2) : [])) };
}

function casesOf(scans: readonly Scanned[]): Case[] {
  const cases = new Map<string, Case>();
  for (const { sightings, from } of scans) {
    for (const best of sightings.toSorted((a, b) => a.entry - b.entry)) {
      const { rule, denial, subject = from.subject } = best;
      if (from.isWell && RANKS.indexOf(rule.rank) >= FIRST_WARNING) continue;
      const rank = from.isWell ? FIRST_WARNING : RANKS.indexOf(rule.rank);
      const key = `${rule.pitfall.id} ${denial?.key ?? (rule.rank === 'symptom' ? subject : '')}`;
      const known = cases.get(key) ?? { best, from, rank, count: 0, seenOn: new Set<string>() };
      if (rank < known.rank) Object.assign(known, { best, from, rank });
      known.count += best.count;
      if (subject !== undefined) known.seenOn.add(subject);
      else if (from.host !== undefined) known.seenOn.add(`Node/${from.host}`);
      cases.set(key, known);
    }
  }
  return [...cases.values()].sort((a, b) => a.rank - b.rank);
}

function explains(cause: Case, { best: { rule, subject = '', match }, rank }: Case): boolean {
  if (cause.rank >= FIRST_WARNING && (rank < FIRST_WARNING || cause.best.rule.rank === 'bystander')) return false;
  if (rule.rank !== 'symptom') return rule.pitfall.signs.follows?.includes(cause.best.rule.pitfall.id) ?? false;
  const node = `Node/${/ on (\S+):/.exec(match.text)?.[1]}`;
  if (cause.best.rule.rank === 'symptom') return cause.seenOn.has(node);
  if (rule.pitfall.id === 'api-unreachable') return [...cause.seenOn].some((one) => one.startsWith('Node/'));
  return cause.seenOn.has(subject) || cause.seenOn.has(node);
}

/** Each cause, followed by its consequences. A cause is as likely as the likeliest of them. */
function ordered(cases: readonly Case[]): Case[] {
  const stemsFrom = (one: Case | undefined, root: Case): boolean =>
    !!one && (one === root || stemsFrom(one.cause, root));
  for (const one of cases) one.cause = cases.find((other) => explains(other, one) && !stemsFrom(other, one));
  const family = (root: Case): Case[] => [root, ...cases.filter(({ cause }) => cause === root).flatMap(family)];
  const first = (members: readonly Case[]): number => Math.min(...members.map((one) => cases.indexOf(one)));
  return cases
    .filter(({ cause }) => cause === undefined)
    .map(family)
    .sort((a, b) => first(a) - first(b))
    .flat();
}

function findingOf({ best, from, rank, count, cause }: Case, origin: Origin): Diagnosed {
  const { rule, match, denial, subject = from.subject } = best;
  const { id, signs } = rule.pitfall;
  const safe = hideSecrets(match.text);
  const captured = Object.entries(denial?.captured ?? match.groups).filter(
    ([, value = '']) => PLAIN_WORD.test(value) && !value.includes('..') && safe.includes(value),
  );
  const scene = { ...origin, family: from.family ?? origin.family, captured: Object.fromEntries(captured) };
  const remarks = [
    rule.rank === 'bystander' && 'It is unlikely to be what ails a cluster.',
    from.isWell && 'It may have passed: what logged it works now.',
  ];
  const [kind, ...names] = subject?.split('/') ?? [];
  return {
    id,
    severity: rank < FIRST_WARNING ? 'error' : 'warning',
    message: [denial ? hideSecrets(denial.message) : signs.cause, ...remarks].filter(Boolean).join(' '),
    ...(signs.why !== undefined && { why: signs.why }),
    ...fixFor(signs, scene),
    evidence: excerpt(match.text, match.at),
    count,
    ...(from.file !== undefined && { file: from.file, line: best.line }),
    ...(from.source !== undefined && { source: from.source }),
    ...(from.host !== undefined && { host: from.host }),
    ...(kind !== undefined && { object: `${kind}/${names.at(-1)}` }),
    ...(names.length > 1 && { namespace: names[0] }),
    ...(rule.rank === 'symptom' && { isSymptom: true }),
    ...(cause !== undefined && { causedBy: cause.best.rule.pitfall.id }),
  };
}

/** Of one kind of symptom or denial. */
const MOST_OF_A_KIND = 100;

/** The likeliest cause first. */
export function findingsOf(scans: readonly Scanned[], origin: Origin): Diagnosed[] {
  const seen = new Map<string, number>();
  const cases = casesOf(scans).filter(({ best: { rule } }) => {
    seen.set(rule.pitfall.id, (seen.get(rule.pitfall.id) ?? 0) + 1);
    return (seen.get(rule.pitfall.id) ?? 0) <= MOST_OF_A_KIND;
  });
  return ordered(cases).map((one) => findingOf(one, origin));
}

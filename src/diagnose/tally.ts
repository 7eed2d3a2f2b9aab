import type { Denial } from './decode-denial.ts';
import type { Match } from './log-entry.ts';
import { RANKS, type SignRule } from './rules.ts';

export interface Occurrence {
  rule: SignRule;
  match: Match;
  line: number;
  /** Like `line`, but the lines of a wrapped entry count as one. */
  entry: number;
  count: number;
  /** `Kind/name` or `Kind/namespace/name`, where the line says whom it is about. */
  subject?: string;
  denial?: Denial;
}

/** The sightings of one line, while the lines that their conditions look at may still come. */
interface Open {
  sightings: Occurrence[];
  /** The conditions that matched near enough. */
  near: Map<Occurrence, Set<RegExp>>;
}

/** Beyond this, a new object or denial is counted with the others. */
const MOST_GROUPS = 2000;

const conditionsOf = ({ with: needed, unless }: SignRule): RegExp[] => [needed, unless].filter((one) => !!one);

function allows({ with: needed, unless }: SignRule, seen: { has(pattern: RegExp): boolean }): boolean {
  return (needed === undefined || seen.has(needed)) && (unless === undefined || !seen.has(unless));
}

/** A slice of a string keeps the whole chunk in memory, and a copy does not. */
const copyOf = ({ rule, ...rest }: Occurrence): Occurrence => ({ rule, ...structuredClone(rest) });

/** Of those on one line. A symptom stays, since it is what the cause is the cause of. */
function mostTelling(sightings: readonly Occurrence[]): Occurrence[] {
  const best = Math.min(...sightings.map(({ rule }) => RANKS.indexOf(rule.rank)));
  return sightings
    .filter(({ rule }) => rule.rank === 'symptom' || RANKS.indexOf(rule.rank) === best)
    .sort((a, b) => b.match.length - a.match.length)
    .filter((one, at, all) => all.findIndex(({ rule }) => rule.pitfall.id === one.rule.pitfall.id) === at);
}

/** Counts the sightings of one log, and applies their conditions. Its size does not grow with the log's. */
export class Tally {
  private open: Open[] = [];
  /** The first of all the lines that matched the same rules, with their count. */
  private readonly groups = new Map<string, Occurrence[]>();
  private readonly lastSeen = new Map<RegExp, number>();

  noteCondition(pattern: RegExp, entry: number): void {
    this.settle(entry);
    this.lastSeen.set(pattern, entry);
    const stands = ({ rule }: Occurrence): boolean => rule.until !== pattern;
    for (const line of this.open) {
      line.sightings = line.sightings.filter(stands);
      for (const [one, near] of line.near) if (entry - one.entry <= (one.rule.within ?? 0)) near.add(pattern);
    }
    for (const [key, group] of this.groups) {
      if (group.every(stands)) continue;
      this.groups.delete(key);
      this.count(group.filter(stands));
    }
  }

  add(sighting: Occurrence): void {
    const { rule, line, entry, match } = sighting;
    const last = this.open.at(-1);
    const isSameLine = last?.sightings.some(
      (other) => other.line === line || (other.entry === entry && (match.isJoined || other.match.isJoined)),
    );
    const twin = last?.sightings.find((other) => other.rule === rule && other.denial?.key === sighting.denial?.key);
    // The pieces of a long line overlap.
    if (twin?.line === line) return;
    let open = isSameLine && twin === undefined ? last : undefined;
    if (open === undefined) {
      this.settle(entry);
      open = { sightings: [], near: new Map() };
      this.open.push(open);
    }
    open.sightings.push(sighting);
    const { within } = rule;
    if (!within) return;
    const isNear = (pattern: RegExp): boolean => entry - (this.lastSeen.get(pattern) ?? -within - 1) <= within;
    open.near.set(sighting, new Set(conditionsOf(rule).filter(isNear)));
  }

  /** What counts, now that the whole log is known. */
  end(): Occurrence[] {
    this.settle(Number.POSITIVE_INFINITY);
    const totals = new Map<SignRule, number>();
    for (const { rule, count } of [...this.groups.values()].flat()) totals.set(rule, (totals.get(rule) ?? 0) + count);
    const counts = ({ rule }: Occurrence): boolean =>
      (totals.get(rule) ?? 0) >= (rule.repeats ?? 1) && (rule.within !== undefined || allows(rule, this.lastSeen));
    return [...this.groups.values()].flatMap((group) => mostTelling(group.filter(counts)));
  }

  private settle(entry: number): void {
    for (let first = this.open[0]; first !== undefined; first = this.open[0]) {
      const { sightings, near } = first;
      const waits = near.size > 0 && sightings.some((one) => entry <= one.entry + (one.rule.within ?? 0));
      if (waits && this.open.length < MOST_GROUPS) return;
      this.open.shift();
      this.count(sightings.filter((one) => !near.has(one) || allows(one.rule, near.get(one) ?? new Set())));
    }
  }

  private count(sightings: Occurrence[]): void {
    if (sightings.length === 0) return;
    const isFull = this.groups.size >= MOST_GROUPS;
    const key = sightings
      .map(({ rule, denial, subject }) => (isFull ? rule.number : `${rule.number} ${denial?.key ?? subject}`))
      .join('\n');
    const group = this.groups.get(key);
    if (group === undefined) this.groups.set(structuredClone(key), sightings.map(copyOf));
    else for (const [at, first] of group.entries()) first.count += sightings[at]?.count ?? 0;
  }
}

import type { OsFamily } from '../model/facts.ts';
import type { Finding } from '../model/finding.ts';
import { hideSecrets } from '../model/secrets/detector.ts';
import type { FixContext, LogSignature } from '../pitfalls/pitfall.ts';
import type { Occurrence } from './occurrence-counter.ts';
import type { Origin } from './origin-hints.ts';
import { RANKS } from './rules.ts';
import type { LogScan } from './scanner.ts';

/** Where a log comes from. */
export interface LogSource {
  file?: string;
  /** Describes a log that is not a file of the user's, for example `journal of k3s`. */
  source?: string;
  host?: string;
  family?: OsFamily;
  /** The object that the log is about, as `Kind/namespace/name`. */
  subject?: string;
  /** The log comes from something that is healthy now, so a match in it gives at most a warning. */
  isWell?: boolean;
}

export type ScannedLog = LogScan & { from: LogSource };

export interface DiagnosisFinding extends Finding {
  count: number;
  source?: string;
  why?: string;
  /** The commands in `fix`, in order. */
  commands: string[];
  /** The id of an earlier finding that may have caused this one. */
  causedBy?: string;
  /** The finding says what is unhealthy, but not why. */
  isSymptom?: boolean;
}

/** The occurrences, across all logs, that become one finding. */
interface Problem {
  /** The occurrence with the highest confidence. */
  best: Occurrence;
  from: LogSource;
  /** An index into `RANKS`. Lower means more likely. */
  rank: number;
  count: number;
  /** The objects that the occurrences are about, and the nodes whose logs contain them. */
  seenOn: Set<string>;
  cause?: Problem;
}

const MAX_EVIDENCE_LENGTH = 400;
const PLAIN_WORD = /^(?!-)[\w@%+=:,./-]{1,200}$/;
const FIRST_WARNING_RANK = RANKS.indexOf('weak');

/** Returns the part of a cleaned line around the offset `at`, with secrets hidden. */
export function extractEvidence(line: string, at = 0): string {
  const text = hideSecrets(line);
  const offset = text === line ? at : hideSecrets(line.slice(0, at)).length;
  const start = Math.max(0, Math.min(offset - 120, text.length - MAX_EVIDENCE_LENGTH));
  const end = start + MAX_EVIDENCE_LENGTH;
  return `${start > 0 ? '…' : ''}${text.slice(start, end).trim()}${end < text.length ? '…' : ''}`;
}

export function buildFix({ fix }: LogSignature, context: FixContext): { fix: string; commands: string[] } {
  const text = typeof fix === 'string' ? fix : fix(context);
  return { fix: text, commands: text.split('\n').flatMap((line) => (line.startsWith('$ ') ? line.slice(2) : [])) };
}

function collectProblems(scans: readonly ScannedLog[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const { occurrences, from } of scans) {
    for (const best of occurrences.toSorted((a, b) => a.entry - b.entry)) {
      const { rule, denial, subject = from.subject } = best;
      if (from.isWell && RANKS.indexOf(rule.rank) >= FIRST_WARNING_RANK) continue;
      const rank = from.isWell ? FIRST_WARNING_RANK : RANKS.indexOf(rule.rank);
      const key = `${rule.pitfall.id} ${denial?.key ?? (rule.rank === 'symptom' ? subject : '')}`;
      const problem = problems.get(key) ?? { best, from, rank, count: 0, seenOn: new Set<string>() };
      if (rank < problem.rank) Object.assign(problem, { best, from, rank });
      problem.count += best.count;
      if (subject !== undefined) problem.seenOn.add(subject);
      else if (from.host !== undefined) problem.seenOn.add(`Node/${from.host}`);
      problems.set(key, problem);
    }
  }
  return [...problems.values()].sort((a, b) => a.rank - b.rank);
}

function explains(cause: Problem, { best: { rule, subject = '', match }, rank }: Problem): boolean {
  if (cause.rank >= FIRST_WARNING_RANK && (rank < FIRST_WARNING_RANK || cause.best.rule.rank === 'unrelated'))
    return false;
  if (rule.rank !== 'symptom') return rule.pitfall.logSignature.follows?.includes(cause.best.rule.pitfall.id) ?? false;
  const node = `Node/${/ on (\S+):/.exec(match.text)?.[1]}`;
  if (cause.best.rule.rank === 'symptom') return cause.seenOn.has(node);
  if (rule.pitfall.id === 'api-unreachable') return [...cause.seenOn].some((name) => name.startsWith('Node/'));
  return cause.seenOn.has(subject) || cause.seenOn.has(node);
}

/** Puts each cause before its consequences, and sorts these groups by their most likely member. */
function sortByCause(problems: readonly Problem[]): Problem[] {
  const stemsFrom = (problem: Problem | undefined, root: Problem): boolean =>
    !!problem && (problem === root || stemsFrom(problem.cause, root));
  for (const problem of problems)
    problem.cause = problems.find((other) => explains(other, problem) && !stemsFrom(other, problem));
  const listWithConsequences = (root: Problem): Problem[] => [
    root,
    ...problems.filter(({ cause }) => cause === root).flatMap(listWithConsequences),
  ];
  const findBestIndex = (members: readonly Problem[]): number =>
    Math.min(...members.map((problem) => problems.indexOf(problem)));
  return problems
    .filter(({ cause }) => cause === undefined)
    .map(listWithConsequences)
    .sort((a, b) => findBestIndex(a) - findBestIndex(b))
    .flat();
}

function buildFinding({ best, from, rank, count, cause }: Problem, origin: Origin): DiagnosisFinding {
  const { rule, match, denial, subject = from.subject } = best;
  const { id, logSignature } = rule.pitfall;
  const redacted = hideSecrets(match.text);
  const captured = Object.entries(denial?.captured ?? match.groups).filter(
    ([, value = '']) => PLAIN_WORD.test(value) && !value.includes('..') && redacted.includes(value),
  );
  const context: FixContext = {
    ...origin,
    family: from.family ?? origin.family,
    explainCommand: origin.explainCommand && `${origin.explainCommand} ${id}`,
    captured: Object.fromEntries(captured),
  };
  const remarks = [
    rule.rank === 'unrelated' && 'This denial is probably unrelated to the cluster.',
    from.isWell && 'This may be resolved: the component that logged it is healthy now.',
  ];
  const [kind, ...names] = subject?.split('/') ?? [];
  return {
    id,
    severity: rank < FIRST_WARNING_RANK ? 'error' : 'warning',
    message: [denial ? hideSecrets(denial.message) : logSignature.cause, ...remarks].filter(Boolean).join(' '),
    ...(logSignature.why !== undefined && { why: logSignature.why }),
    ...buildFix(logSignature, context),
    evidence: extractEvidence(match.text, match.at),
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

/** Limits the findings that share an id, since a symptom or a denial can occur for many objects. */
const MAX_FINDINGS_PER_ID = 100;

/** Returns the findings with the most likely cause first. */
export function buildFindings(scans: readonly ScannedLog[], origin: Origin): DiagnosisFinding[] {
  const countsById = new Map<string, number>();
  const problems = collectProblems(scans).filter(({ best: { rule } }) => {
    countsById.set(rule.pitfall.id, (countsById.get(rule.pitfall.id) ?? 0) + 1);
    return (countsById.get(rule.pitfall.id) ?? 0) <= MAX_FINDINGS_PER_ID;
  });
  return sortByCause(problems).map((problem) => buildFinding(problem, origin));
}

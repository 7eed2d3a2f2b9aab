import type { Pitfall, Sign } from '../pitfalls/pitfall.ts';
import { DENIAL, type Denial } from './decode-denial.ts';
import { DENIALS } from './denials.ts';
import { HINTS, type Hint } from './hints.ts';
import { literalsOf } from './literals.ts';
import { Prefilter } from './prefilter.ts';
import type { Recognisable } from './recognisable.ts';
import { SYMPTOMS } from './symptoms.ts';

/** The ranks of a match, from the most likely cause to the least likely. */
export const RANKS = ['certain', 'likely', 'denial', 'symptom', 'weak', 'unrelated'] as const;
export type Rank = (typeof RANKS)[number];

export interface SignRule extends Sign {
  role: 'pitfall';
  number: number;
  pitfall: Recognisable;
  rank: Rank;
}

/** A pattern to search for. Its `role` says what a match means. */
export type Rule =
  SignRule | { role: 'condition' | 'denial'; pattern: RegExp } | { role: 'hint'; pattern: RegExp; hint: Hint };

export interface Rules {
  all: readonly Rule[];
  prefilter: Prefilter<Rule>;
  /** The rules that have no literal for the prefilter, and so run on every line. */
  unfiltered: readonly Rule[];
  /** Returns the generic rule for a denial that no pitfall explains. */
  forDenial(denial: Denial): SignRule | undefined;
}

const isRecognisable = (pitfall: Pitfall): pitfall is Recognisable => pitfall.signs !== undefined;

const listLogPatterns = (pitfall: Recognisable): Sign[] =>
  pitfall.signs.patterns.map((item) => (item instanceof RegExp ? { pattern: item } : item));

/** Lists the conditions of a log pattern that can match on other lines. */
function listConditions(logPattern: Sign): RegExp[] {
  const patterns =
    logPattern.within === 0 ? [logPattern.until] : [logPattern.until, logPattern.with, logPattern.unless];
  return patterns.filter((pattern) => pattern !== undefined);
}

export function compileRules(pitfalls: readonly Pitfall[]): Rules {
  let count = 0;
  const createRule = (pitfall: Recognisable, logPattern: Sign, rank: Rank): SignRule => ({
    // Every rule gets every key, because V8 reads objects of one shape much faster.
    role: 'pitfall',
    pattern: logPattern.pattern,
    with: logPattern.with,
    unless: logPattern.unless,
    within: logPattern.within,
    until: logPattern.until,
    repeats: logPattern.repeats,
    number: count++,
    pitfall,
    rank,
  });
  const pitfallRules = [
    ...pitfalls
      .filter(isRecognisable)
      .flatMap((pitfall) =>
        listLogPatterns(pitfall).map((logPattern) => createRule(pitfall, logPattern, logPattern.telling ?? 'likely')),
      ),
    ...SYMPTOMS.flatMap((symptom) =>
      listLogPatterns(symptom).map((logPattern) => createRule(symptom, logPattern, 'symptom')),
    ),
  ];
  const denials = DENIALS.flatMap((pitfall) => [
    createRule(pitfall, { pattern: DENIAL }, 'denial'),
    createRule(pitfall, { pattern: DENIAL }, 'unrelated'),
  ]);
  const all: Rule[] = [
    ...pitfallRules,
    ...[...new Set(pitfallRules.flatMap(listConditions))].map((pattern): Rule => ({ role: 'condition', pattern })),
    ...HINTS.map(([pattern, hint]): Rule => ({ role: 'hint', pattern, hint })),
    { role: 'denial', pattern: DENIAL },
  ];
  const literals = all.flatMap((rule) => literalsOf(rule.pattern).map((literal) => [literal, rule] as const));
  return {
    all,
    prefilter: new Prefilter(literals.filter(([literal]) => literal !== '')),
    unfiltered: literals.filter(([literal]) => literal === '').map(([, rule]) => rule),
    forDenial: ({ id, isBystander: isUnrelated }) =>
      denials.find(({ pitfall, rank }) => pitfall.id === id && rank === (isUnrelated ? 'unrelated' : 'denial')),
  };
}

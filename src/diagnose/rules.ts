import type { Pitfall, Sign } from '../pitfalls/pitfall.ts';
import { DENIAL, type Denial } from './decode-denial.ts';
import { DENIALS } from './denials.ts';
import { HINTS, type Hint } from './hints.ts';
import { literalsOf } from './literals.ts';
import { Prefilter } from './prefilter.ts';
import type { Recognisable } from './recognisable.ts';
import { SYMPTOMS } from './symptoms.ts';

/** The likeliest cause is the one with the earliest of these. */
export const RANKS = ['certain', 'likely', 'denial', 'symptom', 'weak', 'bystander'] as const;
export type Rank = (typeof RANKS)[number];

export interface SignRule extends Sign {
  role: 'sign';
  number: number;
  pitfall: Recognisable;
  rank: Rank;
}

/** A pattern to look for, and what for. */
export type Rule =
  SignRule | { role: 'condition' | 'denial'; pattern: RegExp } | { role: 'hint'; pattern: RegExp; hint: Hint };

export interface Rules {
  all: readonly Rule[];
  prefilter: Prefilter<Rule>;
  /** Those with no literal to look for, which are tried on every line. */
  unfiltered: readonly Rule[];
  /** What stands for a denial that no pitfall explains. */
  forDenial(denial: Denial): SignRule | undefined;
}

const isRecognisable = (pitfall: Pitfall): pitfall is Recognisable => pitfall.signs !== undefined;

const signsOf = (pitfall: Recognisable): Sign[] =>
  pitfall.signs.patterns.map((given) => (given instanceof RegExp ? { pattern: given } : given));

/** The patterns that must be watched for on other lines than the sign's own. */
function conditionsOf(sign: Sign): RegExp[] {
  const patterns = sign.within === 0 ? [sign.until] : [sign.until, sign.with, sign.unless];
  return patterns.filter((pattern) => pattern !== undefined);
}

export function compileRules(pitfalls: readonly Pitfall[]): Rules {
  let count = 0;
  const ruleOf = (pitfall: Recognisable, sign: Sign, rank: Rank): SignRule => ({
    // Every rule gets every key, since objects of one shape are much quicker to read.
    role: 'sign',
    pattern: sign.pattern,
    with: sign.with,
    unless: sign.unless,
    within: sign.within,
    until: sign.until,
    repeats: sign.repeats,
    number: count++,
    pitfall,
    rank,
  });
  const signs = [
    ...pitfalls
      .filter(isRecognisable)
      .flatMap((pitfall) => signsOf(pitfall).map((sign) => ruleOf(pitfall, sign, sign.telling ?? 'likely'))),
    ...SYMPTOMS.flatMap((symptom) => signsOf(symptom).map((sign) => ruleOf(symptom, sign, 'symptom'))),
  ];
  const denials = DENIALS.flatMap((pitfall) => [
    ruleOf(pitfall, { pattern: DENIAL }, 'denial'),
    ruleOf(pitfall, { pattern: DENIAL }, 'bystander'),
  ]);
  const all: Rule[] = [
    ...signs,
    ...[...new Set(signs.flatMap(conditionsOf))].map((pattern): Rule => ({ role: 'condition', pattern })),
    ...HINTS.map(([pattern, hint]): Rule => ({ role: 'hint', pattern, hint })),
    { role: 'denial', pattern: DENIAL },
  ];
  const literals = all.flatMap((rule) => literalsOf(rule.pattern).map((literal) => [literal, rule] as const));
  return {
    all,
    prefilter: new Prefilter(literals.filter(([literal]) => literal !== '')),
    unfiltered: literals.filter(([literal]) => literal === '').map(([, rule]) => rule),
    forDenial: ({ id, isBystander }) =>
      denials.find(({ pitfall, rank }) => pitfall.id === id && rank === (isBystander ? 'bystander' : 'denial')),
  };
}

import { MAX_PIECE_LENGTH } from '../../src/diagnose/line-splitter.ts';
import { type PatternTerm, parsePattern } from '../../src/diagnose/pattern-tree.ts';

const ALPHABET = Array.from({ length: 96 }, (_, n) => String.fromCharCode(32 + n)).join('');
const listCharacters = (source: string) => ALPHABET.match(new RegExp(source, 'gi')) ?? [];
const isRepeat = ({ max }: PatternTerm) => max > 1;
const listDescendants = (term: PatternTerm): PatternTerm[] =>
  'alternatives' in term ? term.alternatives.flat().flatMap((child) => [child, ...listDescendants(child)]) : [];

/** Lists the characters that a match of these terms can begin with. */
function listFirstCharacters(terms: readonly PatternTerm[]): string[] {
  const [term, ...rest] = terms;
  if (term === undefined) return [];
  const skipped =
    term.min === 0 || (term.kind !== 'character' && term.kind !== 'group') ? listFirstCharacters(rest) : [];
  if (term.kind === 'character') return [...listCharacters(term.source), ...skipped];
  return term.kind === 'group'
    ? [...term.alternatives.flatMap((branch) => listFirstCharacters([...branch, ...rest])), ...skipped]
    : skipped;
}

/** Returns the smallest distance between two offsets at which these terms can match: the period of their literal. */
function computeSpacing(terms: readonly PatternTerm[]): number {
  const literal: string[][] = [];
  for (const [at, term] of terms.entries()) {
    if (term.kind === 'anchor') continue;
    if (term.kind === 'group' && term.min === 1 && term.max === 1 && literal.length === 0)
      return Math.min(...term.alternatives.map((branch) => computeSpacing([...branch, ...terms.slice(at + 1)])));
    if (term.kind !== 'character' || term.min !== 1 || term.max !== 1) break;
    literal.push(listCharacters(term.source));
  }
  let period = 1;
  const overlaps = (shift: number) =>
    literal.slice(shift).every((set, at) => set.some((character) => literal[at].includes(character)));
  while (period < literal.length && !overlaps(period)) period++;
  return period;
}

/** Counts the steps needed to try every path through these terms from one offset. */
function countSteps(terms: readonly PatternTerm[]): number {
  const [term, ...rest] = terms;
  if (term === undefined) return 1;
  if (term.kind === 'backreference') return Number.POSITIVE_INFINITY;
  if (term.kind === 'anchor') return 1 + countSteps(rest);
  const max = Math.min(term.max, MAX_PIECE_LENGTH);
  if (term.kind === 'character') {
    const canBacktrack =
      term.max > term.min &&
      listFirstCharacters(rest).some((character) => listCharacters(term.source).includes(character));
    return max + (canBacktrack ? Math.ceil((max - term.min + 1) / computeSpacing(rest)) : 1) * countSteps(rest);
  }
  if (!('alternatives' in term)) return Number.POSITIVE_INFINITY;
  const { alternatives } = term;
  if (term.kind === 'lookaround')
    return alternatives.reduce((sum, branch) => sum + countSteps(branch), countSteps(rest));
  if (isRepeat(term)) {
    const isAmbiguous = (child: PatternTerm) =>
      child.max > child.min || ('alternatives' in child && child.alternatives.length > 1);
    if (alternatives.length > 1 || listDescendants(term).some(isAmbiguous)) return Number.POSITIVE_INFINITY;
    return max * (countSteps(alternatives[0]) + countSteps(rest));
  }
  const branches = term.min === 0 ? [...alternatives, []] : alternatives;
  const steps = branches.map((branch) => countSteps([...branch, ...rest]));
  // Alternatives that begin with different characters exclude each other.
  const starts = branches.flatMap((branch) => [...new Set(listFirstCharacters([...branch, ...rest]))]);
  return new Set(starts).size === starts.length ? Math.max(...steps) + branches.length : steps.reduce((a, b) => a + b);
}

/** Estimates an upper bound on the steps that a pattern takes on the worst input of the maximum length. */
export function estimateWorstCaseSteps(pattern: RegExp): number {
  const steps = parsePattern(pattern).map((terms) => (MAX_PIECE_LENGTH / computeSpacing(terms)) * countSteps(terms));
  return Math.round(steps.reduce((a, b) => a + b));
}

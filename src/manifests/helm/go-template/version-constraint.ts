const TERM = /(!=|[<>]=?|=[<>]?|~>?|\^)?\s*v?([\dxX*]+(?:\.[\dxX*]+){0,2})(-[\w.]+)?/g;

/** Compares the first `length` numbers. */
function compareNumbers(version: readonly number[], bound: readonly number[], length: number): number {
  const index = bound.slice(0, length).findIndex((number, at) => number !== (version[at] ?? 0));
  return index < 0 ? 0 : (version[index] ?? 0) - (bound[index] ?? 0);
}

function meetsTerm(version: readonly number[], [, operator = '=', numbers = '', suffix]: RegExpExecArray): boolean {
  const parts = numbers.split('.').map(Number);
  const bound = parts.slice(0, [...parts, Number.NaN].findIndex(Number.isNaN));
  // A release comes after its own pre-release, but a partial version such as 1.14-0 stands for the whole of 1.14.
  const order = compareNumbers(version, bound, 3) || Number(suffix !== undefined && bound.length === 3);
  if (operator === '^') return order >= 0 && compareNumbers(version, bound, bound[0] === 0 ? 2 : 1) === 0;
  if (operator[0] === '~') return order >= 0 && compareNumbers(version, bound, 2) === 0;
  if (operator === '!=') return order !== 0 || suffix !== undefined;
  return operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>');
}

/**
 * Answers as Helm's `semverCompare` does for a release, or returns `undefined` if either text is not understood. Helm's
 * constraints differ from npm's: they allow commas, `!=`, and partial versions with a pre-release such as `>=1.14-0`.
 */
export function meetsVersionConstraint(constraint: string, version: string): boolean | undefined {
  const numbers = /^v?(\d+(?:\.\d+){0,2})$/.exec(version)?.[1]?.split('.').map(Number);
  const choices = constraint.replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2').split('||');
  if (numbers === undefined || choices.some((choice) => /^\s*$|[^\s,T]/.test(choice.replace(TERM, 'T'))))
    return undefined;
  return choices.some((choice) => [...choice.matchAll(TERM)].every((term) => meetsTerm(numbers, term)));
}

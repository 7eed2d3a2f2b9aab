import { meetsVersionConstraint } from './version-constraint.ts';

export function isTruthy(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** Helm prints nothing for a missing value. */
export const formatPrinted = (value: unknown): string => String(value ?? '');

const toInteger = (value: unknown): number => Math.trunc(Number(value)) || 0;

function withTexts(compute: (...texts: string[]) => unknown): (...args: unknown[]) => unknown {
  return (...args) => compute(...args.map(formatPrinted));
}

function withOrder(test: (order: number) => boolean): (...args: unknown[]) => boolean {
  return (a, b) => test(typeof a === 'number' ? a - Number(b) : a === b ? 0 : String(a) < String(b) ? -1 : 1);
}

/** Go and JavaScript agree on such patterns, and none of them takes long on a version. */
const isSimplePattern = (pattern: string): boolean =>
  /^\^?(?:(?:\[[\w^.-]+\]|\\[\d\w.+])[+*]?|\w){1,8}\$?$/.test(pattern);

/**
 * The functions with which charts choose an API version. Each returns `undefined` if it cannot tell the result, and
 * the result of any other function is unknown.
 */
export const FUNCTIONS: ReadonlyMap<string, (...args: unknown[]) => unknown> = new Map(
  Object.entries({
    not: (value: unknown) => !isTruthy(value),
    empty: (value: unknown) => !isTruthy(value),
    eq: (value: unknown, ...others: unknown[]) => others.includes(value),
    ne: (a: unknown, b: unknown) => a !== b,
    lt: withOrder((order) => order < 0),
    le: withOrder((order) => order <= 0),
    gt: withOrder((order) => order > 0),
    ge: withOrder((order) => order >= 0),
    int: toInteger,
    int64: toInteger,
    atoi: toInteger,
    toString: formatPrinted,
    print: withTexts((...texts) => texts.join('')),
    printf: withTexts((format = '', ...texts) => format.replace(/%[sdv]/g, () => texts.shift() ?? '')),
    quote: withTexts((text) => JSON.stringify(text)),
    squote: withTexts((text) => `'${text}'`),
    trim: withTexts((text = '') => text.trim()),
    trimPrefix: withTexts((prefix = '', text = '') => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
    trimSuffix: withTexts((end = '', text = '') =>
      text.endsWith(end) ? text.slice(0, text.length - end.length) : text,
    ),
    replace: withTexts((old = '', next = '', text = '') => text.split(old).join(next)),
    contains: withTexts((part = '', text = '') => text.includes(part)),
    hasPrefix: withTexts((prefix = '', text = '') => text.startsWith(prefix)),
    hasSuffix: withTexts((suffix = '', text = '') => text.endsWith(suffix)),
    regexFind: withTexts((pattern = '', text = '') =>
      isSimplePattern(pattern) ? (new RegExp(pattern).exec(text)?.[0] ?? '') : undefined,
    ),
    regexReplaceAll: withTexts((pattern = '', text = '', next = '') =>
      isSimplePattern(pattern) ? text.replace(new RegExp(pattern, 'g'), next) : undefined,
    ),
    semverCompare: withTexts((constraint = '', version = '') => meetsVersionConstraint(constraint, version)),
  }),
);

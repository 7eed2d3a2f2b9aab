/** One part of a regular expression, and how often it may occur. */
export type PatternTerm = { min: number; max: number } & (
  | { kind: 'character'; source: string }
  | { kind: 'group' | 'lookaround'; alternatives: PatternTerm[][] }
  | { kind: 'anchor' | 'backreference' }
);

const TOKEN =
  /(\((?:\?(?:[:=!]|<[=!]|<\w+>))?|\[(?:\\.|[^\]\\])*\]|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|k<\w+>|.)|.)(?:([?*+])\??|\{(\d+)(,(\d*))?\}\??)?/gs;

function parseBounds([, , quantifier, min, comma, max]: RegExpMatchArray): Pick<PatternTerm, 'min' | 'max'> {
  if (quantifier !== undefined)
    return { min: quantifier === '+' ? 1 : 0, max: quantifier === '?' ? 1 : Number.POSITIVE_INFINITY };
  if (min === undefined) return { min: 1, max: 1 };
  return { min: Number(min), max: Number(comma === undefined ? min : max || Number.POSITIVE_INFINITY) };
}

/** Parses a pattern into its top-level alternatives. The flags `u` and `v` are not supported. */
export function parsePattern({ source }: RegExp): PatternTerm[][] {
  const tokens = source.matchAll(TOKEN);
  const parseGroup = (): { alternatives: PatternTerm[][]; min: number; max: number } => {
    let terms: PatternTerm[] = [];
    const alternatives = [terms];
    for (let next = tokens.next(); !next.done; next = tokens.next()) {
      const [token = '', bounds] = [next.value[1], parseBounds(next.value)];
      if (token === ')') return { alternatives, ...bounds };
      if (token === '|') {
        terms = [];
        alternatives.push(terms);
      } else if (token.startsWith('('))
        terms.push({ kind: /[=!]$/.test(token) ? 'lookaround' : 'group', ...parseGroup() });
      else if (/^(\^|\$|\\[bB])$/.test(token)) terms.push({ kind: 'anchor', ...bounds });
      else if (/^\\[1-9k]/.test(token)) terms.push({ kind: 'backreference', ...bounds });
      else terms.push({ kind: 'character', source: token, ...bounds });
    }
    return { alternatives, min: 1, max: 1 };
  };
  return parseGroup().alternatives;
}

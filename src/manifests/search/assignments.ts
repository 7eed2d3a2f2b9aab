import type { TextPosition } from './source-text.ts';

/** A key or a variable whose value is the API version, or an expression that may give it. */
export interface Assignment {
  name: string;
  /** The text before the name on its line. */
  lead: string;
}

const NAME = String.raw`(?<![\w.$-])([\w.-]+)[\\"'\]]*\s*(:{1,3}|[:?]?=>?)(?!=)`;
const DIRECT = new RegExp(String.raw`${NAME}\s*[\\"'\`]*$`);
const ANY_NAME = new RegExp(NAME, 'g');
/** What follows the name in a template's action, a shell's default, a call or a choice. */
const EXPRESSION = /\{[{%]|<%|\$[{(]|\w\(|\s\?\s|\bif\s|\|\||\sor\s|^\s*(&\w|!!str|str(ing)?\s*=)/;
const NEXT_ENTRY = /[,;]\s*[\\"']*[\w-]+[\\"']*\s*[:=]/;
const COMPARISON = /([=!]=|=~|\b(eq|ne|in|Has|has)\b)[\s(["']*$/;
/** Commands and functions whose argument is a pattern to look for. */
const PATTERN_COMMAND =
  /(^|[\s|;&(@])(e?grep|rg|sed|awk|perl)\s[^|]*(\|\S[^|]*)*$|\b(replace\w*|sub|contains?\w*|includes|assert\w*|regexp?|search_string)\s*[(:]\s*[^{]*$/i;
const WORD_BEFORE = /(^|[\s"'])(?!echo|printf?|return)[a-z]{2,}\s+["']?$/i;
const WORDS_AFTER = /^[\\"'`]*(\.(\s|$)|,?\s+(?!(if|else|then|as|or|kind)\b)[a-z]+(\s+[a-z]|[."']*$))/i;

export const isApiName = (name: string): boolean => /api/i.test(name) && !/(apis|versions|groups?)$/i.test(name);

function isProse(lead: string, separator: string, after: string): boolean {
  const isCodeSpan = lead.endsWith('`') && after.startsWith('`');
  return isCodeSpan || (separator === ':' && (WORD_BEFORE.test(lead) || WORDS_AFTER.test(after)));
}

/** Returns `undefined` if the API version is only mentioned: in a sentence, a list, a comparison or a pattern. */
export function findAssignment({ before, after }: TextPosition): Assignment | undefined {
  // A string may hold several lines of a manifest, with `\n` between them.
  const line = before.split('\\n').at(-1) ?? '';
  if (PATTERN_COMMAND.test(line) || COMPARISON.test(line) || /^["']?\s*([=!]=|in\s)/.test(after)) return undefined;
  const direct = DIRECT.exec(line);
  if (direct !== null && isProse(line.slice(0, direct.index), direct[2] ?? '', after)) return undefined;
  const isOpenExpression = ({ 0: match, 1: name = '', index }: RegExpExecArray): boolean => {
    const value = line.slice(index + match.length);
    return isApiName(name) && EXPRESSION.test(value) && !NEXT_ENTRY.test(value);
  };
  const match =
    direct !== null && isApiName(direct[1] ?? '')
      ? direct
      : ([...line.matchAll(ANY_NAME)].find(isOpenExpression) ?? direct);
  if (match === null) return undefined;
  return { name: match[1] ?? '', lead: before.slice(0, before.length - line.length + match.index) };
}

export interface StrayText {
  message: string;
  fix: string;
  line: number;
}

type Rule = [pattern: RegExp, message: string, fix: string];

/** Mistakes that a parser reports only as bad syntax, often some lines later. The first match is used. */
const RULES: readonly Rule[] = [
  [/^<{7} /m, 'A merge conflict starts here.', "Keep one side, and remove git's conflict markers."],
  [/^```/m, 'This line is a code fence from Markdown.', 'Remove it, and the one that closes it.'],
  [
    /^[ \t]*<(!doctype html|html[\s>])/im,
    'This is a web page, probably left by a failed download.',
    'Download the raw file in its place.',
  ],
  [
    /^[ -]*(?:[\w./"][\w./"-]*:)?\u00a0/m,
    'This line has a no-break space, probably copied from a web page.',
    'Replace each with a plain space.',
  ],
  [/^[ \t]*\/\//m, 'Neither YAML nor JSON has comments that start with //.', 'Remove this line.'],
];

const TAB: Rule = [/^ *\t/m, 'This line is indented with a tab.', 'Indent with spaces.'];

/**
 * Explains why a text did not parse. Only lines near the error count, because these patterns may also occur in a value.
 */
export function findStrayText(text: string, errorLine: number): StrayText | undefined {
  const isJson = /^\s*[[{]/.test(text);
  const first = Math.max(0, errorLine - 3);
  const near = text
    .split('\n', errorLine + 1)
    .slice(first)
    .join('\n');
  for (const [pattern, message, fix] of isJson ? RULES : [...RULES, TAB]) {
    const at = near.search(pattern);
    if (at >= 0) return { message, fix, line: first + near.slice(0, at).split('\n').length };
  }
  return undefined;
}

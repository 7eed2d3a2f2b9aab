const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(.*)$/gm;
const QUOTED = /^"((?:[^"\\]|\\.)*)"|^'([^']*)'/;

function unquote(text: string): string {
  const [, double, single] = QUOTED.exec(text) ?? [];
  return double?.replace(/\\([$"\\`])/g, '$1') ?? single ?? text.replace(/(^|\s)#.*/, '').replace(/^["']/, '');
}

/** Parses the `KEY=value` lines of a file such as os-release. Nothing is expanded, and the last value of a key wins. */
export function parseAssignments(text: string): Map<string, string> {
  return new Map([...text.matchAll(ASSIGNMENT)].map(([, key = '', value = '']) => [key, unquote(value).trim()]));
}

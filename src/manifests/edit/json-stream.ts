const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Splits JSON objects that follow each other, as `jq` prints them and kubectl accepts them. Returns `undefined` for any
 * other text.
 */
export function splitJsonStream(text: string): string[] | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const starts: number[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' && depth++ === 0) starts.push(starts.length === 0 ? 0 : index);
    if (token === '}') depth--;
  }
  const parts = starts.map((start, index) => text.slice(start, starts[index + 1]));
  return parts.length > 1 && parts.every(isJson) ? parts : undefined;
}

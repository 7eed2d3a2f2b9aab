const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** kubectl takes JSON objects that simply follow each other, as `jq` prints them. Gives them if the text is that. */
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

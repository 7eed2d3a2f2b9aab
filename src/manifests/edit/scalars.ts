export type YamlScalar = string | number | boolean | null;

const KEYWORDS = new Map<string, YamlScalar>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((keyword): [string, YamlScalar] => [keyword, true]),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((keyword): [string, YamlScalar] => [keyword, false]),
  ...['', '~', 'null', 'Null', 'NULL'].map((keyword): [string, YamlScalar] => [keyword, null]),
]);

const NINE = '9'.charCodeAt(0);

function parseNumber(text: string): number | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  // This rules out quantities and flags quickly, since no number contains these letters.
  if (/[ghj-mp-wyz]/i.test(text)) return undefined;
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  const applySign = (value: number): number => (text[0] === '-' ? -value : value);
  if (/^0[0-7]+$/.test(digits)) return applySign(Number.parseInt(digits, 8));
  if (/^(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)$/.test(digits)) {
    return Number.isFinite(Number(digits)) ? applySign(Number(digits)) : undefined;
  }
  if (/^\.(inf|Inf|INF)$/.test(digits)) return applySign(Number.POSITIVE_INFINITY);
  return /^\.(nan|NaN|NAN)$/.test(text) ? Number.NaN : undefined;
}

/** Parses an unquoted scalar as Kubernetes does: `0644` is 420, `on` is true, and `12:30` is a string. */
export function parsePlainScalar(text: string): YamlScalar {
  const keyword = text.length <= 5 ? KEYWORDS.get(text) : undefined;
  if (keyword !== undefined) return keyword;
  return (text.charCodeAt(0) <= NINE && /^[-+.\d]/.test(text) ? parseNumber(text) : undefined) ?? text;
}

/** Whether the text is read as the same string without quotes, in both block and flow style. */
export function isSafeUnquoted(text: string): boolean {
  return /^(--?)?[\w/][\w./=@+-]*(:[\w./=@+-]+)*$/.test(text) && parsePlainScalar(text) === text;
}

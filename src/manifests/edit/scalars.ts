export type Scalar = string | number | boolean | null;

const WORDS = new Map<string, Scalar>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word): [string, Scalar] => [word, true]),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word): [string, Scalar] => [word, false]),
  ...['', '~', 'null', 'Null', 'NULL'].map((word): [string, Scalar] => [word, null]),
]);

const NINE = '9'.charCodeAt(0);

function numberOf(text: string): number | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  // Quantities and flags end here, since no number has these letters.
  if (/[ghj-mp-wyz]/i.test(text)) return undefined;
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  const signed = (value: number): number => (text[0] === '-' ? -value : value);
  if (/^0[0-7]+$/.test(digits)) return signed(Number.parseInt(digits, 8));
  if (/^(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)$/.test(digits)) {
    return Number.isFinite(Number(digits)) ? signed(Number(digits)) : undefined;
  }
  if (/^\.(inf|Inf|INF)$/.test(digits)) return signed(Number.POSITIVE_INFINITY);
  return /^\.(nan|NaN|NAN)$/.test(text) ? Number.NaN : undefined;
}

/** An unquoted scalar as Kubernetes reads it: `0644` is 420, `on` is true, and `12:30` is text. */
export function resolvePlain(text: string): Scalar {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  return (text.charCodeAt(0) <= NINE && /^[-+.\d]/.test(text) ? numberOf(text) : undefined) ?? text;
}

/** Whether the text can stand unquoted, in a block or between brackets, and still be read as that text. */
export function isPlainSafe(text: string): boolean {
  return /^(--?)?[\w/][\w./=@+-]*(:[\w./=@+-]+)*$/.test(text) && resolvePlain(text) === text;
}

import { isSecretSetting, mayNameSecret } from './names.ts';
import { type Range, skipPattern } from './range.ts';

/** A quote, also in JSON that is itself quoted. */
const QUOTE = String.raw`(?:\\{0,15}["'])?`;
const ASSIGNS = String.raw`${QUOTE}[ \t]{0,40}[:=]>?[ \t]{0,40}`;
/** `name: `, `name=`, `"name":`, and `--name` before a word or a list item, each up to the start of the value. */
const SETTING = new RegExp(
  String.raw`(?<![\w.-])(?:(?<name>[\w.-]{1,100})(?<separator>${ASSIGNS})|(?<flag>--?[a-z][\w-]{1,100})(?: (?=[^\s-])|${QUOTE}, ?(?=\\{0,15}["'][^-])|["']?\r?\n[ +-]{0,80}- (?!["']?-)))`,
  'g',
);
/** A container's variable in JSON, YAML or Go, up to the start of its value. A log may prefix each line. */
const NAME_THEN_VALUE = new RegExp(
  String.raw`\b(?:name|key)${ASSIGNS}${QUOTE}(?<name>[\w.-]{1,100})${QUOTE}(?:[,\s+-]{1,100}|(?:\\{1,8}n *)|,?\r?\n.{0,120}? )${QUOTE}value(?<separator>${ASSIGNS})`,
  'gi',
);
const VALUE_THEN_NAME = new RegExp(
  String.raw`\bvalue${ASSIGNS}${QUOTE}(?<value>[^\n{}]{1,300}?)${QUOTE}, ?${QUOTE}name${ASSIGNS}${QUOTE}(?<name>[\w.-]{1,100})`,
  'dgi',
);

const OPENING_QUOTE = /(?:\[ ?)?(?:"""|'''|\\{0,15}["'])/y;
const REST_OF_LINE = /.*/y;
const WORD = /(?:[^\s"\\]|\\(?![\\"n]))*/y;
const QUERY_VALUE = /[^\s"'\\&#]*/y;
const CONNECTION_VALUE = /[^\n";\\]*/y;
const FLOW_VALUE = /[^\n,}\]]*/y;
const NESTED = /^(?:[{[]|map\[|\(?[*&]\w+\.|[|>][+\d-]{0,2}\s)/;
/** Placeholders may contain spaces, so their first word alone would be mistaken for a value. */
const PLACEHOLDER = /^(?:\$\{.*\}|\$\(.*\)|\{\{.*\}\}|<.*>|\[hidden\])/;
const TERRAFORM_EXPRESSION = /^(?:(?:file|try|sensitive|trimspace|lookup)\(|(?:var|local|each|data)\.\w)/;
const STARTS_LINE = /(?:^|\n)[ \t#+-]*(?:export )?["']?$/;

function readQuoted(text: string, at: number): Range | undefined {
  const start = skipPattern(text, at, OPENING_QUOTE);
  if (start === at) return undefined;
  const quote = text.slice(at, start).replace(/^\[ ?/, '');
  const mayWrap = /^(?:"""|''')$/.test(quote);
  let end = start;
  for (; end < text.length && (mayWrap || text[end] !== '\n'); end++) {
    if (quote === "'" && text.startsWith("''", end)) end++;
    else if (quote === '"' && text[end] === '\\') end++;
    else if (text.startsWith(quote, end) && (quote[0] !== '\\' || text[end - 1] !== '\\')) {
      // Where a log has lost its escapes, a quote inside the value is followed by more of it.
      const next = text[end + quote.length] ?? '';
      if (!/\w/.test(next) && next !== quote) break;
    }
  }
  return { start, end: Math.min(end, text.length) };
}

/** Where an unquoted value ends depends on the syntax around it, which is detected from the text before its name. */
function choosePattern(before: string, name: string, separator: string): RegExp | undefined {
  const startsLine = STARTS_LINE.test(before);
  if (separator.includes('=')) {
    if (/[?&]$/.test(before)) return QUERY_VALUE;
    if (/\w; ?$/.test(before) && /^[A-Z]?[a-z]/.test(name)) return CONNECTION_VALUE;
    return startsLine && !/["']$/.test(before) && (separator !== '=' || name === name.toUpperCase())
      ? REST_OF_LINE
      : WORD;
  }
  if (/["']/.test(separator) || /\{ ?$|\{.*, ?$|map\[/.test(before)) return FLOW_VALUE;
  // `system:token:abc` and `registry/secret:1.2` are names.
  if (separator === ':') return /(?:^|\s)$/.test(before) ? WORD : undefined;
  return startsLine && !/["']$/.test(before) ? REST_OF_LINE : WORD;
}

function readUnquoted(text: string, start: number, separator: string, pattern: RegExp | undefined): Range | undefined {
  const ahead = text.slice(start, start + 200);
  // Nested values are found by their own names, and block scalars by `findSecretsInBlocks`.
  if (pattern === undefined || PLACEHOLDER.test(ahead) || (separator !== '=' && NESTED.test(ahead))) return undefined;
  if (separator.endsWith('= ') && TERRAFORM_EXPRESSION.test(ahead)) return undefined;
  const [value = ''] = text.slice(start, skipPattern(text, start, pattern)).split(' #');
  return { start, end: start + value.trimEnd().length };
}

/** After `token: ` a sentence often goes on, as in `failed to get token: connection refused`. */
function continuesSentence(text: string, name: string, { start, end }: Range): boolean {
  const isLast = /^\s*$|^[ \t]*\r?\n/.test(text.slice(end, end + 20));
  const word = text.slice(start, end);
  const isProse = !/[A-Z][_-][A-Z]/.test(name) && !/[\d$!#%*+=@]|.[A-Z].*[a-z]$/.test(word);
  // Go names the types that a decoding error passed through.
  return word.length < 4 || (!isLast && (isProse || /^v1\.[\w.]+:$/.test(word)));
}

function findNamedValues(text: string, pattern: RegExp): Range[] {
  const ranges: Range[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    const { flag, name = flag ?? '', separator = ' ' } = match.groups ?? {};
    if (!mayNameSecret(name)) continue;
    const at = pattern.lastIndex;
    // Any secret's name is accepted with a random value, so this rules out most settings without reading their values.
    if (!isSecretSetting(name, 'Zq8vN2xK7pL4mW9rT5')) continue;
    const before = `${match.index > 80 ? '…' : ''}${text.slice(Math.max(0, match.index - 80), match.index)}`;
    const unquoted = flag === undefined ? choosePattern(before, name, separator) : WORD;
    const quoted = readQuoted(text, at);
    const range = quoted ?? readUnquoted(text, at, separator, unquoted);
    if (range === undefined) continue;
    if (quoted === undefined && unquoted === WORD && separator.startsWith(': ') && continuesSentence(text, name, range))
      continue;
    if (isSecretSetting(name, text.slice(range.start, range.end))) ranges.push(range);
    else if (range.end - range.start < 200) continue;
    pattern.lastIndex = Math.max(at, range.end);
  }
  return ranges;
}

/** Finds the values of keys, variables and flags whose names say that they are secret, in text of any syntax. */
export function findSecretSettings(text: string): Range[] {
  if (!mayNameSecret(text)) return [];
  const reversed = [...text.matchAll(VALUE_THEN_NAME)].flatMap(
    ({ groups: { name = '', value = '' } = {}, indices }) => {
      const [start = 0, end = 0] = indices?.groups?.value ?? [];
      return isSecretSetting(name, value) ? { start, end } : [];
    },
  );
  return [...findNamedValues(text, SETTING), ...findNamedValues(text, NAME_THEN_VALUE), ...reversed];
}

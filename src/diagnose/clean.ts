/** The escape character: raw, in the spellings that programs print, and as it looks after being pasted. */
const ESCAPE = String.raw`(?:\x1b|\\{1,8}(?:u001[bB]|x1[bB]|033|e)|#033|\^\[|[\u241b\ufffd])`;
const STYLE = String.raw`${ESCAPE}\[[\d;:?]{0,40}[A-Za-z]|\[(?:\d{1,3};){0,8}(?:[01]|[39]\d)m(?![\]s])|\x1b\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\x1b\(B`;
const ESCAPED = String.raw`\\{1,16}(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt"'/ ])`;
/** A tab and a line break, as rsyslog writes them. */
const SYSLOG_WHITESPACE = '#01[12]';
const ENTITY = '&(?:quot|#34|#39|lt|gt|amp);';

/** Escapes and colour codes, which can interrupt a message. Each begins with a character of `NOISE_STARTS`. */
export const NOISE = `${STYLE}|${ESCAPED}|${ENTITY}|${SYSLOG_WHITESPACE}`;
export const NOISE_STARTS = '\x1b\\#^[&\u241b\ufffd';

const STYLES = new RegExp(STYLE, 'g');
const ESCAPES = new RegExp(`${ESCAPED}|${ENTITY}|${SYSLOG_WHITESPACE}`, 'g');
const ENTITIES: Record<string, string> = { quot: '"', '#34': '"', '#39': "'", lt: '<', gt: '>', amp: '&' };
const HEX_FIELD = /\b(name|comm|exe|path|profile|peer|target|proctitle)=((?:[\dA-F]{2}){2,1000})\b/g;
const NOT_PRINTABLE_ASCII = /[^ -~]/;

function decodeEscape(text: string): string {
  if (text.startsWith('#')) return ' ';
  if (text.startsWith('&')) return ENTITIES[text.slice(1, -1)] ?? text;
  const code = text.slice(text.lastIndexOf('\\') + 1);
  if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
  return 'nrt'.includes(code) ? ' ' : code;
}

export function stripStyles(text: string): string {
  // Most lines have no colour codes, and this check is much faster than the replacement.
  return text.includes('[') || text.includes('\x1b') ? text.replace(STYLES, '') : text;
}

/** Removes the characters that could control a terminal or reverse the direction of text. */
export function toPrintable(text: string): string {
  return text.replace(/[\p{Cf}\p{Cs}]/gu, '').replace(/[\p{Cc}\p{Z}]/gu, ' ');
}

export function hasHexField(line: string): boolean {
  return stripStyles(line).search(HEX_FIELD) >= 0;
}

/** Normalises a line for matching: removes colour codes, decodes escapes and hex fields, and collapses spaces. */
export function cleanLine(line: string): string {
  let text = stripStyles(line).replace(ESCAPES, decodeEscape);
  // The kernel writes a value in hex if it contains a space, a quote or a control character.
  if (text.includes('avc:') || text.includes('apparmor='))
    text = text.replace(
      HEX_FIELD,
      (_, key, hex) => `${key}="${Buffer.from(hex, 'hex').toString().replaceAll('"', "'")}"`,
    );
  if (NOT_PRINTABLE_ASCII.test(text)) text = toPrintable(text).replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
  return text.replace(/ {2,}/g, ' ').trim();
}

const SUDO_RECORD = /^.{0,80}\bsudo(\[\d+\])?: +\S+ : (\(command continued\)|.{0,300}\bCOMMAND=)/;

/** sudo logs every command, so a command that greps for an error message or prints one would look like that error. */
export function isSudoCommandRecord(line: string): boolean {
  return line.includes('sudo') && SUDO_RECORD.test(line);
}

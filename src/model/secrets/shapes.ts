import { isPlaceholder } from './names.ts';
import { findMatches, type Range } from './range.ts';

/** The prefixes that vendors put on their keys so that scanners can find them. */
const VENDOR_KEYS = [
  /gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|dt|rt|ptt|cbt|oas|agent)-[\w.-]{16,}|dckr_(?:pat|oat)_[\w-]{16,}/,
  /A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|do[opr]_v1_[\da-f]{32,}/,
  /xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|[rs]k_(?:live|test)_\w{10,}|whsec_\w{16,}|SG\.[\w-]{16,}\.[\w-]{16,}/,
  /sk-(?:(?:ant|proj|svcacct)-[\w-]{16,}|[A-Za-z\d]{20,})|hf_[A-Za-z\d]{30,}|npm_[A-Za-z\d]{30,}|pypi-AgE[\w-]{20,}/,
  /hv[sbr]\.[\w-]{20,}|tskey-[\w-]{12,}|gl(?:sa|c)_[\w+/=]{24,}|shp(?:at|ss|ca|pa)_[\da-f]{32}|AGE-SECRET-KEY-1\w{20,}/,
];

/**
 * The secret is the first group, or else the whole match. To stay linear, each pattern either has bounded repetitions
 * or consumes all that it has read.
 */
const SHAPES: readonly RegExp[] = [
  new RegExp(String.raw`(?<![\w-])(?:${VENDOR_KEYS.map(({ source }) => source).join('|')})`, 'dg'),
  // A k3s or RKE2 token, a kubeadm bootstrap token, a JSON web token.
  /\bK10[\da-f]{64}::[^\s"'\\]+/dg,
  /\b(?=[a-z\d]{6}\.)(?<![.-])(?=[a-z.]{0,22}\d)[a-z\d]{6}\.[a-z\d]{16}\b(?![.-]\w)/dg,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]*(?:\.[\w-]*){0,3}/dg,
  // A private key with its end line, or as much of it as there is.
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,40}-----|.*(?:\r?\n[ \t]*[\w+/=]{16,})*)/dg,
  /[?&](?:sig|signature|x-(?:amz|goog)-signature|jwt|key|code)=([^\s"'&#\\]{6,})/dgi,
  /\bhooks\.slack\.com\/services\/([\w/]{20,})|\bdiscord(?:app)?\.com\/api\/webhooks\/([\w/-]{20,})/dg,
  /\b(?:Bearer|Basic) (?=[\w.~+/-]{0,200}[\d=]|[\w.~+/-]{1,200}[A-Z])([\w.~+/=-]{8,})/dg,
  /\bauthorization["']?: ?["']?(?:bearer|basic|token|apikey) ([\w.~+/=-]{6,})/dgi,
  // Commands and files that put a password after a word.
  /--from-literal[ =]["']?[\w.-]{1,253}=([^\s"']+)|\b(?:IDENTIFIED BY|PASSWORD) '([^'\n]{1,200})'/dg,
  /\b(?:requirepass|masterauth|login \S{1,100} password) "?([^\s"]+)/dg,
  /\bcurl\b[^\n|;]{0,200}? -u ([\w-]{8,200}):(?!\S)/dg,
  // curl's login; `-u 1000:1000` is a user and a group.
  /(?<![\w-])(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])(?:"[^\s:"]{1,100}:([^"\n]{1,200})|'[^\s:']{1,100}:([^'\n]{1,200})|[\w.@-]{1,100}:(?!\d{1,5}(?!\S)|\/\/)([^\s"']+))/dg,
  /\b(?:(?:mysql|mariadb)\w{0,10}\b[^\n|;]{0,200}? -p|(?:login\b[^\n|;]{0,200}? |sshpass )-p ?|redis-cli\b[^\n|;]{0,200}? -a )["']?([^\s"'-][^\s"']*)/dg,
  /<[\w:-]{0,40}(?:password|secret|token|key)>([^<\n]{1,300})<\//dgi,
  /Using certificate key:\s{0,3}([^\s"]+)/dg,
];

/** Credentials in front of a host name. These patterns are slow, so they are tried only on text that has an `@`. */
const LOGINS: readonly RegExp[] = [
  // Up to the last `@`, since people leave `@` and `/` in passwords unescaped. A port with a path is no password.
  /:\/\/(?:[^/@\s"':[]{0,200}|[\w.+-]{1,64}@[\w.-]{1,100}):(?!\d{1,5}(?:[/?,]|$|[\s"']))([^\s"]{1,300}?)@(?!sha256:)(?![^\s/"',@]{0,200}@)/dg,
  // A token in place of the user's name.
  /\bhttps?:\/\/([\w.~%-]{16,300})@/dg,
  // The same without a scheme: Go's MySQL driver, a host with its port, Oracle's driver, and a proxy variable.
  /(?<![\w.-])[\w.-]{1,100}:(?!\/\/)([^\s"]{1,200}?)@(?:tcp|unix)\(/dg,
  /(?<![^\s"'=(])[\w.-]{1,100}:([^\s"/]{1,200})@(?!sha\d)[\w.-]{1,100}:\d{2,5}\b|\bjdbc:oracle:\w{1,10}:\w{1,100}\/([^\s@]{1,200})@/dg,
  /=[\w.-]{1,100}:(?!\/\/)([^\s"/]{1,200})@(?!sha256:)[\w[]/dg,
];

const ENCODED_PEM = /\bLS0tLS1[\w+/=]{20,}/g;

/** Finds the secrets that can be recognised by their format, whatever they are called. */
export function findSecretShapes(text: string): Range[] {
  const ranges = findMatches(text, text.includes('@') ? [...SHAPES, ...LOGINS] : SHAPES).filter(
    ({ start, end }) => !isPlaceholder(text.slice(start, end)),
  );
  for (const { 0: encoded, index } of text.matchAll(ENCODED_PEM)) {
    const isPrivate = Buffer.from(encoded, 'base64').includes('PRIVATE KEY');
    if (isPrivate) ranges.push({ start: index, end: index + encoded.length });
  }
  return ranges;
}

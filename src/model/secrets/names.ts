/** Every name that `isSecretSetting` accepts contains one of these, and most other names do not. */
const HINT = /pass|pw|psk|token|secret|key|auth|cred|cookie|salt|_pat\b|customCloud|cloud_config/i;

// The patterns below see a name as lower-case words joined by hyphens, however it was written.
const SECRET_WORD = 'pass(?:word|wd|phrase|code)s?|token|secret|credentials?';
const SHORT_WORD = '(?:^|-)(?:pass|pwd|pw|psk|pat|creds|cookie|salt)';
const KEY_KIND =
  '(?:secret|access|api|private|encryption|certificate|signing|master|license|account|shared|auth)-?|(?:^|-)(?:ssh|client|user|app|session|tls|hmac|jwt)-?';
const QUALIFIER = '(?:-(?:id|base|b|data|value|string|hash|pem|json|hex|plain|text|old|new|\\d+))*';
const SECRET_NAME = new RegExp(
  `(?:(?:${SECRET_WORD}|${SHORT_WORD}|(?:${KEY_KIND})keys?)${QUALIFIER}|^vpn-auth|dockerconfigjson)$`,
);
/** A variable may name its purpose last, as in `PASSWORD_REPLICA`. */
const SECRET_IN_VARIABLE = /(?:^|-)(?:password|passwd|passphrase|secret|token|api-?key)-/;
const DESCRIBES_A_SECRET =
  /-(?:file|filename|path|dir|name|names|namespace|ref|ttl|url|uri|endpoint|type|length|size|limit|count|policy|mode|method|provider|backend|store|manager|header|audience|issuer|expiry|expiration|lifetime|timeout|interval|seconds|minutes|hours|days|enabled|required|encryption|algorithm|prefix|version|region|arn|user|username|host|port|mount|command)(?:-|$)/;
/** These settings name a Kubernetes Secret, if their value can be an object's name. */
const NAMES_AN_OBJECT = /(?:^|-)(?:existing|pull|config|tls|ssl|certs?|ca|from)(?:-[a-z]+)?-secret$/;
const OBJECT_NAME = /^[a-z\d./-]+$/;
const ONLY_LOOKS_SECRET =
  /(?:^|-)(?:(?:token|secret|credentials?)-id|(?:proxy|fastcgi|uwsgi|grpc)-pass|(?:checksum|sha)-.*|session-cookie|affinity-cookie)$/;
/** RKE's keys that hold a cloud provider's whole config file, whose format only that provider knows. */
const CLOUD_CONFIG = /^(?:customCloudProvider|cloud_config)$/;
const LOGIN_NAME = /(?:^|-)(?:auth|authorization)$/;
/** A header's value, `user:password`, or the same in base64; not the name of a method, such as `Webhook`. */
const LOGIN_VALUE = /^(?:[Bb]asic|[Bb]earer|[Tt]oken) \S|^[^\s:/]+:[^\s/]|^(?=.*[\d=]|.+[A-Z])[\w+/=]{8,}$/;

const ON_OFF_VALUE = /^(?:true|false|yes|no|on|off|null|nil|none|~|enabled|disabled|required|optional)$/i;
const PATH =
  /^(?:\/(?:etc|var|opt|run|srv|usr|mnt|home|root|tmp|data|app|certs?|secrets?|vault|config)|~|\.\.?)\/[\w./@-]*$/;
const FILE_NAME = /^[\w./-]+\.(?:pem|key|crt|json|ya?ml|conf|txt)$/;
/** Variables, templates, placeholders, values that are hidden already, and values that SOPS has encrypted. */
const PLACEHOLDER =
  /^(?:(?:Basic |Bearer )?(?:\$\{[^{}]*\}|\$\([^()]*\)|\$[A-Z_][A-Z_\d]*|\{\{.*\}\}|<[^<>]*>|__[A-Z][\w.:-]*__)|\[(?:hidden(?:, changed)?|redacted)\]|redacted|\*+|0{6}\.0{16}|0{32,}|ENC\[.*\])$/i;
const PUBLIC_KEY = /^(?:ssh-(?:rsa|ed25519) |ecdsa-sha2-|-----BEGIN (?:CERTIFICATE|PUBLIC KEY))/;

function splitWords(name: string): string {
  return name
    .slice(-100)
    .replace(/([a-z])([A-Z\d])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** Whether the text is a variable or another placeholder instead of a real value. */
export function isPlaceholder(value: string): boolean {
  // A bare `$word` in lower case is more likely a password than a variable.
  return PLACEHOLDER.test(value) && !/^\$\w*[a-z]/.test(value);
}

function looksRandom(value: string): boolean {
  return (
    /^[\w+/=-]{16,}$/.test(value) &&
    /\d/.test(value) &&
    !/^(?:[a-z]+\d{0,2}(?:[-_/]|$)|\d{1,4}(?:[-_/]|$))+$/i.test(value)
  );
}

/** A quick test of the name alone, which lets a caller skip reading the value. */
export function mayNameSecret(name: string): boolean {
  return HINT.test(name);
}

/** Whether a key, a variable or a flag of this name holds a secret when it has this value. */
export function isSecretSetting(name: string, value: string): boolean {
  if (!mayNameSecret(name) || value === '' || ON_OFF_VALUE.test(value) || PATH.test(value)) return false;
  if (isPlaceholder(value) || FILE_NAME.test(value) || PUBLIC_KEY.test(value)) return false;
  // The shell's working directory, and annotations such as `nginx.ingress.kubernetes.io/auth-secret`.
  if ((/^(?:OLD)?PWD$/.test(name) && value.startsWith('/')) || /\/.*secret$/.test(name.slice(-100))) return false;
  const words = splitWords(name);
  if (ONLY_LOOKS_SECRET.test(words) || (NAMES_AN_OBJECT.test(words) && OBJECT_NAME.test(value))) return false;
  if (SECRET_NAME.test(words) || CLOUD_CONFIG.test(name)) return true;
  if (LOGIN_NAME.test(words)) return LOGIN_VALUE.test(value);
  if (name === name.toUpperCase() && SECRET_IN_VARIABLE.test(words))
    return !DESCRIBES_A_SECRET.test(words) && !/^\d{1,5}[a-z]{0,2}$/.test(value);
  return /(?:^|-)key$/.test(words) && !/pub|cache|idempotency/.test(words) && looksRandom(value);
}

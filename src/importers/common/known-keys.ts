import { hasReferences } from '../../model/secrets/reference.ts';
import { didYouMean } from '../../util/text.ts';
import { containsSecret, isSecretItem, isSecretKey } from './credentials.ts';
import type { ConfigEntry } from './entry.ts';
import { type ImportJob, NOTHING_TO_DO } from './job.ts';

/** Maps the path of each config key to its type, as in the catalog. */
export type KeyTypes = Readonly<Record<string, string>>;

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
const TYPE_NAMES: Record<string, string> = {
  string: 'a single value',
  int: 'a number',
  bool: 'true or false',
  list: 'a list',
  map: 'a map',
};
const STRING_MAP_KEYS = /([aA]rgs|args_array|labels|options|selector|runtimeConfig)$/;
const MAP_LIST_KEYS =
  /(tolerations|extra_envs|extra_volumes|extra_volume_mounts|[tT]aints|extraEnvs|reservedMemory|ByPodPriority)$/;
// RKE's embedded manifests are checked for secrets later, one document at a time.
const ADDONS_KEY = 'addons';
// In kind, an empty DNS search list is not the same as the default list.
const DNS_SEARCH_KEY = 'networking.dnsSearch';

function isEmpty(entry: ConfigEntry): boolean {
  return entry.shape === 'scalar' ? entry.text === '' : entry.children.length === 0;
}

function coerceToType(entry: ConfigEntry, type: string): boolean {
  const { text, shape } = entry;
  if (type === 'any') return true;
  if (text === undefined) return shape === type;
  if (type === 'list') entry.setItems([text]);
  if (type === 'string') entry.set(text);
  if (type === 'int' && /^-?\d+(\.\d+)?$/.test(text)) entry.set(Number(text));
  else if (type === 'int') return false;
  const flag = BOOLEANS.get(text.toLowerCase());
  if (type === 'bool' && flag !== undefined) entry.set(flag);
  return type === 'bool' ? flag !== undefined : type !== 'map';
}

function holdsSecret({ text = '' }: ConfigEntry, pattern: string, type: string): boolean {
  // A generated config has a reference where the spec has one.
  if (isSecretKey(pattern, type) && !hasReferences(text)) return true;
  return pattern !== ADDONS_KEY && containsSecret(text);
}

/** Lists the keys that a map may have. `pattern` is the map's path, and is empty for the top level. */
export function listChildKeys(keys: KeyTypes, pattern: string): string[] {
  const prefix = pattern === '' ? '' : `${pattern}.`;
  const below = Object.keys(keys).filter((key) => key.startsWith(prefix));
  return [...new Set(below.map((key) => key.slice(prefix.length).split(/[.[]/)[0] ?? ''))];
}

class KeyFilter {
  readonly secrets: ConfigEntry[] = [];
  readonly empty: ConfigEntry[] = [];
  private readonly types: Map<string, string>;

  constructor(
    private readonly job: ImportJob,
    private readonly keys: KeyTypes,
    private readonly label: string,
  ) {
    this.types = new Map(Object.entries(keys).map(([pattern, type]) => [pattern, type.split(' ')[0] ?? '']));
  }

  visitMap(entry: ConfigEntry, pattern: string): void {
    const known = listChildKeys(this.keys, pattern);
    for (const child of entry.remaining) {
      const name = [child.key, '*'].find((candidate) => known.includes(candidate));
      if (name !== undefined) {
        this.visitKey(child, pattern === '' ? name : `${pattern}.${name}`);
        continue;
      }
      child.take();
      const message = `${this.label} has no key ${child.name}, so it is left out.`;
      this.job.report('warning', 'import-unknown-key', child, message, didYouMean(child.key, known));
    }
  }

  private visitKey(entry: ConfigEntry, pattern: string): void {
    const type = this.types.get(pattern) ?? 'map';
    if (isEmpty(entry) && !(pattern === DNS_SEARCH_KEY && entry.shape === 'list')) {
      this.setAside(entry, this.empty);
    } else if (!coerceToType(entry, type)) {
      this.rejectType(entry, type);
    } else if (holdsSecret(entry, pattern, type)) {
      this.setAside(entry, this.secrets);
    } else if (type === 'list') {
      for (const item of entry.remaining) this.visitItem(item, pattern);
    } else if (listChildKeys(this.keys, pattern).length > 0) {
      this.visitMap(entry, pattern);
    } else {
      for (const child of entry.remaining) this.visitFreeForm(child, STRING_MAP_KEYS.test(pattern));
    }
  }

  private visitItem(item: ConfigEntry, pattern: string): void {
    const hasKeys = listChildKeys(this.keys, `${pattern}[]`).length > 0;
    const type = hasKeys || MAP_LIST_KEYS.test(pattern) ? 'map' : 'string';
    if (item.shape === 'none') this.setAside(item, this.empty);
    else if (!coerceToType(item, type)) this.rejectType(item, type);
    else if (hasKeys) this.visitMap(item, `${pattern}[]`);
    else this.visitFreeForm(item, false);
  }

  private visitFreeForm(entry: ConfigEntry, isText: boolean): void {
    if (isText && entry.children.length === 0) entry.set(entry.text ?? '');
    if (isSecretItem(entry)) this.setAside(entry, this.secrets);
    for (const child of entry.remaining) this.visitFreeForm(child, isText);
  }

  private setAside(entry: ConfigEntry, list: ConfigEntry[]): void {
    entry.take();
    list.push(entry);
  }

  private rejectType(entry: ConfigEntry, type: string): void {
    this.job.drop(entry, `${this.label} expects ${TYPE_NAMES[type]} for this key`, 'Correct it and import again.');
  }
}

/**
 * Keeps only the keys that the distribution knows, with values of the right type. Credentials are removed before an
 * importer can copy or quote them, and are returned so that it can say where each belongs.
 */
export function filterKnownKeys(job: ImportJob, keys: KeyTypes, label: string): ConfigEntry[] {
  const filter = new KeyFilter(job, keys, label);
  filter.visitMap(job.root, '');
  const [first] = filter.empty;
  const names = filter.empty.map(({ name, line }) => `${name} (line ${line})`).join(', ');
  if (first !== undefined)
    job.report('info', 'import-empty', first, `Left out the keys that have no value: ${names}.`, NOTHING_TO_DO);
  return filter.secrets;
}

export const SECRET_REFERENCE_FIX =
  'Add the setting under config in the spec, with $(secretFile:PATH) or $(secretVariable:NAME) in place of the secret.';

export function reportSecret(job: ImportJob, entry: ConfigEntry, fix: string): void {
  const message = `${entry.name} contains a credential, so it is left out of the spec.`;
  job.report('warning', 'import-credential', entry, message, fix);
}

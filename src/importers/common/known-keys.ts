import { didYouMean } from '../../util/text.ts';
import { holdsSecret, isSecretItem, isSecretKey } from './credentials.ts';
import type { Entry } from './entry.ts';
import { type Job, NOTHING_TO_DO } from './job.ts';

/** Path to type, as in the catalog. */
export type Keys = Readonly<Record<string, string>>;

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
const EXPECTED: Record<string, string> = {
  string: 'one value',
  int: 'a number',
  bool: 'true or false',
  list: 'a list',
  map: 'keys with values',
};
const HOLDS_TEXT = /(args|args_array|labels|options|selector|runtimeConfig)$/;
const HOLDS_MAPS = /(tolerations|extra_envs|extra_volumes|extra_volume_mounts)$/;
// Embedded manifests are sorted document by document, and an empty search list is not the default one.
const SORTED_LATER = 'addons';
const MEANS_SOMETHING_EMPTY = 'networking.dnsSearch';

function isEmpty(entry: Entry): boolean {
  return entry.shape === 'scalar' ? entry.text === '' : entry.children.length === 0;
}

function convert(entry: Entry, type: string): boolean {
  const { text, shape } = entry;
  if (text === undefined) return shape === type;
  if (type === 'list') entry.setItems([text]);
  if (type === 'string') entry.set(text);
  if (type === 'int' && /^-?\d+(\.\d+)?$/.test(text)) entry.set(Number(text));
  else if (type === 'int') return false;
  const truth = BOOLEANS.get(text.toLowerCase());
  if (type === 'bool' && truth !== undefined) entry.set(truth);
  return type === 'bool' ? truth !== undefined : type !== 'map';
}

class Sieve {
  readonly secrets: Entry[] = [];
  readonly empty: Entry[] = [];
  private readonly types: Map<string, string>;

  constructor(
    private readonly job: Job,
    keys: Keys,
    private readonly label: string,
  ) {
    this.types = new Map(Object.entries(keys).map(([pattern, type]) => [pattern, type.split(' ')[0] ?? '']));
  }

  map(entry: Entry, pattern: string): void {
    const known = this.keysBelow(pattern);
    for (const child of entry.open) {
      const name = [child.key, '*'].find((candidate) => known.includes(candidate));
      if (name !== undefined) {
        this.key(child, pattern === '' ? name : `${pattern}.${name}`);
        continue;
      }
      child.take();
      const message = `${this.label} has no key ${child.name}, so it is left out.`;
      this.job.report('warning', 'import-unknown-key', child, message, didYouMean(child.key, known));
    }
  }

  private keysBelow(pattern: string): string[] {
    const prefix = pattern === '' ? '' : `${pattern}.`;
    const below = [...this.types.keys()].filter((key) => key.startsWith(prefix));
    return [...new Set(below.map((key) => key.slice(prefix.length).split(/[.[]/)[0] ?? ''))];
  }

  private key(entry: Entry, pattern: string): void {
    const type = this.types.get(pattern) ?? 'map';
    if (isEmpty(entry) && !(pattern === MEANS_SOMETHING_EMPTY && entry.shape === 'list')) {
      this.setAside(entry, this.empty);
    } else if (!convert(entry, type)) {
      this.refuse(entry, type);
    } else if (isSecretKey(pattern, type) || (pattern !== SORTED_LATER && holdsSecret(entry.text ?? ''))) {
      this.setAside(entry, this.secrets);
    } else if (type === 'list') {
      for (const item of entry.open) this.item(item, pattern);
    } else if (this.keysBelow(pattern).length > 0) {
      this.map(entry, pattern);
    } else {
      for (const child of entry.open) this.free(child, HOLDS_TEXT.test(pattern));
    }
  }

  private item(item: Entry, pattern: string): void {
    const hasKeys = this.keysBelow(`${pattern}[]`).length > 0;
    const type = hasKeys || HOLDS_MAPS.test(pattern) ? 'map' : 'string';
    if (item.shape === 'none') this.setAside(item, this.empty);
    else if (!convert(item, type)) this.refuse(item, type);
    else if (hasKeys) this.map(item, `${pattern}[]`);
    else this.free(item, false);
  }

  private free(entry: Entry, isText: boolean): void {
    if (isText && entry.children.length === 0) entry.set(entry.text ?? '');
    if (isSecretItem(entry)) this.setAside(entry, this.secrets);
    for (const child of entry.open) this.free(child, isText);
  }

  private setAside(entry: Entry, pile: Entry[]): void {
    entry.take();
    pile.push(entry);
  }

  private refuse(entry: Entry, type: string): void {
    this.job.drop(entry, `${this.label} expects ${EXPECTED[type]} there`, 'Correct it and import again.');
  }
}

/**
 * Leaves only real keys, with values of their type. The credentials are taken out before any importer
 * can copy or quote one, and are handed back for it to say where each belongs.
 */
export function filterKnownKeys(job: Job, keys: Keys, label: string): Entry[] {
  const sieve = new Sieve(job, keys, label);
  sieve.map(job.root, '');
  const [first] = sieve.empty;
  const names = sieve.empty.map(({ name, line }) => `${name} (line ${line})`).join(', ');
  if (first !== undefined)
    job.report('info', 'import-empty', first, `Left out, since they have no value: ${names}.`, NOTHING_TO_DO);
  return sieve.secrets;
}

export const ADD_WITH_REFERENCE =
  'Add the setting under config in the spec, with $(secretFile:PATH) or $(secretVariable:NAME) in place of the secret.';

export function reportSecret(job: Job, entry: Entry, fix: string): void {
  const message = `${entry.name} holds a credential, which stays out of the spec.`;
  job.report('warning', 'import-credential', entry, message, fix);
}

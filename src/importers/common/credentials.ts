import { findSecrets } from '../../model/secrets/detector.ts';
import type { Entry } from './entry.ts';

/** RKE's keys that hold a private key, or a whole file with one. Importers say where each belongs, so none is taken apart. */
const HOLDS_A_FILE = /(?:^|\.)(?:etcd\.key|config_file|custom_config)$/;

/** Whether a real key of a distribution holds a credential, whatever its value. `pattern` is its whole path. */
export function isSecretKey(pattern: string, type: string): boolean {
  const key = pattern.split('.').at(-1) ?? '';
  return HOLDS_A_FILE.test(pattern) || (type === 'string' && findSecrets({ [key]: 'value' }).length > 0);
}

/** For free text: an argument, a variable, a URL, or embedded YAML or TOML. */
export function holdsSecret(text: string): boolean {
  return findSecrets(text).length > 0;
}

/** For what lies below a key whose content the distribution leaves open, such as `extra_args`. */
export function isSecretItem(entry: Entry): boolean {
  const setting =
    entry.shape === 'map'
      ? { name: entry.at('name').text, value: entry.at('value').text }
      : { [entry.key]: entry.text ?? entry.children[0]?.text };
  return findSecrets(setting).length > 0;
}

import { findSecrets } from '../../model/secrets/detector.ts';
import type { ConfigEntry } from './entry.ts';

/**
 * The RKE keys that hold a private key, or a file that contains one. Each is treated as one secret, so that an importer
 * can say where the whole value belongs.
 */
const SECRET_FILE_KEYS = /(?:^|\.)(?:etcd\.key|config_file|custom_config)$/;

/** Whether a known config key holds a credential, whatever its value. `pattern` is the key's full path. */
export function isSecretKey(pattern: string, type: string): boolean {
  const key = pattern.split('.').at(-1) ?? '';
  return SECRET_FILE_KEYS.test(pattern) || (type === 'string' && findSecrets({ [key]: 'value' }).length > 0);
}

/** Checks free text, such as an argument, a variable, a URL, or embedded YAML or TOML. */
export function containsSecret(text: string): boolean {
  return findSecrets(text).length > 0;
}

/** Checks an item below a key with free-form content, such as `extra_args`. */
export function isSecretItem(entry: ConfigEntry): boolean {
  const setting =
    entry.shape === 'map'
      ? { name: entry.at('name').text, value: entry.at('value').text }
      : { [entry.key]: entry.text ?? entry.children[0]?.text };
  return findSecrets(setting).length > 0;
}

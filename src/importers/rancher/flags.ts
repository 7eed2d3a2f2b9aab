// A flag of k3s or RKE2 has the name of its key in config.yaml. The other names are from `pkg/cli/cmds` of k3s-io/k3s.
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { ConfigEntry, type SourcePlace } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { hasUnknown, reportUnknown } from '../common/unknown-values.ts';
import { RANCHER_KEYS } from './config.ts';
import { mergeKey } from './merge.ts';
import { UNKNOWN_VALUE_FIX } from './nodes.ts';

/** An argument of a command, or the value of a variable. */
export interface Token extends SourcePlace {
  text: string;
}

const SHORT_FLAGS = new Map(
  Object.entries({
    c: 'config',
    d: 'data-dir',
    i: 'node-ip',
    l: 'log',
    o: 'write-kubeconfig',
    s: 'server',
    t: 'token',
  }),
);

/** Flags that k3s has removed, and the key that replaces each. */
const REMOVED_FLAGS = new Map<string, { key: string; value?: string }>([
  ['no-deploy', { key: 'disable' }],
  ['cluster-secret', { key: 'token' }],
  ['no-flannel', { key: 'flannel-backend', value: 'none' }],
]);

/** The keys that a variable can set, by the variable's name after `K3S_` or `RKE2_`. */
const VARIABLE_KEYS = new Map([
  ['URL', 'server'],
  ['CONFIG_FILE', 'config'],
  ['CLUSTER_SECRET', 'token'],
  ['KUBECONFIG_OUTPUT', 'write-kubeconfig'],
  ['KUBECONFIG_MODE', 'write-kubeconfig-mode'],
  ['KUBECONFIG_GROUP', 'write-kubeconfig-group'],
  ...[
    'token',
    'token-file',
    'agent-token',
    'agent-token-file',
    'cluster-init',
    'cluster-reset',
    'data-dir',
    'datastore-endpoint',
    'datastore-cafile',
    'datastore-certfile',
    'datastore-keyfile',
    'debug',
    'lb-server-port',
    'node-name',
    'resolv-conf',
    'selinux',
    'system-default-registry',
    'vpn-auth',
    'vpn-auth-file',
  ].map((key) => [key.toUpperCase().replaceAll('-', '_'), key] as const),
]);

function getType(product: RancherProduct, key: string): string | undefined {
  return Object.hasOwn(RANCHER_KEYS[product], key) ? RANCHER_KEYS[product][key]?.split(' ')[0] : undefined;
}

/** Go reads more spellings of a boolean than YAML does. */
function createEntry(product: RancherProduct, key: string, text: string, place: SourcePlace): ConfigEntry {
  const type = getType(product, key);
  const value = type === 'bool' && /^[01tf]$/i.test(text) ? /[1t]/i.test(text) : text;
  return ConfigEntry.fromValue(value, place, [type === 'list' ? `${key}+` : key]);
}

function isValueOf(key: string, type: string | undefined, next: string): boolean {
  if (type === 'bool') return /^(true|false)$/.test(next);
  // A value may start with dashes, as a token can, and as in `--kubelet-arg --v=2`.
  return key.endsWith('-arg') || !next.startsWith(type === undefined ? '-' : '--');
}

/** Adds flags to a node's settings. They follow its config, so they replace single values and extend lists. */
export function mergeFlags(job: ImportJob, product: RancherProduct, root: ConfigEntry, args: readonly Token[]): void {
  const pending = args.filter(({ text }) => text !== '--');
  for (let token = pending.shift(); token !== undefined; token = pending.shift()) {
    const [, name, inline] = /^--?(\w[\w.-]*)(?:=(.*))?$/s.exec(token.text) ?? [];
    if (name === undefined) {
      // The argument is not quoted, because it may be a token that has lost its flag.
      if (hasUnknown(token.text)) reportUnknown(job, token, ['An argument'], token.text, UNKNOWN_VALUE_FIX);
      else if (token.text !== '')
        job.reportDropped(token, 'An argument', 'it is not a flag or its value', 'Correct it and import again.');
      continue;
    }
    const replacement = product === 'k3s' ? REMOVED_FLAGS.get(name) : undefined;
    const key = replacement?.key ?? SHORT_FLAGS.get(name) ?? name;
    if (replacement) job.reportNote(token, `Converted --${name}, which k3s has removed, to ${key}.`);
    const type = getType(product, key);
    const next = pending[0]?.text;
    const takesNext = next !== undefined && isValueOf(key, type, next);
    const text = replacement?.value ?? inline ?? (takesNext ? pending.shift()?.text : undefined);
    if (text === undefined && type !== undefined && type !== 'bool')
      job.reportDropped(token, `--${name}`, 'it has no value', 'Correct it and import again.');
    else mergeKey(job, root, createEntry(product, key, text ?? 'true', token));
  }
}

/** Converts a variable such as `K3S_TOKEN` to its key. Returns `undefined` for one that sets no key. */
export function convertVariable(product: RancherProduct, name: string, value: Token): ConfigEntry | undefined {
  const prefix = `${product.toUpperCase()}_`;
  const key = name.startsWith(prefix) ? VARIABLE_KEYS.get(name.slice(prefix.length)) : undefined;
  return key === undefined ? undefined : createEntry(product, key, value.text, value);
}

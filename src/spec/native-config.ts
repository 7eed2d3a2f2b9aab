import k3s from '../catalog/keys/k3s.json';
import kind from '../catalog/keys/kind.json';
import kubeadm from '../catalog/keys/kubeadm.json';
import rke from '../catalog/keys/rke.json';
import rke2 from '../catalog/keys/rke2.json';
import { InputError, type Place } from '../model/errors.ts';
import { findSecrets } from '../model/secrets/detector.ts';
import { replaceReferences } from '../model/secrets/reference.ts';
import { type DistroId, isMap, type KeyPath, type NativeConfig, type NodeSpec, type Spec } from '../model/spec.ts';
import { didYouMean } from '../util/text.ts';
import { formatValue } from './parse-spec.ts';
import { formatKeyPath } from './yaml-source.ts';

/** Maps each key's path to its type and, for k3s and RKE2, the roles that read the key. */
const KEYS: Record<DistroId, Readonly<Record<string, string>>> = { kind, k3s, rke2, rke, kubeadm, existing: {} };

const ranges = { 'cluster-cidr': 'network.podCidr', 'service-cidr': 'network.serviceCidr', 'node-name': 'nodes' };

/**
 * Maps the native keys that the spec controls to the spec's key. Other generated files must agree with their values.
 */
const DECIDED_BY: Record<DistroId, Readonly<Record<string, string>>> = {
  k3s: ranges,
  rke2: { ...ranges, cni: 'cni', 'ingress-controller': 'ingress' },
  kind: {
    name: 'name',
    nodes: 'nodes',
    'nodes[].role': 'nodes',
    'networking.podSubnet': 'network.podCidr',
    'networking.serviceSubnet': 'network.serviceCidr',
  },
  rke: {
    nodes: 'nodes',
    kubernetes_version: 'kubernetes',
    'network.plugin': 'cni',
    'ingress.provider': 'ingress',
    'services.kube-controller.cluster_cidr': 'network.podCidr',
    'services.kube-controller.service_cluster_ip_range': 'network.serviceCidr',
    'services.kube-api.service_cluster_ip_range': 'network.serviceCidr',
  },
  kubeadm: {
    'ClusterConfiguration.kubernetesVersion': 'kubernetes',
    'ClusterConfiguration.networking.podSubnet': 'network.podCidr',
    'ClusterConfiguration.networking.serviceSubnet': 'network.serviceCidr',
  },
  existing: {},
};

// The values of these keys end up in commands, and in the comments above those commands.
const PATH_KEY = /(dir|path|file|socket)$/i;
// The YAML writer does not escape these characters, and Go's YAML parser reads them as line breaks or rejects them.
const UNWRITABLE = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

const EXPECTED: Record<string, string> = {
  string: 'Use a single value.',
  int: 'Use a whole number.',
  bool: 'Use true or false.',
  list: 'Write a list: [a, b].',
  map: 'Write keys with values: { key: value }.',
};

interface CheckContext {
  distro: DistroId;
  keys: ReadonlyMap<string, string>;
  /** Set for a node's own config. */
  node?: NodeSpec;
  place(path: KeyPath): Place;
}

function makeConfigError(
  context: Pick<CheckContext, 'place'>,
  path: KeyPath,
  message: string,
  fix: string,
): InputError {
  return new InputError('invalid-config', message, fix, context.place(path));
}

function listChildKeys(context: CheckContext, pattern: string): string[] {
  const prefix = pattern === '' ? '' : `${pattern}.`;
  const descendants = [...context.keys.keys()].filter((key) => key.startsWith(prefix));
  return [...new Set(descendants.map((key) => key.slice(prefix.length).split(/[.[]/)[0] ?? ''))];
}

function convertToType(value: unknown, type: string): unknown {
  const isScalar = typeof value !== 'object';
  switch (type) {
    case 'string':
      return isScalar ? String(value) : undefined;
    case 'int':
      return isScalar && /^-?\d+(\.\d+)?$/.test(String(value)) ? Number(value) : undefined;
    case 'bool':
      return isScalar ? BOOLEANS.get(String(value).toLowerCase()) : undefined;
    case 'list':
      return isScalar ? [value] : Array.isArray(value) ? value : undefined;
    case 'map':
      return isMap(value) ? value : undefined;
    default:
      return value;
  }
}

function checkEntry(context: CheckContext, path: KeyPath, pattern: string, rawValue: unknown): unknown {
  const key = String(path.at(-1));
  const [type = 'any', roles] = context.keys.get(pattern)?.split(' ') ?? [];
  const decidedBy = new Map(Object.entries(DECIDED_BY[context.distro])).get(pattern);
  // The spec's `cni` cannot express these plugins, and an imported cluster must not gain a second CNI.
  const isUnsupportedCni = pattern === 'network.plugin' && /^(none|weave|aci)$/.test(String(rawValue));
  if (decidedBy !== undefined && !isUnsupportedCni) {
    throw makeConfigError(
      context,
      path,
      `${formatKeyPath(path)} is set by kubeusher from the spec.`,
      `Remove it, and set ${decidedBy} instead.`,
    );
  }
  // Other secrets are moved to a file of their own. For these, the distribution reads such a file itself.
  const fileKey = [`${pattern}-file`, `${pattern}_path`].find((other) => context.keys.has(other));
  if (fileKey !== undefined && findSecrets({ [key]: rawValue }).length > 0) {
    const message = `${formatKeyPath(path)} contains a credential, and this folder is meant to be shared.`;
    throw makeConfigError(context, path, message, `Name a file in ${fileKey} instead.`);
  }
  if (context.node !== undefined && roles?.includes(context.node.role === 'worker' ? 'agent' : 'server') === false) {
    throw makeConfigError(
      context,
      path,
      `${context.distro} ignores ${key} on a ${context.node.role} node.`,
      'Move it or remove it.',
    );
  }
  const value = rawValue === null ? undefined : convertToType(rawValue, type);
  if (value === undefined) {
    throw makeConfigError(
      context,
      path,
      `${formatKeyPath(path)} cannot be ${formatValue(rawValue)}.`,
      EXPECTED[type] ?? 'Give it a value.',
    );
  }
  if (typeof value === 'string' && PATH_KEY.test(key) && /^-|\p{Cc}/u.test(value)) {
    const fix = 'Use a path on one line that does not start with -.';
    throw makeConfigError(context, path, `${formatKeyPath(path)} cannot be ${formatValue(rawValue)}.`, fix);
  }
  return checkChildren(context, path, pattern, value);
}

function checkChildren(context: CheckContext, path: KeyPath, pattern: string, value: unknown): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => checkChildren(context, [...path, index], `${pattern}[]`, item));
  const known = isMap(value) ? listChildKeys(context, pattern) : [];
  if (!isMap(value) || (known.length === 0 && pattern !== '')) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const name = [key, '*'].find((candidate) => known.includes(candidate));
    if (name === undefined) {
      const fix = known.length === 0 ? 'Remove it: an existing cluster has no config here.' : didYouMean(key, known);
      throw makeConfigError(context, [...path, key], `${context.distro} has no key ${formatValue(key)}.`, fix);
    }
    return [key, checkEntry(context, [...path, key], pattern === '' ? name : `${pattern}.${name}`, item)];
  });
  return Object.fromEntries(entries);
}

function checkCharacters(context: Pick<CheckContext, 'place'>, path: KeyPath, value: unknown): void {
  const [character] = UNWRITABLE.exec(`${path.at(-1)}${typeof value === 'string' ? value : ''}`) ?? [];
  if (character !== undefined) {
    const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw makeConfigError(
      context,
      path,
      `${formatKeyPath(path)} contains the invisible character U+${code}.`,
      'Remove it.',
    );
  }
  // A mistyped reference would reach the cluster as the literal password.
  if (typeof value === 'string' && /\$\(secret[-_]?(file|var\w*):/i.test(replaceReferences(value, () => ''))) {
    const fix = 'Write $(secretFile:PATH), with no parentheses in the path, or $(secretVariable:NAME).';
    throw makeConfigError(context, path, `${formatKeyPath(path)} contains a mistyped reference to a secret.`, fix);
  }
  const entries = Array.isArray(value) ? value.entries() : Object.entries(isMap(value) ? value : {});
  for (const [key, item] of entries) checkCharacters(context, [...path, key], item);
}

/** The values of add-ons and charts are written to files as `config` is, and so have the same limits. */
export function checkValuesText({ addons, charts }: Spec, place: (path: KeyPath) => Place): void {
  for (const [key, value] of Object.entries({ addons, charts })) checkCharacters({ place }, [key], value);
}

/**
 * Checks `config` against the distribution's real keys, since k3s, RKE2 and RKE ignore a typo,
 * and gives each value the type that the distribution expects.
 */
export function checkNativeConfig(spec: Spec, place: (path: KeyPath) => Place): Spec {
  const check = (config: NativeConfig | undefined, path: KeyPath, node?: NodeSpec): { config?: NativeConfig } => {
    if (config === undefined) return {};
    const context = { distro: spec.distro, keys: new Map(Object.entries(KEYS[spec.distro])), node, place };
    checkCharacters(context, path, config);
    // Where one file lists all nodes, a node's config is its item of that list.
    const pattern = node !== undefined && context.keys.has('nodes') ? 'nodes[]' : '';
    return { config: checkChildren(context, path, pattern, config) as NativeConfig };
  };
  const nodes = spec.nodes?.map((node, index) => ({
    ...node,
    ...check(node.config, ['nodes', index, 'config'], node),
  }));
  return { ...spec, ...check(spec.config, ['config']), ...(nodes && { nodes }) };
}

/** Whether k3s or RKE2 reads this key on a server or an agent. */
export function isKeyOfRole(distro: DistroId, key: string, role: 'server' | 'agent'): boolean {
  return KEYS[distro][key]?.split(' ')[1]?.includes(role) ?? false;
}

/** Finds the spec key that controls this native key, if any. */
export function findDecidingKey(distro: DistroId, path: KeyPath): string | undefined {
  const pattern = formatKeyPath(path).replace(/\[\d+\]/g, '[]');
  return new Map(Object.entries(DECIDED_BY[distro])).get(pattern);
}

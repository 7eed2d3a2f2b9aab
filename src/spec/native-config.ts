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
import { keyName } from './yaml-source.ts';

/** Path to type, and for k3s and RKE2 the roles that know the key. */
const KEYS: Record<DistroId, Readonly<Record<string, string>>> = { kind, k3s, rke2, rke, kubeadm, existing: {} };

const ranges = { 'cluster-cidr': 'network.podCidr', 'service-cidr': 'network.serviceCidr', 'node-name': 'nodes' };

/** Native keys that the spec decides, since other files must agree with them. */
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

// These reach commands, and the comments above them.
const PATH_KEY = /(dir|path|file|socket)$/i;
// The YAML writer leaves these as they are, and Go's YAML takes them for line breaks or refuses them.
const UNWRITABLE = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

const EXPECTED: Record<string, string> = {
  string: 'Give one value.',
  int: 'Give a whole number.',
  bool: 'Give true or false.',
  list: 'Write a list: [a, b].',
  map: 'Write keys with values: { key: value }.',
};

interface Scope {
  distro: DistroId;
  keys: ReadonlyMap<string, string>;
  /** Set for a node's own config. */
  node?: NodeSpec;
  place(path: KeyPath): Place;
}

function refusal(scope: Scope, path: KeyPath, message: string, fix: string): InputError {
  return new InputError('invalid-config', message, fix, scope.place(path));
}

function childrenOf(scope: Scope, pattern: string): string[] {
  const prefix = pattern === '' ? '' : `${pattern}.`;
  const below = [...scope.keys.keys()].filter((key) => key.startsWith(prefix));
  return [...new Set(below.map((key) => key.slice(prefix.length).split(/[.[]/)[0] ?? ''))];
}

function asType(value: unknown, type: string): unknown {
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

function checkEntry(scope: Scope, path: KeyPath, pattern: string, given: unknown): unknown {
  const key = String(path.at(-1));
  const [type = 'any', roles] = scope.keys.get(pattern)?.split(' ') ?? [];
  const decidedBy = new Map(Object.entries(DECIDED_BY[scope.distro])).get(pattern);
  // `cni` has no answer for these, and an imported cluster must not gain another CNI.
  const hasNoAnswer = pattern === 'network.plugin' && /^(none|weave|aci)$/.test(String(given));
  if (decidedBy !== undefined && !hasNoAnswer) {
    throw refusal(scope, path, `${keyName(path)} follows from the spec.`, `Remove it, and set ${decidedBy} instead.`);
  }
  // Other secrets are moved to a file of their own. For these, the distribution reads such a file itself.
  const fileKey = [`${pattern}-file`, `${pattern}_path`].find((other) => scope.keys.has(other));
  if (fileKey !== undefined && findSecrets({ [key]: given }).length > 0) {
    const message = `${keyName(path)} holds a credential, and this folder is meant to be shared.`;
    throw refusal(scope, path, message, `Name a file in ${fileKey} instead.`);
  }
  if (scope.node !== undefined && roles?.includes(scope.node.role === 'worker' ? 'agent' : 'server') === false) {
    throw refusal(scope, path, `${scope.distro} ignores ${key} on a ${scope.node.role} node.`, 'Move it or remove it.');
  }
  const value = given === null ? undefined : asType(given, type);
  if (value === undefined) {
    throw refusal(
      scope,
      path,
      `${keyName(path)} cannot be ${formatValue(given)}.`,
      EXPECTED[type] ?? 'Give it a value.',
    );
  }
  if (typeof value === 'string' && PATH_KEY.test(key) && /^-|\p{Cc}/u.test(value)) {
    const fix = 'Give a path on one line, with no - at its start.';
    throw refusal(scope, path, `${keyName(path)} cannot be ${formatValue(given)}.`, fix);
  }
  return checkBelow(scope, path, pattern, value);
}

function checkBelow(scope: Scope, path: KeyPath, pattern: string, value: unknown): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => checkBelow(scope, [...path, index], `${pattern}[]`, item));
  const known = isMap(value) ? childrenOf(scope, pattern) : [];
  if (!isMap(value) || (known.length === 0 && pattern !== '')) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const name = [key, '*'].find((candidate) => known.includes(candidate));
    if (name === undefined) {
      const fix = known.length === 0 ? 'Remove it: an existing cluster has no config here.' : didYouMean(key, known);
      throw refusal(scope, [...path, key], `${scope.distro} has no key ${formatValue(key)}.`, fix);
    }
    return [key, checkEntry(scope, [...path, key], pattern === '' ? name : `${pattern}.${name}`, item)];
  });
  return Object.fromEntries(entries);
}

function checkCharacters(scope: Scope, path: KeyPath, value: unknown): void {
  const [found] = UNWRITABLE.exec(`${path.at(-1)}${typeof value === 'string' ? value : ''}`) ?? [];
  if (found !== undefined) {
    const code = found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw refusal(scope, path, `${keyName(path)} holds the invisible character U+${code}.`, 'Remove it.');
  }
  // It would reach the cluster as the password.
  if (typeof value === 'string' && /\$\(secret[-_]?(file|var\w*):/i.test(replaceReferences(value, () => ''))) {
    const fix = 'Write $(secretFile:PATH), with no parentheses in the path, or $(secretVariable:NAME).';
    throw refusal(scope, path, `${keyName(path)} holds a mistyped reference to a secret.`, fix);
  }
  const entries = Array.isArray(value) ? value.entries() : Object.entries(isMap(value) ? value : {});
  for (const [key, item] of entries) checkCharacters(scope, [...path, key], item);
}

/**
 * Checks `config` against the distribution's real keys, since k3s, RKE2 and RKE ignore a typo,
 * and gives each value the type that the distribution expects.
 */
export function withCheckedConfig(spec: Spec, place: (path: KeyPath) => Place): Spec {
  const check = (config: NativeConfig | undefined, path: KeyPath, node?: NodeSpec): { config?: NativeConfig } => {
    if (config === undefined) return {};
    const scope = { distro: spec.distro, keys: new Map(Object.entries(KEYS[spec.distro])), node, place };
    checkCharacters(scope, path, config);
    // Where one file lists all nodes, a node's config is its item of that list.
    const pattern = node !== undefined && scope.keys.has('nodes') ? 'nodes[]' : '';
    return { config: checkBelow(scope, path, pattern, config) as NativeConfig };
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

/** The key of the spec that decides this native key, if any does. */
export function findDecidingKey(distro: DistroId, path: KeyPath): string | undefined {
  const pattern = keyName(path).replace(/\[\d+\]/g, '[]');
  return new Map(Object.entries(DECIDED_BY[distro])).get(pattern);
}

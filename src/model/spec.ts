export const DISTRO_IDS = ['kind', 'k3s', 'rke2', 'rke', 'kubeadm', 'existing'] as const;
export const POD_SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'] as const;
/** The keys of the spec that each pick one add-on. */
export const SLOTS = ['cni', 'ingress'] as const;
export const ROLES = ['control-plane', 'worker'] as const;

export type DistroId = (typeof DISTRO_IDS)[number];
export type PodSecurityLevel = (typeof POD_SECURITY_LEVELS)[number];
export type Slot = (typeof SLOTS)[number];
export type Role = (typeof ROLES)[number];

/** A list that the spec must give for an add-on, beside its `values`. */
export interface AddonOption {
  /** Describes the key, for the docs and for editors. */
  text: string;
  /** What the wizard asks. */
  question: string;
  hint: string;
  parseItem(text: string): { value: string } | { fix: string };
}

/** The part of an add-on that the schemas of the spec and the lock are built from. */
export interface AddonName {
  name: string;
  /** Other spellings that a spec may use. */
  aliases?: readonly string[];
  /** Tells the user when to pick this add-on. */
  summary: string;
  /** An add-on without a slot is a key of the spec's `addons`. */
  slot?: Slot;
  /** Another part of the spec, or another add-on, brings this one, so it is no key of `addons`. */
  isImplied?: boolean;
  options?: Readonly<Record<string, AddonOption>>;
  /** The only distributions that it works on, and why. */
  onlyOn?: { distros: readonly DistroId[]; reason: string };
  /** It is of no use without an ingress controller. */
  needsIngress?: boolean;
  /** A spec can name only an add-on that has an installer. */
  installer?: object;
}

/** Lists the values that a spec can give for a slot. */
export function listSlotChoices(addons: readonly AddonName[], slot: Slot): string[] {
  const names = addons.filter((addon) => addon.slot === slot && addon.installer).map(({ name }) => name);
  return ['default', ...names, 'none'];
}

/** Lists the add-ons that are keys of the spec's `addons`. */
export function listOptionalAddons<T extends AddonName>(addons: readonly T[]): T[] {
  return addons.filter(({ slot, isImplied }) => slot === undefined && !isImplied);
}

/** The `host` value that means the workstation, the machine that runs kubeusher. */
export const LOCAL = 'local';

/** Settings in the distribution's own config format. */
export type NativeConfig = Record<string, unknown>;

export interface NodeSpec {
  name: string;
  role: Role;
  /** `local`, or an ssh destination. For a node without a host, files are generated but not applied. */
  host?: string;
  /** The address at which the other nodes reach this node. */
  address?: string;
  /** The typical host to assume until the node's facts have been read. */
  os?: string;
  labels?: Record<string, string>;
  /** Each is `key=value:Effect` or `key:Effect`. */
  taints?: string[];
  config?: NativeConfig;
}

/** A chart's values, or the path of a file that has them. */
export type ChartValues = Record<string, unknown> | string;

/** An entry of the spec's `addons`. The other keys are the add-on's `options`. */
export interface AddonSettings {
  values?: ChartValues;
  [option: string]: unknown;
}

export interface ChartSpec {
  /** The name of the Helm release. */
  name: string;
  /** A name in `repository`, an `oci://` address, or a path. */
  chart: string;
  repository?: string;
  version?: string;
  namespace?: string;
  values?: ChartValues;
  podSecurity?: PodSecurityLevel;
}

/** A folder of the workstation that pods can use through a claim of this name. */
export interface MountSpec {
  name: string;
  path: string;
}

/** One of the user's own files, and its place on the nodes. */
export interface FileSpec {
  from: string;
  to: string;
  /** Without a role, every node gets the file. */
  role?: Role;
  /** Four octal digits. */
  mode?: string;
}

/** Where `user:password` is read from when it is needed. A file's path is relative to the spec's folder. */
export type Credentials = { variable: string } | { file: string };

export interface Endpoint {
  url: string;
  credentials?: Credentials;
}

/** How the nodes get binaries and images. */
export interface Supply {
  proxy?: Endpoint & { noProxy?: string[] };
  /** Keyed by the registry that each mirror serves, such as `docker.io`. */
  mirrors?: Record<string, Endpoint>;
  /** A directory of downloaded files. When it is set, the nodes download nothing themselves. */
  artifacts?: string;
}

/** `kubeusher.yaml`. */
export interface Spec extends Supply {
  version?: 1;
  name?: string;
  distro: DistroId;
  /** A minor such as `1.36`, or an exact release with a leading `v`. */
  kubernetes?: string;
  /** An add-on's name, `default` or `none`. */
  cni?: string;
  podSecurity?: PodSecurityLevel;
  /** An add-on's name, `default` or `none`. */
  ingress?: string;
  /** Each is an IPv4 range, or a list of that and an IPv6 range. */
  network?: Partial<Record<'podCidr' | 'serviceCidr' | 'nodeCidr', string | readonly string[]>>;
  api?: { endpoint?: string; vip?: string; sans?: string[] };
  nodes?: NodeSpec[];
  addons?: Record<string, AddonSettings>;
  charts?: ChartSpec[];
  mounts?: MountSpec[];
  files?: FileSpec[];
  firewall?: { allow?: string[] };
  manifests?: string[];
  config?: NativeConfig;
  skip?: string[];
  timeouts?: { step?: string };
  context?: string;
}

/** Whether helm downloads the chart. Otherwise `chart` is a path. */
export function isRemoteChart({ chart, repository }: Pick<ChartSpec, 'chart' | 'repository'>): boolean {
  return repository !== undefined || chart.startsWith('oci://');
}

export type KeyPath = readonly (string | number)[];

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows a path of keys through nested maps. Returns `undefined` if a key is missing or its parent is not a map. */
export function getValueAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), value);
}

/** Returns the list at a path of keys, or an empty list if there is none. */
export function getListAt(value: unknown, ...path: string[]): unknown[] {
  const list = getValueAt(value, ...path);
  return Array.isArray(list) ? list : [];
}

/** Merges a chart's values as Helm merges its files: maps key by key, and anything else is replaced. */
export function mergeValues(base: unknown, override: unknown): unknown {
  if (!isMap(base) || !isMap(override)) return override === undefined ? base : override;
  const keys = new Set([...Object.keys(base), ...Object.keys(override)]);
  return Object.fromEntries([...keys].map((key) => [key, mergeValues(base[key], override[key])]));
}

export const DISTRO_IDS = ['kind', 'k3s', 'rke2', 'rke', 'kubeadm', 'existing'] as const;
export const LEVELS = ['privileged', 'baseline', 'restricted'] as const;
/** The keys of the spec that each pick one add-on. */
export const SLOTS = ['cni', 'ingress'] as const;
export const ROLES = ['control-plane', 'worker'] as const;

export type DistroId = (typeof DISTRO_IDS)[number];
export type Level = (typeof LEVELS)[number];
export type Slot = (typeof SLOTS)[number];
export type Role = (typeof ROLES)[number];

/** The part of an add-on that the schemas of the spec and the lock are built from. */
export interface AddonName {
  name: string;
  /** Other spellings that a spec may use. */
  aliases?: readonly string[];
  slot: Slot;
  /** A spec can name only an add-on that has one. */
  installer?: object;
}

/** Lists the values that a spec can give for a slot. */
export function listAnswers(addons: readonly AddonName[], slot: Slot): string[] {
  const names = addons.filter((addon) => addon.slot === slot && addon.installer).map(({ name }) => name);
  return ['default', ...names, ...(slot === 'ingress' ? ['none'] : [])];
}

/** The `host` of the machine that kubeusher runs on. */
export const LOCAL = 'local';

/** A distribution's own keys. */
export type NativeConfig = Record<string, unknown>;

export interface NodeSpec {
  name: string;
  role: Role;
  /** `local`, or whatever ssh accepts. Without one, the node only gets files. */
  host?: string;
  /** Where the other nodes reach it. */
  address?: string;
  /** A typical host to assume until the node has facts of its own. */
  os?: string;
  config?: NativeConfig;
}

/** Where `user:password` is found when it is needed. A file's path starts at the spec's folder. */
export type Credentials = { variable: string } | { file: string };

export interface Endpoint {
  url: string;
  credentials?: Credentials;
}

/** How the nodes come by programs and images. */
export interface Supply {
  proxy?: Endpoint & { noProxy?: string[] };
  /** By the registry that each stands in for, such as `docker.io`. */
  mirrors?: Record<string, Endpoint>;
  /** A folder of downloads. With it, the nodes fetch nothing themselves. */
  artifacts?: string;
}

/** `kubeusher.yaml`. */
export interface Spec extends Supply {
  version?: 1;
  name?: string;
  distro: DistroId;
  /** A minor such as `1.36`, or an exact release with a leading `v`. */
  kubernetes?: string;
  /** An add-on's name, or `default`. */
  cni?: string;
  podSecurity?: Level;
  /** An add-on's name, `default` or `none`. */
  ingress?: string;
  network?: { podCidr?: string; serviceCidr?: string };
  api?: { endpoint?: string; sans?: string[] };
  nodes?: NodeSpec[];
  manifests?: string[];
  config?: NativeConfig;
  skip?: string[];
  timeouts?: { step?: string };
  context?: string;
}

export type KeyPath = readonly (string | number)[];

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `undefined` where the path leaves the maps. */
export function valueAt(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), value);
}

/** Empty where the path does not lead to a list. */
export function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = valueAt(value, ...path);
  return Array.isArray(list) ? list : [];
}

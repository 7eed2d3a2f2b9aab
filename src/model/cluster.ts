import type { Facts } from './facts.ts';
import {
  type AddonSettings,
  type ChartSpec,
  type DistroId,
  type FileSpec,
  LOCAL,
  type MountSpec,
  type NativeConfig,
  type NodeSpec,
  type PodSecurityLevel,
  type Slot,
  type Spec,
  type Supply,
} from './spec.ts';

export interface Release {
  /** 36 is Kubernetes 1.36. */
  minor: number;
  /** `null` when only the distribution knows the tag: for a minor newer than the catalog, or an existing cluster. */
  tag: string | null;
  /** The spec names this exact release, not just its minor. */
  exact?: boolean;
  /** kind's node image, and the kind release that it was built for. */
  image?: { digest: string; kind: string };
  /** The releases of the `rke` binary and of its Terraform provider that support this tag. */
  rke?: { program: string; provider: string | null; paid?: boolean };
}

export interface AddonChoice {
  name: string;
  /** Whether the distribution installs the add-on. Otherwise kubeusher installs it, at `version`. */
  bundled: boolean;
  version?: string;
  images?: { main: string; plugin: string };
  /** The port of the workstation on which the add-on listens. */
  port?: number;
}

/** A job that several add-ons, or a part of the distribution, can do. */
export type AddonRole = 'load-balancer' | 'storage';

/** An add-on without a slot, with what the spec says about it. */
export interface ClusterAddon extends AddonChoice {
  role?: AddonRole;
  settings: AddonSettings;
  /** The user's values, from the spec or from the file that it names. A file's may be secret, so no plan copies them. */
  userValues?: unknown;
}

/** The version that one of the user's remote charts had when it was first used. */
export type LockedChart = Pick<ChartSpec, 'name' | 'chart' | 'repository' | 'version'>;

export interface UserChart extends ChartSpec {
  namespace: string;
  /** For a chart on disk, a hash of its files. It is `null` if the path does not exist. */
  digest?: string | null;
}

export interface Mount extends MountSpec {
  /** Whether the path exists and is not a folder. */
  isFile: boolean;
}

export interface UserFile extends Omit<FileSpec, 'mode'> {
  mode: number;
}

export interface Ranges {
  podCidr: string;
  serviceCidr: string;
}

/** IPv4 is the primary family. A dual-stack cluster has `ipv6` too. */
export interface Network extends Ranges {
  ipv6?: Ranges;
}

export const RANGE_KEYS = ['podCidr', 'serviceCidr'] as const;

/** Lists the ranges for pods or for Services, IPv4 first. */
export function listRanges(network: Network, key: keyof Ranges): string[] {
  return [network[key], network.ipv6?.[key] ?? []].flat();
}

export const listAllRanges = (network: Network): string[] => RANGE_KEYS.flatMap((key) => listRanges(network, key));

/** Returns the ranges as Kubernetes takes them in one flag or key. */
export const joinRanges = (network: Network, key: keyof Ranges): string => listRanges(network, key).join();

export interface HostPorts {
  http: number;
  https: number;
}

/** `kubeusher.lock`: the resolved choices, stored so that a newer catalog or a changed host does not change them. */
export interface Lock {
  formatVersion: 1;
  distro: DistroId;
  release: Release;
  /** The release before the last version change. The README has the steps that upgrade a cluster from it. */
  upgradeFrom?: string;
  cni: AddonChoice | null;
  ingress: AddonChoice | null;
  /** The add-ons without a slot. */
  addons?: AddonChoice[];
  charts?: LockedChart[];
  /**
   * The slots in which the spec's `default` still means the locked add-on, although this release has another default.
   */
  keptDefaults?: Slot[];
  /** The host ports on which the ingress listens. */
  ingressPorts: HostPorts;
  network: Network;
  /** The level to use if the spec names none. Locks written by 0.1.0 lack this key. */
  podSecurity?: PodSecurityLevel;
  /** Why a default is not the usual one. */
  reasons: { kubernetes?: string; network?: string };
  context?: string;
}

export interface Node extends NodeSpec {
  /** The facts of the kernel that the node's pods run on, or `null` if nothing is known. */
  facts: Facts | null;
  /** The facts were read from the host in this run, and are not stored or assumed. */
  isProbedNow?: boolean;
  /** In a dual-stack cluster, its IPv6 addresses if they are known. The first is the one that Kubernetes gets. */
  ipv6Addresses?: readonly string[];
}

export interface UserManifest {
  /** A URL, or a path from the generated folder. */
  path: string;
  form: 'files' | 'kustomization' | 'missing';
}

/** A spec with every default filled in. */
export interface Cluster extends Lock, Supply {
  name: string;
  /** The version of an existing cluster has not been read yet, so `release` is a guess. */
  isVersionUnknown: boolean;
  podSecurity: PodSecurityLevel;
  /** `endpoint` is the `vip`, unless the spec has both. */
  api: { endpoint?: string; vip?: string; sans: string[] };
  /** The spec has `cni: none`. */
  bringsOwnCni: boolean;
  addons: ClusterAddon[];
  charts: UserChart[];
  mounts: Mount[];
  files: UserFile[];
  firewall: { allow: string[] };
  /** The spec's `network.nodeCidr`, IPv4 first. Machines that the spec does not list may join from these ranges. */
  nodeRanges: string[];
  /** Control planes first. */
  nodes: [Node, ...Node[]];
  manifests: UserManifest[];
  /**
   * The files in the artifacts directory, as sorted relative paths such as `amd64/kubeadm`. Empty without `artifacts`.
   */
  artifactFiles: readonly string[];
  config: NativeConfig;
  skip: string[];
  timeouts?: Spec['timeouts'];
  /** The workstation's facts, if they were read. They affect findings, but never generated files. */
  workstation: Facts | null;
  /**
   * This folder's `apply` has started to install the cluster, so the ports and files found on the hosts belong to it.
   */
  installed: boolean;
  /**
   * Whether k3s or RKE2 workers join with a separate token that cannot join a server. Adding that token to a running
   * cluster would lock out its workers.
   */
  hasAgentToken: boolean;
}

export function formatMinor(minor: number): string {
  return `1.${minor}`;
}

export function formatReleaseName(release: Release): string {
  return release.tag ?? formatMinor(release.minor);
}

export function listControlPlanes(cluster: Cluster): Node[] {
  return cluster.nodes.filter((node) => node.role === 'control-plane');
}

/** Lists the add-ons with this role. The first storage add-on has the default StorageClass. */
export function listAddonsWithRole({ addons }: Cluster, role: AddonRole): ClusterAddon[] {
  return addons.filter((addon) => addon.role === role);
}

/** Returns how long one step may take, in a format that helm and kubectl also accept. */
export function getStepTimeout({ timeouts }: Pick<Spec, 'timeouts'>): string {
  return timeouts?.step ?? '10m';
}

/**
 * Lists the nodes that `apply` brings up. If some nodes have a host, those without one are left for the user to join.
 */
export function listJoiningNodes({ nodes }: Cluster): Node[] {
  const withHost = nodes.filter(({ host }) => host !== undefined);
  return withHost.length > 0 ? withHost : nodes;
}

export function countJoiningNodes(cluster: Cluster): number {
  return listJoiningNodes(cluster).length;
}

/** Whether any node may join the first, from `nodes` or from `nodeRanges`. */
export function expectsOtherNodes({ nodes, nodeRanges }: Cluster): boolean {
  return nodes.length + nodeRanges.length > 1;
}

/** Whether the node is reached over ssh. */
export function isRemote({ host }: NodeSpec): boolean {
  return host !== undefined && host !== LOCAL;
}

/** Lists the spec's `files` that this node gets. */
export function listUserFiles({ files }: Cluster, node: NodeSpec): UserFile[] {
  return files.filter(({ role = node.role }) => role === node.role);
}

/** Returns the path of a node's file in the generated folder. */
export function getNodeFilePath(node: NodeSpec, name: string): string {
  return `nodes/${node.name}/${name}`;
}

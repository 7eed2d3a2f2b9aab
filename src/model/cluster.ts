import type { Facts } from './facts.ts';
import {
  type DistroId,
  type Level,
  LOCAL,
  type NativeConfig,
  type NodeSpec,
  type Slot,
  type Spec,
  type Supply,
} from './spec.ts';

export interface Release {
  /** 36 is Kubernetes 1.36. */
  minor: number;
  /** `null` when only the distribution can tell: a minor newer than the catalog, or a cluster that already exists. */
  tag: string | null;
  /** The spec named this very release, not its minor. */
  exact?: boolean;
  /** kind's node image, and the kind release that it was built for. */
  image?: { digest: string; kind: string };
  /** The releases of the `rke` program and of its Terraform provider that know this tag. */
  rke?: { program: string; provider: string | null; paid?: boolean };
}

export interface AddonChoice {
  name: string;
  /** The distribution installs it; otherwise kubeusher does, at `version`. */
  bundled: boolean;
  version?: string;
  images?: { main: string; plugin: string };
}

export interface Network {
  podCidr: string;
  serviceCidr: string;
}

export interface HostPorts {
  http: number;
  https: number;
}

/** `kubeusher.lock`: what was resolved, so that a newer catalog or a changed host does not move it. */
export interface Lock {
  formatVersion: 1;
  distro: DistroId;
  release: Release;
  cni: AddonChoice | null;
  ingress: AddonChoice | null;
  /** Where the spec's `default` stands for the choice above, although this release has another default. */
  keptDefaults?: Slot[];
  /** Where the ingress answers on the host. */
  ingressPorts: HostPorts;
  network: Network;
  /** For a spec that names no level. The locks of 0.1.0 lack it. */
  podSecurity?: Level;
  /** Why a default is not the usual one. */
  reasons: { kubernetes?: string; network?: string };
  context?: string;
}

export interface Node extends NodeSpec {
  /** Of the kernel that its pods run on. `null`: nothing is known. */
  facts: Facts | null;
  /** This run has read them, so they are not stored or assumed ones. */
  isProbedNow?: boolean;
}

export interface UserManifest {
  /** A URL, or a path from the generated folder. */
  path: string;
  form: 'files' | 'kustomization' | 'missing';
}

/** A spec with every default filled in. */
export interface Cluster extends Lock, Supply {
  name: string;
  /** An existing cluster has not yet been asked for its version, so `release` is a guess. */
  isVersionOpen: boolean;
  podSecurity: Level;
  api: { endpoint?: string; sans: string[] };
  /** Control planes first. */
  nodes: [Node, ...Node[]];
  manifests: UserManifest[];
  /** What the folder `artifacts` holds, as sorted paths from it: `amd64/kubeadm`. Empty without one. */
  artifactFiles: readonly string[];
  config: NativeConfig;
  skip: string[];
  timeouts?: Spec['timeouts'];
  /** The machine that runs kubeusher, where it was probed. It shapes findings, never files. */
  workstation: Facts | null;
  /** This folder's `apply` has begun to install it, so its ports and files on the hosts are its own. */
  installed: boolean;
  /** On k3s and RKE2, workers join with a token that cannot join a server. Adding one would lock out those that run. */
  hasAgentToken: boolean;
}

export function minorName(minor: number): string {
  return `1.${minor}`;
}

export function releaseName(release: Release): string {
  return release.tag ?? minorName(release.minor);
}

export function controlPlanes(cluster: Cluster): Node[] {
  return cluster.nodes.filter((node) => node.role === 'control-plane');
}

/** How long one step may take, written as helm and kubectl also take it. */
export function getStepLimit({ timeouts }: Pick<Spec, 'timeouts'>): string {
  return timeouts?.step ?? '10m';
}

/** The nodes that `apply` brings up. Beside nodes with a host, one with none joins when somebody gets to it. */
export function countJoiningNodes({ nodes }: Cluster): number {
  return nodes.filter(({ host }) => host !== undefined).length || nodes.length;
}

/** ssh leads to it. */
export function isRemote({ host }: NodeSpec): boolean {
  return host !== undefined && host !== LOCAL;
}

/** Where a node's file lies in the generated folder. */
export function nodeFile(node: NodeSpec, name: string): string {
  return `nodes/${node.name}/${name}`;
}

import type { AddonContext } from '../addons/addon.ts';
import type { Change, Target } from '../manifests/draft/change.ts';
import type { AddonChoice, Cluster, Network, Node, Release } from '../model/cluster.ts';
import type { Command } from '../model/command.ts';
import type { SshSettings } from '../model/destination.ts';
import type { Facts, Tool } from '../model/facts.ts';
import type { Finding } from '../model/finding.ts';
import type { DistroId, NativeConfig, Role, Spec } from '../model/spec.ts';
import type { Action, Step } from '../model/step.ts';

export type Offer = Pick<AddonChoice, 'name' | 'bundled'> | null;

/** What the rest of the plan asks of the distribution's config. */
export interface Brief {
  /** Switch PodSecurityPolicy admission on. */
  psp: boolean;
  /** The API server's AdmissionConfiguration. */
  admission: object | null;
  /** The generated files in `manifests/`, in order. */
  manifests: readonly string[];
}

/** What one machine must offer. */
export interface Needs {
  memoryMiB: number;
  cpus: number;
  /** TCP ports that it listens on. */
  listens: readonly number[];
  /** What the other nodes must reach, beside the CNI's ports: `6443/tcp`. On a control plane the API is first. */
  open: readonly string[];
}

export interface KubeletSetting {
  flag: string;
  /** The same, in a KubeletConfiguration. */
  field: string;
  value: boolean;
  /** kubeadm's check that would still refuse the host. */
  preflight: string;
}

export interface SelinuxPolicy {
  package: string;
  /** A file that it installs. */
  module: string;
  repository: string;
  /** The build for Fedora CoreOS; `stand-in` when it is another system's. */
  ostree: { build: string; standIn?: boolean } | null;
}

/** A script that a node runs as root, and a test that it is no longer needed. */
export interface NodeScript {
  name: string;
  title: string;
  text: string;
  test: readonly string[];
}

export interface Login {
  settings: SshSettings;
  /** The node's own, by its facts. */
  address: string | null;
}

export type Snapshot = Pick<Step, 'node' | 'actions' | 'result'>;

/** How a running cluster moves to the release of the plan, where that takes more than its usual steps. */
export interface Upgrading {
  /** Checks and changes that come before any of these nodes is drained. */
  prepare?(cluster: Cluster, nodes: readonly Node[]): Step[];
  /** What moves one drained node, in place of its `install` and `start` steps. By default those do. */
  nodeSteps?(cluster: Cluster, node: Node): Step[];
}

export interface Removal {
  /** What goes with the cluster, for a person to read first. */
  loses: string[];
  /** In order. Each is skipped where nothing is left to remove. */
  steps: Step[];
  /** The config folders that go with the cluster, and patterns for what the cluster itself has put into them. */
  wipes?: { folders: string[]; own: string[] };
  /** Host files that go or are replaced, and that were written by a script of `apply`, which may have left no checksum. */
  scriptFiles?: string[];
  /** What each node does before and after an uninstaller that runs on the workstation. */
  onNode?(node: Node): { before: Action; after: Step };
  /** About what `destroy` cannot remove. */
  warnings?: Finding[];
}

/** The config files of a distribution, and how other parts of the plan change them. */
export interface DistroConfig {
  defaultNetwork: Network;
  /** Gives its config files, and the steps up to a working kubeconfig. */
  draft(cluster: Cluster, brief: Brief): Change[];
  /** Says where a top-level key of the user's `config` goes, for the whole spec or for one node. */
  findTargets(cluster: Cluster, key: string, node?: Node): Target[];
  /** Gives the name of the Node object, which `config` can change. */
  getNodeName?(cluster: Cluster, node: Node): string;
  /** Gives what a running cluster cannot change besides its CNI and address ranges, by its key in the spec. */
  getImmutableSettings?(cluster: Cluster): Record<string, string>;
  /** The same for one node. `destroy` takes each `config.<key>` from the node's record, and not from today's spec. */
  getImmutableNodeSettings?(cluster: Cluster, node: Node): Record<string, string>;
  setKubeletOption?(cluster: Cluster, node: Node, setting: KubeletSetting): Change[];
  moveFlexVolumes?(cluster: Cluster, folder: string): Change[];
}

/** What a distribution bundles, and what the add-ons need to know about it. */
export interface DistroAddons {
  chooseCni(answer: string, release: Release, mayHaveSelinux: boolean): Offer;
  chooseIngress(answer: string, release: Release): Offer;
  /** Says whether the user's `config` disables the default CNI or ingress. */
  findDisabled?(config: NativeConfig, release: Release): { cni?: boolean; ingress?: boolean };
  /** Stops the ingress that it would start beside the chosen one. */
  disableBundledIngress?(cluster: Cluster): { label: string; changes: Change[] } | undefined;
  getContext(cluster: Cluster): AddonContext;
  /** Lists where its own pods run, besides kube-system. */
  listNamespaces(cluster: Cluster): string[];
  /** Its bundled CNI has no pods to wait for. */
  cniInProcess?: boolean;
  /** Where there are workers, its control planes run no ingress. */
  ingressOnWorkers?: boolean;
  /** Lists the nodes on whose ports the ingress is sure to answer, where that may not be all of them. */
  listIngressNodes?(cluster: Cluster): Node[];
  /** The plugins that its nodes come with in /opt/cni/bin. */
  cniPlugins: readonly string[] | 'all';
  /** An image that adds the plugins, for nodes on which kubeusher runs no script. */
  cniPluginsImage?: string;
}

/** What a distribution needs from the nodes and from the workstation. */
export interface DistroRequirements {
  getNodeNeeds(cluster: Cluster, node: Node): Needs;
  /** The programs that its steps call on the workstation. */
  tools: readonly Tool[];
  listArchitectures?(release: Release): readonly string[];
  /** The oldest Linux kernel that its documentation supports. */
  minKernel?: string;
  initSystems?: readonly string[];
  /** It does not load the bridge module or enable IP forwarding by itself. */
  needsKernelSettings?: boolean;
  refusesSwap?: boolean;
  /** Its nodes run on Docker or Podman. */
  engine?: 'any' | 'docker';
}

/** How a distribution works with SELinux, AppArmor and PodSecurityPolicy. */
export interface DistroSecurity {
  /** SELinux on a host can confine its pods. */
  confinesPods?: boolean;
  getSelinuxPolicy?(release: Release): SelinuxPolicy | undefined;
  enableSelinux?(node: Node): Change[];
  /** Gives the first release with signal rules in its AppArmor profile, if this one lacks them. */
  findApparmorFix?(release: Release): string | undefined;
  /** Says whether it enables PSP admission by itself, with a policy of its own for everybody. */
  enablesPsp?(cluster: Cluster): boolean;
}

/** How programs are run on a distribution's nodes. */
export interface DistroNodes {
  /** Its own program logs in to the nodes from the workstation, without reading ssh's config. */
  hasOwnSsh?: boolean;
  /** Adds to the spec what that program needs to log in to these nodes as ssh does. */
  withLogins?(spec: Spec, logins: ReadonlyMap<string, Login>): Spec;
  /** Gives kubectl as root runs it on a control plane, against that node's own API server. */
  getRootKubectl?(cluster: Cluster, node: Node): string[];
  /** Gives a command that prints the versions of its programs on a node, and needs no root. */
  getVersionCommand?(node: Node): Command;
  /** Gives the facts of the kernel that its pods run on, where that is not simply the host's. */
  getKernelFacts?(host: Facts): Facts;
  /** This and `runScript` are for nodes that are not reached by copying a file or running `sudo sh`. */
  provideFile?(cluster: Cluster, node: Node, file: string, to: string): Change[];
  runScript?(cluster: Cluster, node: Node, script: NodeScript): Change[];
}

/** What happens to a cluster after it was created. */
export interface DistroLifecycle {
  /** Absent where a running cluster cannot be upgraded. */
  upgrade?: Upgrading;
  /** Gives the step that a running cluster needs before these nodes join it. */
  prepareJoin?(cluster: Cluster, nodes: readonly Node[]): Step;
  /** Gives the step that starts the nodes of a stopped cluster, where they do not start by themselves. */
  resume?(cluster: Cluster): Step;
  planRemoval?(cluster: Cluster): Removal;
  /** Files with keys that its program keeps in the folder. The nodes keep a copy for other clones of the folder. */
  stateFiles?: readonly string[];
}

/** Where a distribution keeps the cluster's state on its control planes. */
export interface DistroDatastore {
  /** The default folder, which the user's `config` can change. */
  folder: string;
  /** The default files with which a client reaches etcd. Absent where etcd's own container has etcdctl set up. */
  certificates?: { ca: string; cert: string; key: string };
  /** `name` is fit for a file. Gives `undefined` for an external datastore. */
  planSnapshot(cluster: Cluster, name: string): Snapshot | undefined;
}

/** One service that runs the control plane, the kubelet and its own containerd, as with k3s and RKE2. */
export interface DistroService {
  program: string;
  units: Record<Role, string>;
  /** Where a control plane's unit reads its environment. */
  environmentFile: string;
  configFolder: string;
  configFile: string;
  /** The default, which the user's `config` can change. */
  dataFolder: string;
  /** The command that runs crictl against its containerd. */
  crictl: string;
}

/** The default units and paths of a distribution on its nodes. */
export interface DistroPaths {
  service?: DistroService;
  /** The administrator's kubeconfig on a control plane. */
  kubeconfig?: string;
}

/** Where a cluster's nodes come from: machines, containers on the workstation, or a cluster that already exists. */
export type ProviderId = 'machines' | 'containers' | 'existing';

/** Everything that differs between distributions. An optional member is absent where it does not apply. */
export interface Distro {
  id: DistroId;
  label: string;
  /** When to pick it. */
  summary: string;
  endOfLife?: string;
  provider: ProviderId;
  /** Newest first; the first of a minor version is its default. */
  releases: readonly Release[];
  /** Resolves a version that the catalog lacks, if the distribution can. */
  findUnlistedRelease?(asked: string): Release | undefined;

  config: DistroConfig;
  addons: DistroAddons;
  requirements: DistroRequirements;
  security: DistroSecurity;
  nodes: DistroNodes;
  lifecycle: DistroLifecycle;
  paths: DistroPaths;
  /** Absent where kubeusher does not manage it. */
  datastore?: DistroDatastore;
}

/** One node for each kernel that kubeusher prepares. */
export function machinesOf({ nodes }: Cluster, { provider }: Distro): Node[] {
  return { containers: nodes.slice(0, 1), machines: nodes, existing: [] }[provider];
}

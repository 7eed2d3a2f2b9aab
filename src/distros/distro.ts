import type { Setting } from '../addons/addon.ts';
import type { Change, Target } from '../manifests/draft/change.ts';
import type { AddonChoice, Cluster, CniName, IngressName, Network, Node, Release } from '../model/cluster.ts';
import type { Command } from '../model/command.ts';
import type { SshSettings } from '../model/destination.ts';
import type { Facts, Tool } from '../model/facts.ts';
import type { Finding } from '../model/finding.ts';
import type { CniAnswer, DistroId, IngressAnswer, NativeConfig, Spec } from '../model/spec.ts';
import type { Action, Step } from '../model/step.ts';

export type Offer<Name> = Pick<AddonChoice<Name>, 'name' | 'bundled'> | null;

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

/** How a running cluster moves to the release of the plan. */
export interface Upgrading {
  /** Saves the datastore before anything moves. `name` is fit for a file. `undefined` for a datastore elsewhere. */
  snapshot(cluster: Cluster, name: string): Snapshot | undefined;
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

/** Everything that differs between distributions. An optional member is absent where the matter does not arise. */
export interface Distro {
  id: DistroId;
  label: string;
  /** When to pick it. */
  summary: string;
  endOfLife?: string;
  /** Its nodes are containers on this machine, machines of their own, or somebody else's business. */
  nodesAre: 'containers' | 'machines' | 'given';
  /** Its own program logs in to the nodes from the workstation, without ssh's config. */
  logsIn?: boolean;
  /** The spec with what that program needs to log in to these nodes, by their names, as ssh does. */
  withLogins?(spec: Spec, logins: ReadonlyMap<string, Login>): Spec;

  /** Newest first; the first of a minor is its default. */
  releases: readonly Release[];
  /** A version that the catalog lacks, if the distribution can resolve it. */
  unlisted?(asked: string): Release | undefined;
  network: Network;
  cni(answer: CniAnswer, release: Release, mayHaveSelinux: boolean): Offer<CniName>;
  ingress(answer: IngressAnswer, release: Release): Offer<IngressName>;
  /** Whether the user's `config` switches its default CNI or ingress off. */
  switchesOff?(config: NativeConfig, release: Release): { cni?: boolean; ingress?: boolean };

  setting(cluster: Cluster): Setting;
  /** Its config files and the steps up to a working kubeconfig. */
  changes(cluster: Cluster, brief: Brief): Change[];
  /** Where a top-level key of the user's `config` goes: of the whole spec, or of one node. */
  configTargets(cluster: Cluster, key: string, node?: Node): Target[];

  /** The name of its Node object, where `config` can give it another. */
  nodeName?(cluster: Cluster, node: Node): string;
  /** kubectl as root runs it on a control plane, against that node's own API server. */
  rootKubectl?(cluster: Cluster, node: Node): string[];
  /** Prints the releases of its programs on a node, without root. */
  versions?(node: Node): Command;
  upgrading?: Upgrading;
  /** What a running cluster needs before these nodes join it. */
  prepareJoin?(cluster: Cluster, nodes: readonly Node[]): Step;
  /** Starts the nodes of a cluster that exists, where they do not start by themselves. */
  resume?(cluster: Cluster): Step;
  removal?(cluster: Cluster): Removal;
  /** What a running cluster cannot change, beside its CNI and ranges, by its key in the spec. */
  fixed?(cluster: Cluster): Record<string, string>;
  /** The same for one node. `destroy` takes each `config.<key>` from here, and not from today's spec. */
  fixedOn?(cluster: Cluster, node: Node): Record<string, string>;
  /** Files that its program keeps in the folder, and that hold keys. The nodes keep them for other clones. */
  stateFiles?: readonly string[];

  /** Where its own pods run, beside kube-system. */
  namespaces(cluster: Cluster): string[];
  /** Its bundled CNI has no pods to wait for. */
  cniInProcess?: boolean;
  /** Where there are workers, its control planes run no ingress. */
  ingressOnWorkers?: boolean;
  /** The nodes on whose ports the ingress is sure to answer, where that may not be all of them. */
  listIngressNodes?(cluster: Cluster): Node[];
  needs(cluster: Cluster, node: Node): Needs;
  /** Programs that its steps call on the machine that runs kubeusher. */
  tools: readonly Tool[];
  architectures?(release: Release): readonly string[];
  /** The oldest Linux that it states it runs on. */
  leastKernel?: string;
  inits?: readonly string[];
  /** The plugins that its nodes come with in /opt/cni/bin. */
  cniPlugins: readonly string[] | 'all';
  /** An image that adds them, for nodes on which no script of ours runs. */
  cniPluginsImage?: string;
  /** It does not load the bridge module or switch forwarding on by itself. */
  needsKernelSettings?: boolean;
  refusesSwap?: boolean;
  /** Its nodes run on Docker or Podman. */
  engine?: 'any' | 'docker';
  /** It has PSP admission on without being asked, with a policy of its own for everybody. */
  bringsPsp?(cluster: Cluster): boolean;

  /** The facts of the kernel that its pods run on, where that is not simply the host's. */
  nodeFacts?(host: Facts): Facts;
  /** SELinux on a host can confine its pods. */
  confinesPods?: boolean;
  selinuxPolicy?(release: Release): SelinuxPolicy | undefined;
  enableSelinux?(node: Node): Change[];
  /** The systemd unit that starts its own containerd. */
  service?(node: Node): string;
  /** The first release with signal rules in its AppArmor profile, if this one lacks them. */
  apparmorFixedIn?(release: Release): string | undefined;
  /** Stops the ingress that it would start beside the chosen one. */
  withoutOwnIngress?(cluster: Cluster): { label: string; changes: Change[] } | undefined;
  moveFlexVolumes?(cluster: Cluster, folder: string): Change[];
  kubelet?(cluster: Cluster, node: Node, setting: KubeletSetting): Change[];
  /** For nodes that are not reached by copying a file or running `sudo sh`. */
  provideFile?(cluster: Cluster, node: Node, file: string, to: string): Change[];
  runScript?(cluster: Cluster, node: Node, script: NodeScript): Change[];
}

/** One node for each kernel that kubeusher prepares. */
export function machinesOf({ nodes }: Cluster, { nodesAre }: Distro): Node[] {
  return { containers: nodes.slice(0, 1), machines: nodes, given: [] }[nodesAre];
}

import type { AddonRelease } from '../catalog/types.ts';
import type { Change } from '../manifests/draft/change.ts';
import type { Artifact } from '../model/artifact.ts';
import type { AddonRole, Cluster, ClusterAddon, Node } from '../model/cluster.ts';
import type { Command } from '../model/command.ts';
import type { Facts } from '../model/facts.ts';
import type { AddonName, AddonSettings, KeyPath, PodSecurityLevel, Spec } from '../model/spec.ts';
import type { Phase, Step } from '../model/step.ts';

/** How steps reach the cluster. Both commands name their cluster, so the user's current context plays no part. */
export interface ClusterAccess {
  /** The node on which the commands run, or `null` for the workstation. */
  node: string | null;
  kubectl: readonly string[];
  helm: readonly string[];
}

/** How an add-on refers to the nodes, and reaches them. */
export interface AddonNodes {
  /** Returns the name of the Node object. */
  getName(node: Node): string;
  /** Lists the taints that a node gets from the distribution or from `config`, as `key=value:Effect`. */
  listTaints(node: Node): string[];
  /** Returns a command that runs a shell line as root on that node, and the `node` of a step with that command. */
  runShell(node: Node, line: string): { node: string | null; command: Command };
}

/** How an add-on runs on the control planes before the other nodes have joined. */
export interface ControlPlaneAccess {
  /** Returns the kubectl command that root runs on a control plane, against that node's own API server. */
  getKubectl(node: Node): string[];
  getApiPort(node: Node): number;
  /** Set if the kubelets reach the API only through its endpoint. They also run the pods in `first` during `init`. */
  staticPodFolders?: { lasting: string; first: string };
}

export interface ServiceName {
  namespace: string;
  name: string;
}

/** What a distribution tells the add-ons about itself. */
export interface AddonContext {
  access: ClusterAccess;
  /**
   * How outside traffic reaches the ingress controller: through an external load balancer, through k3s's ServiceLB
   * (whose pods use host ports and forward packets), or on ports 80 and 443 of every node or of the named one. With
   * `hasLoadBalancer`, the controller gets an address from an add-on besides those ports.
   */
  exposure: { by: 'load-balancer' | 'service-lb' } | { by: 'host-ports'; hostname?: string; hasLoadBalancer?: boolean };
  nodes: AddonNodes;
  controlPlanes?: ControlPlaneAccess;
  /** The engine that runs the nodes, and their network, if they are containers. */
  containers?: { engine: string; network: string };
  /**
   * The Service of type LoadBalancer of the distribution's own ingress controller. If it has none, `pods` is what such
   * a Service needs.
   */
  bundledIngress?: ServiceName & { pods?: { selector: Record<string, string>; http: string; https: string } };
  /** An address or DNS name at which the ingress controller is reachable, if the plan knows one. */
  ingressHost?: string;
}

export interface InstallContext extends AddonContext, Partial<Pick<ClusterAddon, 'settings' | 'userValues' | 'port'>> {
  /** The change to the spec after which the add-on is not installed. */
  howToLeaveOut: string;
  specKey: KeyPath;
  /** The release that the lock has chosen. It is empty for an add-on without releases. */
  version: string;
  phase: Phase;
}

export interface UsageHint {
  text: string;
  commands?: readonly (readonly string[])[];
}

/** What installing an add-on adds to a plan. */
export interface AddonInstallation {
  changes: Change[];
  /** Replaces the name of the installer's namespace, for a cluster that needs another. */
  namespace?: string;
  /** The files that the steps read from the spec's `artifacts` instead of downloading them. */
  artifacts?: Artifact[];
  /** A file that every node needs. */
  nodeFile?: { name: string; text: string; to: string };
  /** For nodes that are containers: the URLs from which they pull, keyed by the registry that images name. */
  registries?: Record<string, string>;
  /** What to tell the user once the cluster is ready. */
  usage?: UsageHint[];
  /** The ingress's own address shows a page. */
  servesPage?: boolean;
  /** The arguments for `kubectl get` that find the add-on's workloads, and its pods' selector for `kubectl logs`. */
  watch?: { query: readonly string[]; namespace: string; selector: string };
}

export interface Chart {
  /** Also the name of the Helm release. */
  name: string;
  /** An `https://` repository, or the `oci://` path that has the chart. */
  repository: string;
}

/** What a provisioner's add-on says about its volumes, so that it is never removed from under them. */
export interface AddonStorage {
  className: string;
  provisioner: string;
  /** The custom resource of a volume, if there can be one without a PersistentVolume. */
  volumeResource?: string;
}

/** How kubeusher installs an add-on that the distribution does not bundle. */
export interface AddonInstaller {
  phase: Phase;
  /** The add-on's namespace, and the Pod Security level that its pods need. */
  namespace?: { name: string; podSecurity: PodSecurityLevel };
  /** The add-on's Helm chart. `npm run catalog` takes new releases from its repository. */
  chart?: Chart;
  install(cluster: Cluster, context: InstallContext): AddonInstallation;
  /**
   * Lists what a release downloads besides the chart, so that `npm run catalog` can check that it is public.
   * `appVersion` is from the chart repository's index, and `charts` are other charts in that repository.
   */
  listDownloads?(release: AddonRelease, appVersion?: string): { images?: string[]; urls?: string[]; charts?: string[] };
  /** The objects that the add-on's jobs and pods create in its namespace without an owner, as `Kind/name` or `Kind/*`. */
  createdObjects?: readonly string[];
  /** For an ingress controller, the name of its Service. */
  service?: string;
  storage?: AddonStorage;
  /** Plans the steps that must run before the release is removed. */
  prepareRemoval?(cluster: Cluster, context: AddonContext): Step[];
  /** Only the chart's delete hook can remove what the add-on creates, including all its custom resources. */
  needsDeleteHook?: boolean;
}

/** The kernel modules that a pitfall provides only if an add-on uses them. */
export type KernelModule = 'vxlan' | 'br_netfilter';

/** A command's packages, by package manager. `rpm` serves all but zypper. */
interface HostProgram extends Readonly<Record<'apt' | 'rpm' | 'zypper' | 'pacman' | 'apk', string>> {
  /** A shell test that succeeds if something other than the cluster uses the command, which `destroy` then keeps. */
  usedByOthers?: string;
}

/** Changes to each host, which a script makes and `destroy` reverts. The values are put into the script unquoted. */
export interface HostPreparation {
  /** The commands that the hosts need. */
  programs?: Readonly<Record<string, HostProgram>>;
  /** Shell code that runs right after their install, and again with `script`, for systems that have them only after a reboot. */
  afterInstall?: string;
  /** Kernel modules to load, now and at every boot. */
  modules?: readonly string[];
  /** SELinux rules, in CIL. A policy that lacks one of a rule's types ignores that rule. */
  selinuxRules?: readonly string[];
  /** Folders to create, and to label so that ordinary containers can write to them. */
  containerFolders?: readonly string[];
  /** More shell code, which can use the functions of `prepare-addon.sh`. */
  script?: string;
  /** Services to start, now and at every boot. */
  services?: readonly string[];
  /** A shell test that succeeds if something other than the cluster uses those services, which `destroy` then keeps. */
  usedByOthers?: string;
  /** One line of shell code, which `destroy` runs before it reverts any of the above. */
  cleanUp?: string;
  /** Names all of the above, in words that can follow "needs". */
  summary: string;
  /** The folders in which volumes keep their data, which `destroy` never deletes. */
  dataFolders?: readonly string[];
}

/** What an add-on needs from the hosts, whoever installs it. The pitfalls check and provide these. */
export interface AddonHostRequirements {
  /** The ports that must be open between the nodes, such as `8472/udp`. */
  openPorts?: readonly string[];
  /** Lists the TCP ports that its pods bind on a node's own network. A bundled add-on has no version. */
  listListeningPorts?(version: string | undefined): readonly number[];
  kernelModules?: readonly KernelModule[];
  /** Returns the oldest kernel that a release supports, unless this host's kernel has the necessary backports. */
  getMinKernel?(version: string, kernel: string, os: Facts['os']): string | undefined;
  /** Lists the reference CNI plugins that the add-on calls but does not install. */
  listCniPlugins?(cluster: Cluster, context: AddonContext): string[];
  /** Patterns for the network interfaces that NetworkManager must leave alone. */
  interfaces?: readonly string[];
  /** The nodes forward traffic from outside to pods. */
  forwardsToPods?: boolean;
  /** The only architectures that it runs on. */
  architectures?: readonly string[];
  /** The first port to try for a server on the workstation. The lock keeps the one that was free. */
  workstationPort?: number;
  /** A bundled add-on gets no preparation. `values` are the user's. */
  prepare?(values: unknown): HostPreparation;
}

/** What a CNI leaves on a node, for `destroy` to remove. The lists come from its manifests and uninstall scripts. */
export interface CniLeftovers {
  devices: readonly string[];
  /** The prefixes of the names of its iptables chains. */
  chains: readonly string[];
  /** The prefixes of the comments on its rules in the built-in chains. */
  comments: readonly string[];
  files: readonly string[];
  /** The `name` in its CNI config, under which the plugins keep addresses and results. */
  networks: readonly string[];
}

/** Why an add-on cannot work as the spec has it, or with `isRisk`, why it may not. */
export interface AddonProblem {
  message: string;
  fix: string;
  isRisk?: boolean;
  /** The key that causes it, below the add-on's own. */
  at?: KeyPath;
}

/** An address, or a range of them, that an add-on takes from the nodes' network. */
export interface ClaimedRange {
  range: string;
  /** Its key, from the top of the spec. */
  at: KeyPath;
  /** The nodes in whose network it has to be. For `all`, being outside is only a risk, since a router may lead to it. */
  announcedBy: 'control-planes' | 'all';
}

/** Everything that kubeusher knows about one add-on. It is defined in the file `<name>.ts`, and listed in `addons.ts`. */
export interface Addon extends AddonName {
  label: string;
  role?: AddonRole;
  /** The key of the spec that brings the add-on, if that is not its own under `addons`. */
  impliedBy?: { key: KeyPath; isSet(spec: Spec): boolean };
  /** The add-ons that are installed before it, wherever they can run, unless it is bundled. */
  dependencies?: readonly string[];
  findProblems?(cluster: Cluster, addon: ClusterAddon): AddonProblem[];
  listClaimedRanges?(cluster: Cluster, settings: AddonSettings): ClaimedRange[];
  /** The data of its own that is deleted with the cluster. */
  dataLost?: string;
  /** The ISO date on which its maintenance ended. */
  endOfLife?: string;
  /** Newest first. `npm run catalog` rewrites the table named `RELEASES` in the add-on's file. */
  releases?: readonly AddonRelease[];
  /** Absent for an add-on that only a distribution installs. A spec cannot name such an add-on. */
  installer?: AddonInstaller;
  /** A part of the name of its main workload, whoever installs it. */
  workload?: string;
  /** The namespaces where its operator runs privileged pods, whoever installs it. */
  operatorNamespaces?: readonly string[];
  hosts?: AddonHostRequirements;
  leftovers?: CniLeftovers;
}

import type { AddonRelease } from '../catalog/types.ts';
import type { Change } from '../manifests/draft/change.ts';
import type { Artifact } from '../model/artifact.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Facts } from '../model/facts.ts';
import type { AddonName, PodSecurityLevel } from '../model/spec.ts';
import type { Phase } from '../model/step.ts';

/** How steps reach the cluster. Both commands name their cluster, so the user's current context plays no part. */
export interface ClusterAccess {
  /** The node on which the commands run, or `null` for the workstation. */
  node: string | null;
  kubectl: readonly string[];
  helm: readonly string[];
}

/** What a distribution tells the add-ons about itself. */
export interface AddonContext {
  access: ClusterAccess;
  /**
   * How outside traffic reaches the ingress controller: through an external load balancer, through k3s's ServiceLB
   * (whose pods use host ports and forward packets), or on ports 80 and 443 of every node or of the named one.
   */
  exposure: { by: 'load-balancer' | 'service-lb' } | { by: 'host-ports'; hostname?: string };
  /** An address or DNS name at which the ingress controller is reachable, if the plan knows one. */
  ingressHost?: string;
}

export interface InstallContext extends AddonContext {
  /** The release that the lock has chosen. It is empty for an add-on without releases. */
  version: string;
  phase: Phase;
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
  /** The arguments for `kubectl get` that find the add-on's workloads, and its pods' selector for `kubectl logs`. */
  watch?: { query: readonly string[]; namespace: string; selector: string };
}

export interface Chart {
  /** Also the name of the Helm release. */
  name: string;
  repository: string;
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
  /** The objects that the add-on's jobs and pods create in its namespace without an owner, as `Kind/name`. */
  createdObjects?: readonly string[];
}

/** The kernel modules that a pitfall provides only if an add-on uses them. */
export type KernelModule = 'vxlan' | 'br_netfilter';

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

/** Everything that kubeusher knows about one add-on. It is defined in the file `<name>.ts`, and listed in `addons.ts`. */
export interface Addon extends AddonName {
  label: string;
  /** Tells the user, in the wizard's menu, when to pick this add-on. */
  summary: string;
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

export const OS_FAMILIES = ['debian', 'redhat', 'suse', 'arch', 'alpine', 'flatcar', 'macos', 'other'] as const;
export type OsFamily = (typeof OS_FAMILIES)[number];

export const TOOLS = ['kubectl', 'helm', 'kind', 'k3s', 'rke2', 'rke', 'kubeadm', 'terraform', 'curl'] as const;
export type Tool = (typeof TOOLS)[number];

/** Docker or Podman. Its kernel, memory and CPUs are those that containers get: on a Mac, the VM's. */
export interface Engine {
  name: 'docker' | 'podman';
  /** `ready` means that the engine responded. In any other state, every field below is `null`. */
  state: 'ready' | 'stopped' | 'permission-denied';
  version: string | null;
  rootless: boolean | null;
  /** The engine runs in a virtual machine or on another host (Docker Desktop, Colima, `podman machine`). */
  separateKernel: boolean | null;
  selinux: boolean | null;
  apparmor: boolean | null;
  cgroupVersion: 1 | 2 | null;
  kernel: string | null;
  cpus: number | null;
  memoryMiB: number | null;
}

export interface ListeningPort {
  port: number;
  protocol: 'tcp' | 'udp';
  address: string;
}

export interface Ipv6Facts {
  enabled: boolean;
  /** The global and unique local addresses, except temporary ones. A `static` one does not expire. */
  addresses: { address: string; prefix: number; device: string; static: boolean }[];
  /** The devices whose default route the kernel has from a router's advertisements. */
  advertisedOn: string[];
}

export interface Route {
  /** IPv4; the default route is `0.0.0.0/0`. */
  cidr: string;
  device: string;
}

export interface InstalledCluster {
  distro: 'kind' | 'k3s' | 'rke2' | 'rke' | 'kubeadm';
  /** Only kind's clusters have a name that the host knows. */
  name: string | null;
}

/**
 * What is known about one host. `null` always means "could not be read", and `unknown` then says why;
 * a thing that is known to be absent is `false`, `'none'` or an empty list.
 */
export interface Facts {
  formatVersion: 1;
  /** Set when these facts are assumed and were not read from the node: the `--os` name, or `file` for `--facts`. */
  assumedFrom?: string;
  hostname: string | null;
  /** The values that identify a machine. Each is hashed, because facts files are shared. */
  identity: {
    /** `/etc/machine-id`. */
    machineId: string | null;
    /** The firmware's UUID, which only root can read. */
    productUuid: string | null;
    /** The MAC address of the default route's interface. */
    mac: string | null;
  };
  os: {
    id: string | null;
    versionId: string | null;
    name: string | null;
    family: OsFamily | null;
    /** `VARIANT_ID`, such as `coreos`. */
    variant: string | null;
    /** `/usr` is read-only. */
    immutable: boolean | null;
    packageManager:
      | 'apt'
      | 'dnf'
      | 'yum'
      | 'zypper'
      | 'pacman'
      | 'apk'
      | 'rpm-ostree'
      | 'transactional-update'
      | 'none'
      | null;
    raspberryPi: boolean | null;
    wsl: boolean | null;
    /** The container manager that the host itself runs in (`docker`, `lxc`), or `none`. */
    container: string | null;
  };
  /** As Go names it: `amd64`, `arm64`, `arm`. */
  arch: string | null;
  kernel: string | null;
  init: 'systemd' | 'openrc' | 'launchd' | 'other' | null;
  user: { name: string | null; root: boolean | null };
  selinux: {
    /** The kernel's current mode. */
    mode: 'enforcing' | 'permissive' | 'disabled' | null;
    /** What `/etc/selinux/config` asks for. */
    configured: 'enforcing' | 'permissive' | 'disabled' | null;
    /** Which of `container-selinux`, `k3s-selinux`, `rke2-selinux` and `rancher-selinux` are installed. */
    policyPackages: string[] | null;
  };
  apparmor: { enabled: boolean | null; parser: boolean | null };
  seccomp: boolean | null;
  cgroups: { version: 1 | 2 | null; controllers: string[] | null };
  swapMiB: number | null;
  cpus: number | null;
  memoryMiB: number | null;
  /** The free space on the file system that contains `/var/lib`. */
  diskFreeMiB: number | null;
  firewall: 'firewalld' | 'ufw' | 'nftables' | 'none' | null;
  iptables: { flavour: 'nft' | 'legacy' | 'none' | null; version: string | null };
  /** Whether each kernel module that clusters need is loaded or built in. */
  modules: Record<string, boolean | null>;
  /** The modules that pod networks need and that are not loaded, built in or installed for the running kernel. */
  missingModules: string[] | null;
  /** The build options that clusters use and the running kernel lacks, without the `CONFIG_` prefix. */
  missingKernelOptions: string[] | null;
  /** The settings that clusters depend on, by their dotted names. */
  sysctls: Record<string, string | null>;
  /** Lists `NetworkManager` and `fapolicyd` if they are active, and `nm-cloud-setup` if it is enabled. */
  services: string[] | null;
  network: {
    /** The source IPv4 address of the default route. */
    address: string | null;
    /** All IPv4 addresses of the host, except loopback addresses. */
    addresses: string[] | null;
    listening: ListeningPort[] | null;
    routes: Route[] | null;
    ipv6: Ipv6Facts | null;
  };
  /** The name servers in `/etc/resolv.conf`, and those that systemd-resolved forwards to. */
  dns: { servers: string[] | null; upstream: string[] | null };
  /** The proxy variables, without user names or passwords. An unset variable is `''`. */
  proxy: { http: string; https: string; noProxy: string } | null;
  /** In the order that kind tries them. */
  engines: Engine[] | null;
  tools: Record<Tool, { installed: boolean | null; version: string | null }>;
  /** The system commands that a kubelet or kubeadm calls and that are not on the PATH. */
  missingPrograms: string[] | null;
  /** The binaries in `/opt/cni/bin`. */
  cniPlugins: string[] | null;
  clusters: InstalledCluster[] | null;
  /**
   * `found` lists paths left by an earlier cluster, and `closed` lists cluster directories that this user cannot read.
   */
  leftovers: { found: string[] | null; closed: string[] | null };
  /** The kubeconfig's current context; `''` when there is none. */
  kubeContext: string | null;
  /** The version of the containerd on the PATH, or `none`. Assumed facts, and facts stored by 0.1.0, lack this key. */
  containerd?: string | null;
  /** Why a fact is `null`, keyed by the dotted path of the fact or of the group that contains it. */
  unknown: Record<string, string>;
}

export const DEFAULT_ROUTE = '0.0.0.0/0';

/** This reason for an unknown `cgroups.version` is reported as a finding of its own. */
export const NO_CGROUPS = 'No cgroups are mounted at /sys/fs/cgroup.';

/** Permissive mode counts, because it is one command away from enforcing. An unknown mode counts too. */
export function mayHaveSelinux(facts: Facts | null): boolean {
  return facts?.selinux.mode !== 'disabled';
}

/** Returns the first container engine that responds, or else the first that is installed. */
export function findEngine(facts: Facts | null): Engine | undefined {
  return facts?.engines?.find((engine) => engine.state === 'ready') ?? facts?.engines?.[0];
}

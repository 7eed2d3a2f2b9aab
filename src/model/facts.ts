export const OS_FAMILIES = ['debian', 'redhat', 'suse', 'arch', 'alpine', 'flatcar', 'macos', 'other'] as const;
export type OsFamily = (typeof OS_FAMILIES)[number];

export const TOOLS = ['kubectl', 'helm', 'kind', 'k3s', 'rke2', 'rke', 'kubeadm', 'terraform', 'curl'] as const;
export type Tool = (typeof TOOLS)[number];

/** Docker or Podman. Its kernel, memory and CPUs are those that containers get: on a Mac, the VM's. */
export interface Engine {
  name: 'docker' | 'podman';
  /** `ready`: it answered. Otherwise every field below is `null`. */
  state: 'ready' | 'stopped' | 'permission-denied';
  version: string | null;
  rootless: boolean | null;
  /** It runs in a virtual machine or on another host (Docker Desktop, Colima, `podman machine`). */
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
  /** Set when these facts stand in for a node's own: the `--os` name, or `file` for `--facts`. */
  assumedFrom?: string;
  hostname: string | null;
  /** What tells one machine from another. Each is a hash, since facts files are shared. */
  identity: {
    /** `/etc/machine-id`. */
    machineId: string | null;
    /** The firmware's; only root can read it. */
    productUuid: string | null;
    /** Of the device that the default route leaves by. */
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
    /** The manager's name (`docker`, `lxc`), or `none`. */
    container: string | null;
  };
  /** As Go names it: `amd64`, `arm64`, `arm`. */
  arch: string | null;
  kernel: string | null;
  init: 'systemd' | 'openrc' | 'launchd' | 'other' | null;
  user: { name: string | null; root: boolean | null };
  selinux: {
    /** What the kernel does now. */
    mode: 'enforcing' | 'permissive' | 'disabled' | null;
    /** What `/etc/selinux/config` asks for. */
    configured: 'enforcing' | 'permissive' | 'disabled' | null;
    /** Those installed of `container-selinux`, `k3s-selinux`, `rke2-selinux` and `rancher-selinux`. */
    policyPackages: string[] | null;
  };
  apparmor: { enabled: boolean | null; parser: boolean | null };
  seccomp: boolean | null;
  cgroups: { version: 1 | 2 | null; controllers: string[] | null };
  swapMiB: number | null;
  cpus: number | null;
  memoryMiB: number | null;
  /** Free space where `/var/lib` lies. */
  diskFreeMiB: number | null;
  firewall: 'firewalld' | 'ufw' | 'nftables' | 'none' | null;
  iptables: { flavour: 'nft' | 'legacy' | 'none' | null; version: string | null };
  /** For the modules that clusters need: loaded or built in. */
  modules: Record<string, boolean | null>;
  /** Of the modules that pod networks need: neither loaded, built in nor installed for the running kernel. */
  missingModules: string[] | null;
  /** Of the build options that clusters use, without `CONFIG_`: those that the running kernel lacks. */
  missingKernelOptions: string[] | null;
  /** The settings that clusters depend on, by their dotted names. */
  sysctls: Record<string, string | null>;
  /** Those active of `NetworkManager` and `fapolicyd`, and `nm-cloud-setup` if it is enabled. */
  services: string[] | null;
  network: {
    /** The IPv4 address that the default route leaves from. */
    address: string | null;
    /** All its IPv4 addresses but the loopback's. */
    addresses: string[] | null;
    listening: ListeningPort[] | null;
    routes: Route[] | null;
  };
  /** The name servers in `/etc/resolv.conf`, and those that systemd-resolved forwards to. */
  dns: { servers: string[] | null; upstream: string[] | null };
  /** Without user names or passwords; `''` when unset. */
  proxy: { http: string; https: string; noProxy: string } | null;
  /** In the order that kind tries them. */
  engines: Engine[] | null;
  tools: Record<Tool, { installed: boolean | null; version: string | null }>;
  /** Of the system's programs that a kubelet or kubeadm calls: those not on the PATH. */
  missingPrograms: string[] | null;
  /** The programs in `/opt/cni/bin`. */
  cniPlugins: string[] | null;
  clusters: InstalledCluster[] | null;
  /** Paths that an earlier cluster left, and folders of one that this user cannot look into. */
  leftovers: { found: string[] | null; closed: string[] | null };
  /** The kubeconfig's current context; `''` when there is none. */
  kubeContext: string | null;
  /** The version of the one on the PATH, or `none`. Assumed facts, and those that release 0.1.0 stored, lack the key. */
  containerd?: string | null;
  /** Why a fact is `null`, by its dotted path or that of a group that holds it. */
  unknown: Record<string, string>;
}

export const DEFAULT_ROUTE = '0.0.0.0/0';

/** The reason for an unknown `cgroups.version` that is itself a finding. */
export const NO_CGROUPS = 'No cgroups are mounted at /sys/fs/cgroup.';

/** Permissive counts, since it is one command away from enforcing; so does not knowing. */
export function mayHaveSelinux(facts: Facts | null): boolean {
  return facts?.selinux.mode !== 'disabled';
}

/** The engine that works, or else the one that is installed. */
export function engineOf(facts: Facts | null): Engine | undefined {
  return facts?.engines?.find((engine) => engine.state === 'ready') ?? facts?.engines?.[0];
}

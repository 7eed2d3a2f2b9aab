/** A group of kernel build options that `k3s check-config` and kubeadm's validator ask for. */
export interface KernelFeature {
  /** What does not work without these options. Absent if a node cannot start at all without them. */
  neededFor?: string;
  /** The names without `CONFIG_`. Of alternatives joined by `|`, one is enough. */
  options: readonly string[];
  /** The options matter only under this cgroup version. */
  cgroups?: 1 | 2;
}

export const KERNEL_FEATURES: readonly KernelFeature[] = [
  {
    options: [
      ...['NAMESPACES', 'NET_NS', 'PID_NS', 'IPC_NS', 'UTS_NS', 'POSIX_MQUEUE', 'PROC_FS', 'KEYS', 'SECCOMP'],
      ...['CGROUPS', 'CGROUP_PIDS', 'CGROUP_SCHED', 'FAIR_GROUP_SCHED', 'CPUSETS', 'MEMCG', 'INET', 'VETH'],
    ],
  },
  { cgroups: 1, options: ['CGROUP_CPUACCT', 'CGROUP_DEVICE', 'CGROUP_FREEZER'] },
  { cgroups: 2, options: ['CGROUP_BPF'] },
  {
    neededFor: 'Services and network policies',
    // With nftables behind iptables, the old tables are not needed, and new kernels leave them out.
    options: [
      ...['NF_NAT', 'IP_NF_FILTER|NFT_COMPAT', 'IP_NF_NAT|NFT_COMPAT', 'IP_NF_TARGET_REJECT|NFT_REJECT', 'IP_SET'],
      ...['MASQUERADE', 'REDIRECT'].map((target) => `NETFILTER_XT_TARGET_${target}|IP_NF_TARGET_${target}`),
      ...['ADDRTYPE', 'COMMENT', 'CONNTRACK', 'MULTIPORT', 'STATISTIC'].map((match) => `NETFILTER_XT_MATCH_${match}`),
    ],
  },
  { neededFor: 'the pod network', options: ['BRIDGE', 'BRIDGE_NETFILTER', 'VXLAN'] },
  { neededFor: "containerd's image store", options: ['OVERLAY_FS|OVERLAYFS_FS'] },
  { neededFor: 'ext4 volumes', options: ['EXT4_FS', 'EXT4_FS_POSIX_ACL', 'EXT4_FS_SECURITY'] },
  { neededFor: 'CPU limits', options: ['CFS_BANDWIDTH'] },
  { neededFor: 'seccomp profiles', options: ['SECCOMP_FILTER'] },
];

/** These options are needed only if the user's config chooses IPVS. */
export const IPVS_OPTIONS = [
  'IP_VS',
  'IP_VS_NFCT',
  'IP_VS_PROTO_TCP',
  'IP_VS_PROTO_UDP',
  'IP_VS_RR',
  'NETFILTER_XT_MATCH_IPVS',
];

export const USER_NAMESPACES_OPTION = 'USER_NS';

export const KERNEL_OPTIONS: readonly string[] = [
  ...KERNEL_FEATURES.flatMap(({ options }) => options),
  ...IPVS_OPTIONS,
  USER_NAMESPACES_OPTION,
];

/** Returns the name under which the facts list an option: the first of its alternatives. */
export function getOptionName(option: string): string {
  return option.replace(/\|.*/, '');
}

export const MODULES = ['br_netfilter', 'ip_tables', 'nf_conntrack', 'overlay', 'vxlan'] as const;

/** The modules that pod networking needs. Some operating systems ship them in a separate package. */
export const NETWORK_MODULES = [
  'br_netfilter',
  'nf_conntrack',
  'overlay',
  'veth',
  'vxlan',
  'xt_comment',
  'xt_conntrack',
];

export const SYSCTLS = [
  'fs.inotify.max_user_instances',
  'fs.inotify.max_user_watches',
  'kernel.keys.root_maxkeys',
  'kernel.panic',
  'kernel.panic_on_oops',
  'net.bridge.bridge-nf-call-iptables',
  'net.ipv4.ip_forward',
  'net.ipv4.ip_unprivileged_port_start',
  'user.max_user_namespaces',
  'vm.overcommit_memory',
  'vm.panic_on_oom',
] as const;

import type { ProviderId } from '../distros/distro.ts';
import type { Facts } from '../model/facts.ts';

/** A column of the table: a group of checks. */
export interface Column {
  name: string;
  /** Matches the ids of the findings that belong in this column. */
  ids?: RegExp;
  /** Matches the paths of the facts that this column's checks use. */
  facts?: RegExp;
  /** Whether the facts that this column's checks need were read. */
  isRead?(facts: Facts): boolean;
}

const LOGIN_COLUMN: Column = {
  name: 'login',
  ids: /^(unreachable-host|root-needed|node-address-missing)$|host-key|sudo|login/,
};
export const TOOLS_COLUMN: Column = { name: 'tools', ids: /^(tool|engine|docker|kind)-/, facts: /^(tools|engines)/ };
const SYSTEM_COLUMN: Column = { name: 'system', isRead: ({ os, init }) => os.id !== null && init !== null };
const KERNEL_COLUMN: Column = {
  name: 'kernel',
  ids: /^(kernel|br-netfilter|ip-forward|inotify|key-quota|user-namespaces|swap)-|cgroup/,
  facts: /^(kernel|cgroups|modules|sysctls|swapMiB|missing(Modules|KernelOptions))/,
  isRead: ({ cgroups, missingKernelOptions }) => cgroups.controllers !== null && missingKernelOptions !== null,
};
const SIZE_COLUMN: Column = {
  name: 'size',
  ids: /^(low|few)-/,
  facts: /^(cpus|memoryMiB|diskFreeMiB)/,
  isRead: ({ cpus, memoryMiB, diskFreeMiB }) => ![cpus, memoryMiB, diskFreeMiB].includes(null),
};
const SECURITY_COLUMN: Column = {
  name: 'security',
  ids: /selinux|apparmor|^cis-/,
  facts: /^(selinux|apparmor|seccomp)/,
  isRead: ({ selinux, apparmor }) => selinux.mode !== null && apparmor.enabled !== null,
};
const NETWORK_COLUMN: Column = {
  name: 'network',
  ids: /^(network|nm|address|default-route|resolver|iptables|proxy|cni)-|-unresolved$/,
  facts: /^(network\.(address|routes)|dns|services|iptables|proxy|cniPlugins)/,
  isRead: ({ network }) => network.routes !== null,
};
export const PORTS_COLUMN: Column = {
  name: 'ports',
  ids: /^(port|firewall|ingress-port)-/,
  facts: /^(firewall|network\.listening)/,
  isRead: ({ network }) => network.listening !== null,
};
export const CLOCK_COLUMN: Column = { name: 'clock', ids: /^clock-/ };
export const UNIQUE_COLUMN: Column = {
  name: 'unique',
  ids: /^duplicate-/,
  facts: /^(hostname|identity)/,
  isRead: ({ hostname, identity }) => hostname !== null && identity.machineId !== null,
};
export const MANIFESTS_COLUMN: Column = {
  name: 'manifests',
  ids: /manifest|^(chart|removed-api|podsecurity|non-string|template)-/,
};

/** Each provider's columns. The column without `ids` gets the findings and facts that match no other column. */
export const COLUMNS: Record<ProviderId, readonly Column[]> = {
  machines: [
    LOGIN_COLUMN,
    SYSTEM_COLUMN,
    KERNEL_COLUMN,
    SIZE_COLUMN,
    SECURITY_COLUMN,
    NETWORK_COLUMN,
    PORTS_COLUMN,
    CLOCK_COLUMN,
    UNIQUE_COLUMN,
  ],
  // The engine already runs containers, so the kernel's config is not needed.
  containers: [
    TOOLS_COLUMN,
    SYSTEM_COLUMN,
    { ...KERNEL_COLUMN, isRead: ({ cgroups }) => cgroups.version !== null },
    SIZE_COLUMN,
    SECURITY_COLUMN,
    NETWORK_COLUMN,
    PORTS_COLUMN,
    MANIFESTS_COLUMN,
  ],
  existing: [TOOLS_COLUMN, { name: 'cluster' }, MANIFESTS_COLUMN],
};

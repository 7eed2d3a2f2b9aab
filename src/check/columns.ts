import type { ProviderId } from '../distros/distro.ts';
import type { Facts } from '../model/facts.ts';

/** A column of the table: a group of checks. */
export interface Column {
  name: string;
  /** The ids of the findings that it shows. */
  ids?: RegExp;
  /** The paths of the facts that its checks use. */
  facts?: RegExp;
  /** Whether the facts that its checks need were read. */
  isRead?(facts: Facts): boolean;
}

const LOGIN: Column = {
  name: 'login',
  ids: /^(unreachable-host|root-needed|node-address-missing)$|host-key|sudo|login/,
};
export const TOOLS: Column = { name: 'tools', ids: /^(tool|engine|docker|kind)-/, facts: /^(tools|engines)/ };
const SYSTEM: Column = { name: 'system', isRead: ({ os, init }) => os.id !== null && init !== null };
const KERNEL: Column = {
  name: 'kernel',
  ids: /^(kernel|br-netfilter|ip-forward|inotify|key-quota|user-namespaces|swap)-|cgroup/,
  facts: /^(kernel|cgroups|modules|sysctls|swapMiB|missing(Modules|KernelOptions))/,
  isRead: ({ cgroups, missingKernelOptions }) => cgroups.controllers !== null && missingKernelOptions !== null,
};
const SIZE: Column = {
  name: 'size',
  ids: /^(low|few)-/,
  facts: /^(cpus|memoryMiB|diskFreeMiB)/,
  isRead: ({ cpus, memoryMiB, diskFreeMiB }) => ![cpus, memoryMiB, diskFreeMiB].includes(null),
};
const SECURITY: Column = {
  name: 'security',
  ids: /selinux|apparmor|^cis-/,
  facts: /^(selinux|apparmor|seccomp)/,
  isRead: ({ selinux, apparmor }) => selinux.mode !== null && apparmor.enabled !== null,
};
const NETWORK: Column = {
  name: 'network',
  ids: /^(network|nm|address|default-route|resolver|iptables|proxy|cni)-|-unresolved$/,
  facts: /^(network\.(address|routes)|dns|services|iptables|proxy|cniPlugins)/,
  isRead: ({ network }) => network.routes !== null,
};
export const PORTS: Column = {
  name: 'ports',
  ids: /^(port|firewall|ingress-port)-/,
  facts: /^(firewall|network\.listening)/,
  isRead: ({ network }) => network.listening !== null,
};
export const CLOCK: Column = { name: 'clock', ids: /^clock-/ };
export const UNIQUE: Column = {
  name: 'unique',
  ids: /^duplicate-/,
  facts: /^(hostname|identity)/,
  isRead: ({ hostname, identity }) => hostname !== null && identity.machineId !== null,
};
export const MANIFESTS: Column = { name: 'manifests', ids: /manifest|^(removed-api|podsecurity|non-string|template)-/ };

/** The one without `ids` takes the findings and the facts that no other does. */
export const COLUMNS: Record<ProviderId, readonly Column[]> = {
  machines: [LOGIN, SYSTEM, KERNEL, SIZE, SECURITY, NETWORK, PORTS, CLOCK, UNIQUE],
  // The engine already runs containers, so the kernel's config is not asked for.
  containers: [
    TOOLS,
    SYSTEM,
    { ...KERNEL, isRead: ({ cgroups }) => cgroups.version !== null },
    SIZE,
    SECURITY,
    NETWORK,
    PORTS,
    MANIFESTS,
  ],
  existing: [TOOLS, { name: 'cluster' }, MANIFESTS],
};

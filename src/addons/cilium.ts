import type { AddonRelease } from '../catalog/types.ts';
import { isAtLeast } from '../catalog/versions.ts';
import { type Cluster, countJoiningNodes } from '../model/cluster.ts';
import type { Addon, AddonContext, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';

const CHART = { name: 'cilium', repository: 'https://helm.cilium.io/' };
const NAMESPACE = 'kube-system';

const RELEASES: readonly AddonRelease[] = [
  { version: '1.20.4', from: 33, to: 36 },
  { version: '1.19.9', from: 32, to: 35 },
  { version: '1.18.15', from: 30, to: 33 },
  { version: '1.17.18', from: 29, to: 32 },
  { version: '1.16.19', from: 27, to: 30 },
  { version: '1.15.19', from: 26, to: 29 },
  { version: '1.14.19', from: 19, to: 27 },
  { version: '1.13.18', from: 16, to: 26 },
  { version: '1.12.19', from: 16, to: 24 },
];

/** Beside kube-proxy, Cilium ignores host ports unless the portmap plugin is chained behind it. */
function chainsPortmap({ ingress }: Cluster, { exposure }: AddonContext): boolean {
  return ingress !== null && exposure.by !== 'load-balancer';
}

/** The version of a bundled Cilium is unknown, so it gets only the ports that every version uses. */
function listListeningPorts(version: string | undefined): number[] {
  const portSince = (first: string, port: number): number[] => (version && isAtLeast(version, first) ? [port] : []);
  return [
    // The nodes' health checks, Hubble, the operator's and the agent's probes, and their gops servers.
    ...[4240, 4244, 9234, 9879, 9890, 9891],
    // Envoy's metrics, the operator's metrics, and Envoy's probes.
    ...portSince('1.14', 9964),
    ...portSince('1.15', 9963),
    ...portSince('1.16', 9878),
  ];
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { podCidr, ipv6 } = cluster.network;
  // The operator refuses a range with room for more than 2^16 nodes, which the chart's /120 for each would give.
  const ipv6Pool = ipv6 && { clusterPoolIPv6PodCIDRList: [ipv6.podCidr], clusterPoolIPv6MaskSize: 64 };
  const values = {
    // The chart's own range, 10.0.0.0/8, covers the usual service ranges and many real networks.
    ipam: { mode: 'cluster-pool', operator: { clusterPoolIPv4PodCIDRList: [podCidr], ...ipv6Pool } },
    ...(ipv6 && { ipv6: { enabled: true } }),
    // Two replicas of the operator cannot run on one node.
    operator: { replicas: Math.min(countJoiningNodes(cluster), 2) },
    ...(chainsPortmap(cluster, context) && { cni: { chainingMode: 'portmap' } }),
  };
  return {
    ...installChart(cluster, context, { ...CHART, namespace: NAMESPACE, values }),
    watch: { query: ['daemonset/cilium', '--namespace', NAMESPACE], namespace: NAMESPACE, selector: 'k8s-app=cilium' },
  };
}

export const cilium: Addon = {
  name: 'cilium',
  label: 'Cilium',
  slot: 'cni',
  summary: 'For eBPF policies and insight; needs a recent kernel',
  releases: RELEASES,
  installer: {
    phase: 'network',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    install,
    listDownloads: ({ version }) => ({ images: [`quay.io/cilium/cilium:v${version}`] }),
  },
  workload: 'cilium',
  hosts: {
    openPorts: ['4240/tcp', '8472/udp'],
    listListeningPorts,
    kernelModules: ['vxlan'],
    // Red Hat's 4.18 has what it needs.
    getMinKernel: (version, kernel) => (isAtLeast(version, '1.18') && !kernel.includes('.el8') ? '5.10' : undefined),
    listCniPlugins: (cluster, context) => (chainsPortmap(cluster, context) ? ['portmap'] : []),
    interfaces: ['cilium_*', 'lxc*'],
  },
  leftovers: {
    devices: ['cilium_host', 'cilium_net', 'cilium_vxlan', 'cilium_wg0'],
    chains: ['CILIUM_', 'OLD_CILIUM_'],
    comments: [],
    files: ['/etc/cni/net.d/05-cilium.conflist', '/etc/cni/net.d/05-cilium.conf'],
    networks: ['cilium', 'portmap'],
  },
};

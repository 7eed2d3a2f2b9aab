import { atLeast } from '../catalog/versions.ts';
import { type Cluster, countJoiningNodes } from '../model/cluster.ts';
import { type Addon, type AddonContext, chartArtifact, chartChanges } from './addon.ts';

/** Beside kube-proxy, Cilium ignores host ports unless the portmap plugin is chained behind it. */
export function chainsPortmap({ cni, ingress }: Cluster, { exposure }: AddonContext): boolean {
  return cni?.name === 'cilium' && ingress !== null && exposure.by !== 'load-balancer';
}

/** For a distribution's own Cilium, whose version is not known, only those that every version has. */
export function listCiliumPorts(version: string | undefined): number[] {
  const since = (first: string, port: number): number[] => (version && atLeast(version, first) ? [port] : []);
  return [
    // The nodes' health checks, Hubble, the operator's and the agent's probes, and their gops servers.
    ...[4240, 4244, 9234, 9879, 9890, 9891],
    // Envoy's metrics, the operator's metrics, and Envoy's probes.
    ...since('1.14', 9964),
    ...since('1.15', 9963),
    ...since('1.16', 9878),
  ];
}

export function cilium(cluster: Cluster, setting: AddonContext, version: string): Addon {
  const values = {
    // The chart's own range, 10.0.0.0/8, covers the usual service ranges and many real networks.
    ipam: { mode: 'cluster-pool', operator: { clusterPoolIPv4PodCIDRList: [cluster.network.podCidr] } },
    // Two operators do not share a node.
    operator: { replicas: Math.min(countJoiningNodes(cluster), 2) },
    ...(chainsPortmap(cluster, setting) && { cni: { chainingMode: 'portmap' } }),
  };
  const namespace = 'kube-system';
  const chart = { name: 'cilium', repository: 'https://helm.cilium.io/', version, namespace, values };
  return {
    namespace,
    artifacts: [chartArtifact(chart)],
    changes: chartChanges(cluster, setting.access, { ...chart, phase: 'network' }),
    watch: { query: ['daemonset/cilium', '--namespace', namespace], namespace, selector: 'k8s-app=cilium' },
  };
}

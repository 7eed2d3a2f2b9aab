import { type Cluster, countJoiningNodes } from '../model/cluster.ts';
import { type Addon, chartArtifact, chartChanges, type Setting } from './addon.ts';

/** Beside kube-proxy, Cilium ignores host ports unless the portmap plugin is chained behind it. */
export function chainsPortmap({ cni, ingress }: Cluster, { exposure }: Setting): boolean {
  return cni?.name === 'cilium' && ingress !== null && exposure.by !== 'load-balancer';
}

export function cilium(cluster: Cluster, setting: Setting, version: string): Addon {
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

import { hostname } from 'node:os';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatReleaseName, joinRanges, type Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { ClusterClaim } from './journal.ts';

/** Describes the cluster for the journal, with the settings that cannot change while it runs. */
export function buildClaim(cluster: Cluster, existing?: { id?: string; namespace: string }): ClusterClaim {
  const { name, release, cni, network } = cluster;
  const distro = DISTROS[cluster.distro];
  const podNetworkSettings = cni && { cni: cni.name, 'network.podCidr': joinRanges(network, 'podCidr') };
  const builtClusterSettings = distro.provider !== 'existing' && {
    cni: cni?.name ?? 'none',
    ...(distro.lifecycle.upgrade === undefined && { kubernetes: formatReleaseName(release) }),
    'network.podCidr': joinRanges(network, 'podCidr'),
    'network.serviceCidr': joinRanges(network, 'serviceCidr'),
  };
  return {
    hostname: hostname(),
    distro: distro.id,
    name,
    fixed: { ...podNetworkSettings, ...builtClusterSettings, ...distro.config.getImmutableSettings?.(cluster) },
    clusterId: existing?.id,
    namespace: existing?.namespace,
    podSecurity: cluster.podSecurity,
  };
}

/** Lists the settings that a node's record marks as immutable: those of the cluster, and those of the node. */
export function listImmutableNodeSettings(cluster: Cluster, node: Node): Record<string, string> {
  const distro = DISTROS[cluster.distro];
  return {
    ...buildClaim(cluster).fixed,
    ...(distro.config.getNodeName && { 'the Node name': distro.config.getNodeName(cluster, node) }),
    ...distro.config.getImmutableNodeSettings?.(cluster, node),
  };
}

/** `howToAccept` says how to make the folder forget the cluster that it has claimed. */
export function reportOtherCluster(subject: string, howToAccept: string): Finding[] {
  const message = `${subject} is not the cluster that this folder was applied to.`;
  return [{ id: 'other-cluster', severity: 'error', message, fix: `If that is intended, ${howToAccept}.` }];
}

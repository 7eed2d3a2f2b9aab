import { isIP } from 'node:net';
import { getProbedFacts } from '../distros/common/address.ts';
import { getsFirewallRules, listTrafficSources } from '../distros/common/traffic-sources.ts';
import type { Distro } from '../distros/distro.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import type { Finding } from '../model/finding.ts';
import { endpointUnresolved } from '../pitfalls/network/endpoint-unresolved.ts';
import { firewallBlocksApi } from '../pitfalls/network/firewall-blocks-api.ts';
import { hostnameUnresolved } from '../pitfalls/network/hostname-unresolved.ts';

/** A name that a node should resolve, and the finding to report if it cannot. */
export interface NameLookup {
  name: string;
  failure: Finding;
}

export function listNameLookups({ api: { endpoint }, nodes }: Cluster, distro: Distro, node: Node): NameLookup[] {
  const lookups: NameLookup[] = [];
  const isKubeadm = distro.id === 'kubeadm';
  // RKE, and k3s or RKE2 on a single node, use the endpoint only in the certificate.
  if (endpoint !== undefined && isIP(endpoint) === 0 && !distro.nodes.hasOwnSsh && (nodes.length > 1 || isKubeadm)) {
    const message = `The API endpoint ${endpoint} does not resolve on this node.`;
    const fix = 'Add it to DNS or to /etc/hosts on every node, or set api.endpoint to an IP address.';
    lookups.push({
      name: endpoint,
      failure: { id: endpointUnresolved.id, severity: 'error', message, fix, host: node.name },
    });
  }
  const peers = getsFirewallRules(node) ? nodes.filter((other) => other !== node) : [];
  for (const name of new Set(peers.flatMap(listTrafficSources).filter((source) => isIP(source) === 0))) {
    const message = `${name} does not resolve, so the firewall does not open the cluster's ports to that name.`;
    const fix = "Add it to DNS or to /etc/hosts on every node, or set that node's address to an IP address.";
    lookups.push({ name, failure: { id: firewallBlocksApi.id, severity: 'warning', message, fix, host: node.name } });
  }
  const hostname = getProbedFacts(node)?.hostname;
  if (isKubeadm && hostname && /^\w[\w.-]*$/.test(hostname)) {
    const message = "The host's own name does not resolve, so kubeadm warns and sudo may be slow.";
    const fix = "Add a line with the host's address and name to /etc/hosts.";
    lookups.push({
      name: hostname,
      failure: { id: hostnameUnresolved.id, severity: 'warning', message, fix, host: node.name },
    });
  }
  return lookups;
}

export function checkNameLookups(
  lookups: readonly NameLookup[],
  resolves: ReadonlyMap<string, boolean | null>,
): Finding[] {
  return lookups.flatMap(({ name, failure }): Finding[] => {
    const result = resolves.get(name);
    if (typeof result === 'boolean') return result ? [] : [failure];
    const cause = result === null ? 'the host has no getent' : 'no DNS server responded in time';
    return [{ ...failure, severity: 'warning', message: `Could not test whether ${name} resolves: ${cause}.` }];
  });
}

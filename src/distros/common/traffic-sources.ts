import { isIP } from 'node:net';
import { isRemote, type Node } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import { getProbedFacts } from './address.ts';

/** As the source in a firewall rule, the unspecified address would allow traffic from anywhere. */
const LOOPBACK_OR_UNSPECIFIED = /^(127\.|0\.0\.0\.0$|[0:]+1?$)/;

/** Trusts only an IP address on the default port: a name may be an ssh alias, and another port may be a gateway's. */
function listSshAddresses(node: Node): string[] {
  const { hostname = '', port } = isRemote(node) ? parseDestination(node.host ?? '') : {};
  return isIP(hostname) !== 0 && port === undefined ? [hostname] : [];
}

/** Lists the IP addresses and the DNS name from which a node's traffic may come, as far as they are known. */
export function listTrafficSources(node: Node): string[] {
  const configured = [node.config?.['node-ip'], node.config?.internal_address].flat().join().split(',');
  // A CNI may send from the default route's address, whatever address the spec has.
  const addresses = [...configured, getProbedFacts(node)?.network.address ?? ''].filter(
    (address) => isIP(address) !== 0,
  );
  const known = [node.address ?? [], addresses].flat();
  const ipv6 = node.ipv6Addresses?.filter((address) => !known.includes(address)) ?? [];
  return [...new Set(known.length > 0 ? known : listSshAddresses(node)), ...ipv6].filter(
    (source) => !LOOPBACK_OR_UNSPECIFIED.test(source),
  );
}

/** Whether kubeusher adds rules to the node's firewall. */
export function getsFirewallRules({ facts }: Node): boolean {
  return facts?.firewall === 'firewalld' || facts?.firewall === 'ufw';
}

import { isIP } from 'node:net';
import { isRemote, type Node } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import { ownFacts } from './address.ts';

/** As a firewall's source, the unspecified address means anywhere. */
const LOOPBACK_OR_UNSPECIFIED = /^(127\.|0\.0\.0\.0$|[0:]+1?$)/;

/** Only an IP address on ssh's usual port: a name may be an alias of ssh's config, and another port a gateway's. */
function sshAddressOf(node: Node): string[] {
  const { hostname = '', port } = isRemote(node) ? parseDestination(node.host ?? '') : {};
  return isIP(hostname) !== 0 && port === undefined ? [hostname] : [];
}

/** The IP addresses and the DNS name from which a node's traffic may come. Empty if none is known. */
export function sourcesOf(node: Node): string[] {
  const configured = [node.config?.['node-ip'], node.config?.internal_address].flat().join().split(',');
  // A CNI may send from the default route's address, whichever the spec gives.
  const addresses = [...configured, ownFacts(node)?.network.address ?? ''].filter((address) => isIP(address) !== 0);
  const known = [node.address ?? [], addresses].flat();
  return [...new Set(known.length > 0 ? known : sshAddressOf(node))].filter(
    (source) => !LOOPBACK_OR_UNSPECIFIED.test(source),
  );
}

/** Whether kubeusher adds rules to the node's firewall. */
export function getsFirewallRules({ facts }: Node): boolean {
  return facts?.firewall === 'firewalld' || facts?.firewall === 'ufw';
}

import { isIPv4 } from 'node:net';
import type { Cluster, Node } from '../../model/cluster.ts';
import { DEFAULT_ROUTE, type Route } from '../../model/facts.ts';
import { overlap, parseCidr } from '../../util/cidr.ts';
import { ownFacts } from '../common/address.ts';
import { configured } from '../rancher/config.ts';
import { type Lookup, lookUpOnNode } from '../rancher/lookups.ts';

/** With one of these, the user's `config` has chosen where the pod network goes. */
const OWN_CHOICES = ['flannel-iface', 'flannel-external-ip', 'vpn-auth', 'vpn-auth-file'];

/** The devices of the narrowest routes that cover the address. */
function findDevices(routes: readonly Route[], address: string): string[] {
  const prefixOf = ({ cidr }: Route): number => parseCidr(cidr)?.prefix ?? 0;
  // A VPN takes over the default route with two ranges of /1.
  const covering = routes.filter((route) => prefixOf(route) > 1 && overlap(route.cidr, address));
  const longest = Math.max(...covering.map(prefixOf));
  return [...new Set(covering.filter((route) => prefixOf(route) === longest).map(({ device }) => device))];
}

/**
 * The value of `flannel-iface`. Whatever `node-ip` says, k3s's flannel takes the interface of the default route, and
 * it can only be given another by name. `undefined` where that interface is the right one.
 */
export function chooseFlannelInterface(cluster: Cluster, node: Node): string | Lookup | undefined {
  const { address = '' } = node;
  const isChosen = OWN_CHOICES.some((key) => configured(cluster, node, key));
  const network = ownFacts(node)?.network;
  if (!cluster.cni?.bundled || isChosen || !isIPv4(address) || address === network?.address) return undefined;
  const routes = network?.routes ?? [];
  const [device, ...others] = findDevices(routes, address);
  if (device === undefined || others.length > 0) {
    const print = `ip -o -4 address show to ${address} | awk '{ print $2; exit }'`;
    return lookUpOnNode(node, `interface of ${address}`, { argv: ['sh', '-c', print] });
  }
  const defaults = routes.filter(({ cidr }) => cidr === DEFAULT_ROUTE);
  return defaults.length === 1 && defaults[0]?.device === device ? undefined : device;
}

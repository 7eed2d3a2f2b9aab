import { isIPv4 } from 'node:net';
import type { Cluster, Node } from '../../model/cluster.ts';
import { findDevices, isOnlyDefaultDevice } from '../../model/ranges-in-use.ts';
import { getProbedFacts } from '../common/address.ts';
import { getRancherSetting } from '../rancher/config.ts';
import { lookUpOnNode, type NodeLookup } from '../rancher/lookups.ts';

/** With any of these keys, the user's `config` already chooses the interface of the pod network. */
const INTERFACE_SETTINGS = ['flannel-iface', 'flannel-external-ip', 'vpn-auth', 'vpn-auth-file'];

/**
 * Chooses the value of `flannel-iface`. k3s's flannel ignores `node-ip` and uses the default route's interface, and
 * another can only be given by name. Returns `undefined` if the default interface is the right one.
 */
export function chooseFlannelInterface(cluster: Cluster, node: Node): string | NodeLookup | undefined {
  const { address = '' } = node;
  const isChosen = INTERFACE_SETTINGS.some((key) => getRancherSetting(cluster, node, key));
  const network = getProbedFacts(node)?.network;
  if (!cluster.cni?.bundled || isChosen || !isIPv4(address) || address === network?.address) return undefined;
  const routes = network?.routes ?? [];
  const [device, ...others] = findDevices(routes, address);
  if (device === undefined || others.length > 0) {
    const printInterface = `ip -o -4 address show to ${address} | awk '{ print $2; exit }'`;
    return lookUpOnNode(node, `interface of ${address}`, { argv: ['sh', '-c', printInterface] });
  }
  return isOnlyDefaultDevice(routes, device) ? undefined : device;
}

import type { ClaimedRange } from '../../addons/addon.ts';
import { listClaimedRanges } from '../../addons/chosen.ts';
import { getProbedFacts } from '../../distros/common/address.ts';
import type { Distro } from '../../distros/distro.ts';
import { type Cluster, listControlPlanes, listRanges } from '../../model/cluster.ts';
import { parseDestination } from '../../model/destination.ts';
import { listOwnNetworks, type RangeInUse } from '../../model/ranges-in-use.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { contains, overlap, parseAddressRange } from '../../util/cidr.ts';
import { joinWords } from '../../util/text.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

/** RFC 5737 keeps these for examples, such as a preset's, so no router leads to them. */
export const EXAMPLE_RANGES = ['192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24'];

function listNodeAddresses({ nodes, installed }: Cluster): RangeInUse[] {
  return nodes.flatMap((node) => {
    const facts = getProbedFacts(node);
    // The nodes of a running cluster have the add-ons' addresses too, and stored facts may still show them.
    const others = node.isProbedNow && !installed ? (facts?.network.addresses ?? []) : [];
    const addresses = [
      node.address,
      parseDestination(node.host ?? '').hostname,
      facts?.network.address,
      ...others,
      ...(node.ipv6Addresses ?? []),
    ];
    return [
      ...addresses.map((address) => ({ cidr: address ?? '', description: `the address ${address} of ${node.name}` })),
      ...[...(facts?.dns.servers ?? []), ...(facts?.dns.upstream ?? [])].map((server) => ({
        cidr: server,
        description: `the name server ${server}`,
      })),
    ];
  });
}

function listTaken(cluster: Cluster, distro: Distro, earlier: readonly ClaimedRange[]): RangeInUse[] {
  const { api, network } = cluster;
  const claimed = earlier.map(({ range, at }) => ({ cidr: range, description: `${formatKeyPath(at)}, ${range}` }));
  // The guards compare with the nodes and ranges that an existing cluster reports.
  if (distro.provider === 'existing') return claimed;
  return [
    ...claimed,
    ...(api.endpoint === api.vip
      ? []
      : [{ cidr: api.endpoint ?? '', description: `the API's address ${api.endpoint}` }]),
    ...listRanges(network, 'podCidr').map((cidr) => ({ cidr, description: `the pod range ${cidr}` })),
    ...listRanges(network, 'serviceCidr').map((cidr) => ({ cidr, description: `the service range ${cidr}` })),
    ...listNodeAddresses(cluster),
  ];
}

function isNetworkEnd(network: string, range: string): boolean {
  const { first, last } = parseAddressRange(network) ?? {};
  return [String(first), String(last)].includes(range);
}

function predictOutsideNetwork(
  cluster: Cluster,
  { range, announcedBy }: ClaimedRange,
): Omit<Prediction, 'at'> | undefined {
  const isInside = (networks: readonly string[]): boolean =>
    networks.some((network) => contains(network, range) && !isNetworkEnd(network, range));
  const known = (announcedBy === 'all' ? cluster.nodes : listControlPlanes(cluster)).flatMap((node) => {
    const networks = listOwnNetworks(node);
    return networks === undefined ? [] : { node, networks };
  });
  const outside = known.find(({ networks }) => !isInside(networks));
  // The facts have only IPv4 networks.
  if (outside === undefined || range.includes(':')) return undefined;
  const message = `${range} is not among the addresses for hosts in the network of ${outside.node.name}${outside.networks.length > 0 ? `, ${joinWords(outside.networks, 'or')}` : ''}.`;
  if (announcedBy === 'control-planes')
    return {
      kind: 'impossible',
      message,
      fix: 'Choose a free address in a network that all control planes are in.',
      hasNoAlternative: true,
    };
  if (EXAMPLE_RANGES.some((example) => contains(example, range)))
    return {
      kind: 'impossible',
      message,
      fix: "Replace the example with addresses in the nodes' network.",
      hasNoAlternative: true,
    };
  return { kind: 'risk', message, fix: "Choose addresses in the nodes' network, unless a router leads to these." };
}

export const addressInUse: Pitfall = {
  id: 'address-in-use',
  title: "The API's shared address, or an address for load balancers, is in use or outside the nodes' network",
  sources: ['https://kube-vip.io/docs/modes/arp/', 'https://metallb.io/concepts/layer2/'],
  predict: (cluster, distro) =>
    listClaimedRanges(cluster).flatMap((claim, index, claims): Prediction[] => {
      const { range, at } = claim;
      const taken = listTaken(cluster, distro, claims.slice(0, index)).find(({ cidr }) => overlap(cidr, range));
      if (taken !== undefined) {
        const fix = "Choose free addresses of the nodes' network that DHCP does not hand out.";
        return [
          { kind: 'impossible', message: `${range} overlaps ${taken.description}.`, fix, at, hasNoAlternative: true },
        ];
      }
      const outside = distro.provider === 'machines' ? predictOutsideNetwork(cluster, claim) : undefined;
      return outside === undefined ? [] : [{ ...outside, at }];
    }),
};

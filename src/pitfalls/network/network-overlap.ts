import { listHostNodes } from '../../distros/distro.ts';
import { listRanges, RANGE_KEYS } from '../../model/cluster.ts';
import { describeNodeRanges, listRangesInUse } from '../../model/ranges-in-use.ts';
import { overlap } from '../../util/cidr.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const networkOverlap: Pitfall = {
  id: 'network-overlap',
  title: "The pod and service ranges overlap each other, or one of the hosts' networks",
  sources: ['https://github.com/flannel-io/flannel/issues/844'],
  predict(cluster, distro): Prediction[] {
    const { network, api, installed } = cluster;
    const fix =
      'Choose another range under network. Or remove the range from the spec and delete kubeusher.lock, so that kubeusher picks a free one.';
    const clash = [network, network.ipv6].find((ranges) => ranges && overlap(ranges.podCidr, ranges.serviceCidr));
    if (clash !== undefined) {
      const message = `The pod range ${clash.podCidr} overlaps the service range ${clash.serviceCidr}.`;
      return [
        {
          kind: 'impossible',
          hasNoAlternative: true,
          message,
          fix: 'Under network, set two separate ranges, or leave one out.',
          at: ['network', 'podCidr'],
        },
      ];
    }
    const ranges = RANGE_KEYS.flatMap((key) => listRanges(network, key).map((range) => ({ key, range })));
    // The firewalls trust the cluster's ranges on every port, so an overlap would also open etcd to a pool.
    for (const { cidr, description } of describeNodeRanges(cluster.nodeRanges)) {
      const own = ranges.find(({ range }) => overlap(range, cidr));
      if (own === undefined) continue;
      const message = `network.${own.key} ${own.range} overlaps ${description}.`;
      const narrow = `Narrow nodeCidr to the network that the nodes are in.${installed ? '' : ` Or: ${fix}`}`;
      return [{ kind: 'impossible', hasNoAlternative: true, message, fix: narrow, at: ['network', 'nodeCidr'] }];
    }
    if (installed || distro.provider === 'existing') return [];
    const isOwnMachine = distro.provider === 'machines';
    const rangesByNode = [
      { inUse: listRangesInUse([], api.endpoint === api.vip ? undefined : api.endpoint), node: undefined },
      ...listHostNodes(cluster, distro).map((node) => ({
        inUse: listRangesInUse([node]),
        node: isOwnMachine ? node : undefined,
      })),
    ];
    return ranges.flatMap(({ key, range }) =>
      rangesByNode.flatMap(({ inUse, node }): Prediction[] => {
        const used = inUse.find(({ cidr }) => overlap(cidr, range));
        if (used === undefined) return [];
        const message = `network.${key} ${range} overlaps ${used.description}, which pods could then not reach.`;
        return [{ kind: isOwnMachine ? 'fixable' : 'risk', message, fix, node }];
      }),
    );
  },
  logSignature: {
    patterns: [/failed to add vxlanRoute \([^)]{1,100}\): invalid argument/],
    cause: 'The pod range overlaps a network that the host already has.',
    why: "The kernel rejects flannel's route to another node when a host interface, such as docker0 or an old cni0, has an address in that range.",
    fix: 'Find that interface, and remove it or change its address. For a new cluster, choose another network.podCidr.\n$ ip route',
    follows: ['cni-bridge-stale'],
  },
};

import { type Cluster, listJoiningNodes } from '../../model/cluster.ts';
import { filterBlockingTaints } from '../../model/taint.ts';
import { joinWords } from '../../util/text.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const TOLERATED_BY_DNS =
  /^(CriticalAddonsOnly[=:]|node-role\.kubernetes\.io\/(control-plane|master)(=.*)?:NoSchedule$)/;

/** Lists the nodes' `taints` if they keep CoreDNS off every node that `apply` sets up, and otherwise nothing. */
export function listTaintsAgainstDns(cluster: Cluster): string[] {
  const taints = listJoiningNodes(cluster).map((node) =>
    filterBlockingTaints(node.taints).filter((taint) => !TOLERATED_BY_DNS.test(taint)),
  );
  return taints.some((ofNode) => ofNode.length === 0) ? [] : [...new Set(taints.flat())];
}

function predictNoRoomForDns(cluster: Cluster): Prediction[] {
  const taints = listTaintsAgainstDns(cluster);
  if (taints.length === 0) return [];
  return [
    {
      kind: 'fixable',
      message: `Every node that apply sets up is tainted, and the cluster's DNS does not tolerate ${joinWords(taints, 'or')}.`,
      fix: 'Leave one node without such a taint.',
      at: ['nodes'],
    },
  ];
}

export const nodeSettingsUnusable: Pitfall = {
  id: 'node-settings-unusable',
  title:
    "The nodes' taints leave no room for the cluster's DNS, or kubeusher does not manage the nodes or their firewall",
  predict(cluster, distro): Prediction[] {
    const refuse = (key: string, message: string, fix: string): Prediction[] => [
      { kind: 'impossible', message, fix, at: [key], hasNoAlternative: true },
    ];
    if (distro.provider !== 'machines' && cluster.firewall.allow.length > 0)
      return refuse(
        'firewall',
        `With distro: ${distro.id}, kubeusher manages no node's firewall.`,
        'Remove firewall from the spec.',
      );
    if (distro.provider !== 'machines' && cluster.nodeRanges.length > 0)
      return refuse(
        'network',
        `With distro: ${distro.id}, kubeusher manages no node's firewall.`,
        'Remove network.nodeCidr from the spec.',
      );
    if (distro.provider !== 'existing') return predictNoRoomForDns(cluster);
    if (cluster.files.length > 0)
      return refuse(
        'files',
        "kubeusher writes no files on an existing cluster's nodes.",
        'Remove files from the spec.',
      );
    return cluster.nodes.some(({ labels, taints }) => labels ?? taints)
      ? refuse(
          'nodes',
          "kubeusher does not label or taint an existing cluster's nodes.",
          'Remove labels and taints from the spec, and use kubectl.',
        )
      : [];
  },
};

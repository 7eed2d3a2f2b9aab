import { posix } from 'node:path';
import { hasLoadBalancer } from '../../distros/common/addon-context.ts';
import type { Distro } from '../../distros/distro.ts';
import { disablesServiceLb, getDataFolder } from '../../distros/rancher/config.ts';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { RANCHER_PATHS } from '../../distros/rancher/paths.ts';
import { listBlockingTaints } from '../../distros/rancher/taints.ts';
import { type Cluster, listJoiningNodes } from '../../model/cluster.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { joinWords } from '../../util/text.ts';
import { listTaintsAgainstDns } from '../cluster/node-settings-unusable.ts';
import type { Prediction } from '../pitfall.ts';

function predictUnlabelledData(cluster: Cluster, product: RancherProduct, label: string): Prediction[] {
  const usual = RANCHER_PATHS[product].service.dataFolder;
  return cluster.nodes
    .filter((node) => mayHaveSelinux(node.facts) && posix.resolve('/', getDataFolder(product, cluster, node)) !== usual)
    .map((node) => ({
      kind: 'risk',
      node,
      message: `${label}'s SELinux policy does not cover another data-dir${product === 'rke2' ? ', so its containers are denied access to their files' : ''}.`,
      fix: `Mount the disk at ${usual} instead.`,
    }));
}

/** Nodes with no host may have been joined manually, so this is only a risk. */
function predictUnschedulable(cluster: Cluster, product: RancherProduct, label: string): Prediction[] {
  const nodes = listJoiningNodes(cluster);
  const taints = nodes.map((node) => listBlockingTaints(product, cluster, node));
  // node-settings-unusable reports taints that even keep the DNS off every node.
  if (taints.some((ofNode) => ofNode.length === 0) || listTaintsAgainstDns(cluster).length > 0) return [];
  return [
    {
      kind: 'risk',
      message: `Every node that apply sets up is tainted, and some of ${label}'s own pods, such as metrics-server, do not tolerate ${joinWords([...new Set(taints.flat())], 'or')}. apply would time out waiting for them.`,
      fix: 'Add a worker with a host and without the taint, or remove the taint from the spec.',
    },
  ];
}

function predictUnexposedIngress(cluster: Cluster): Prediction[] {
  if (cluster.ingress === null || !disablesServiceLb(cluster) || hasLoadBalancer(cluster)) return [];
  return [
    {
      kind: cluster.manifests.length + cluster.charts.length > 0 ? 'note' : 'risk',
      message: 'config disables servicelb, so the ingress is not on ports 80 and 443 of the nodes.',
      resolution: 'Left servicelb disabled, as config asks, so the ingress is not on ports 80 and 443 of the nodes.',
      fix: 'The Service of the ingress gets an address only from another load balancer, such as metallb under addons.',
    },
  ];
}

/** Predicts the problems that keys in the user's `config` cause on k3s and RKE2. */
export function predictRancherConfig(cluster: Cluster, { id, label }: Distro): Prediction[] {
  if (id !== 'k3s' && id !== 'rke2') return [];
  return [
    ...predictUnlabelledData(cluster, id, label),
    ...predictUnschedulable(cluster, id, label),
    ...(id === 'k3s' ? predictUnexposedIngress(cluster) : []),
  ];
}

import script from '../../../templates/find-address-holder.sh?raw';
import { query } from '../../engine/commands.ts';
import { type ClusterContext, toNodeContext } from '../../engine/context.ts';
import { type Cluster, listControlPlanes, type Node } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';

const ID = 'address-in-use';

async function askNode(context: ClusterContext, { name }: Node, address: string): Promise<string> {
  return (
    await query(toNodeContext(context, name), { argv: ['sh', '-c', script, 'find-address-holder', address] })
  ).stdout.trim();
}

/** Checks that no other machine has `api.vip`. Two machines that answer for one address take each other's traffic. */
export async function checkVirtualAddress(context: ClusterContext, cluster: Cluster): Promise<Finding[]> {
  const { vip } = cluster.api;
  const controlPlanes = listControlPlanes(cluster);
  const reached = controlPlanes.filter(({ name }) => context.nodes.has(name));
  const [first] = reached;
  if (vip === undefined || first === undefined || cluster.skip.includes(ID)) return [];
  // In a running cluster, the address may be on a control plane that cannot be asked.
  const isOwn = reached.some(({ facts }) => facts?.network.addresses?.includes(vip));
  if (isOwn || (cluster.installed && reached.length < controlPlanes.length)) return [];
  const holder = await askNode(context, first, vip);
  if (holder === 'nobody' || holder === 'self') return [];
  const finding = { id: ID, host: first.name };
  if (holder !== 'other') {
    const message = `Whether another machine has the address ${vip} could not be tested.`;
    return [
      {
        ...finding,
        severity: 'warning',
        message,
        fix: 'Make sure that it is free, and that DHCP does not hand it out.',
      },
    ];
  }
  // kube-vip may have taken the address since the facts were read.
  const holders = await Promise.all(reached.slice(1).map((node) => askNode(context, node, vip)));
  if (holders.includes('self')) return [];
  const message = `Another machine already answers at ${vip}, the address in api.vip.`;
  return [{ ...finding, severity: 'error', message, fix: 'Choose a free address that DHCP does not hand out.' }];
}

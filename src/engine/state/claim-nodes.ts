import { randomUUID } from 'node:crypto';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatReleaseName } from '../../model/cluster.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { queryOutput } from '../commands.ts';
import { type RunContext, toNodeContext } from '../context.ts';
import { LIST_NETWORK } from '../removal/node-clean-up.ts';
import { listImmutableNodeSettings } from './claim.ts';
import { readIdentity, saveIdentity } from './identity.ts';

/**
 * Marks the nodes as this folder's before the first step, so that after an interruption the next run recognises the
 * half-built cluster.
 */
export async function claimNodes(context: RunContext, cluster: Cluster, members: readonly Member[]): Promise<void> {
  const { folder, nodes, stateStore } = context;
  const newNodes = [...nodes].filter(([, { record }]) => record === undefined);
  await Promise.all(newNodes.map(([node]) => queryOutput(toNodeContext(context, node), LIST_NETWORK)));
  const previous = readIdentity(folder);
  const machines = Object.fromEntries([...nodes].map(([name, { machine = '' }]) => [name, machine]));
  const { id = randomUUID(), authority } = previous ?? {};
  const { name, distro } = cluster;
  const hasAgentToken = (cluster.hasAgentToken && DISTROS[distro].paths.service !== undefined) || undefined;
  saveIdentity(folder, {
    formatVersion: 1,
    id,
    distro,
    hasAgentToken,
    authority: members.length > 0 ? authority : undefined,
    machines: { ...previous?.machines, ...machines },
  });
  for (const specNode of cluster.nodes) {
    const { name: node, role } = specNode;
    const connected = nodes.get(node);
    if (connected === undefined) continue;
    const member = members.find((candidate) => candidate.node === specNode);
    connected.record = {
      formatVersion: 1,
      steps: {},
      changes: [],
      ...connected.record,
      cluster: { id, name, distro },
      node,
      role,
      hasAgentToken,
      machine: connected.machine,
      peers: [...nodes.keys()],
      fixed: listImmutableNodeSettings(cluster, specNode),
      release: member?.release ?? formatReleaseName(cluster.release),
      hasStarted: member !== undefined,
    };
  }
  await stateStore.update(nodes.keys(), () => {});
}

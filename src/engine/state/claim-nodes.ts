import { randomUUID } from 'node:crypto';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatReleaseName } from '../../model/cluster.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { outputOf } from '../commands.ts';
import { on, type RunContext } from '../context.ts';
import { LIST_NETWORK } from '../removal/foreign-things.ts';
import { listImmutableNodeSettings } from './claim.ts';
import { readIdentity, saveIdentity } from './identity.ts';

/** Before the first step, so that a run that is cut off knows the half-made cluster as its own. */
export async function claimNodes(run: RunContext, cluster: Cluster, members: readonly Member[]): Promise<void> {
  const { folder, sites, ledgers } = run;
  const fresh = [...sites].filter(([, { record }]) => record === undefined);
  await Promise.all(fresh.map(([node]) => outputOf(on(run, node), LIST_NETWORK)));
  const former = readIdentity(folder);
  const machines = Object.fromEntries([...sites].map(([name, { machine = '' }]) => [name, machine]));
  const { id = randomUUID(), authority } = former ?? {};
  const { name, distro } = cluster;
  const hasAgentToken = (cluster.hasAgentToken && DISTROS[distro].paths.service !== undefined) || undefined;
  saveIdentity(folder, {
    formatVersion: 1,
    id,
    distro,
    hasAgentToken,
    authority: members.length > 0 ? authority : undefined,
    machines: { ...former?.machines, ...machines },
  });
  for (const wanted of cluster.nodes) {
    const { name: node, role } = wanted;
    const site = sites.get(node);
    if (site === undefined) continue;
    const member = members.find((one) => one.node === wanted);
    site.record = {
      formatVersion: 1,
      steps: {},
      changes: [],
      ...site.record,
      cluster: { id, name, distro },
      node,
      role,
      hasAgentToken,
      machine: site.machine,
      peers: [...sites.keys()],
      fixed: listImmutableNodeSettings(cluster, wanted),
      release: member?.release ?? formatReleaseName(cluster.release),
      hasStarted: member !== undefined,
    };
  }
  await ledgers.update(sites.keys(), () => {});
}

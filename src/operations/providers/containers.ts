import { hostname } from 'node:os';
import { join } from 'node:path';
import { getEngineName, getKindContainerName } from '../../distros/kind/names.ts';
import { computeAuthorityDigest } from '../../engine/kubeconfig/kubeconfig.ts';
import { JOURNAL_FILE, readJournal } from '../../engine/state/journal.ts';
import { hasRecordedPhase } from '../../engine/state/step-state.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import { checkAuthority, checkContainers, isHalfCreated } from '../guards/ownership.ts';
import { sortControlPlanesFirst } from '../phases/log-in.ts';
import type { FolderClaim, NodeLocation, NodeProvider } from './provider.ts';
import { planTeardown } from './teardown.ts';

/**
 * A cluster stays on the engine that it was created with. If another engine has since been installed, or is the only
 * one that responds, `apply` would otherwise create a second cluster there, and `destroy` would find none.
 */
function pinEngine(facts: Facts, name: string | undefined): Facts {
  const engine = facts.engines?.find((candidate) => candidate.name === name);
  return engine === undefined ? facts : { ...facts, engines: [engine] };
}

/** Nodes that are containers on the workstation. They keep no records, so the folder's journal is used instead. */
export const containersProvider: NodeProvider = {
  hasOwnHosts: false,
  isDisposable: true,
  readClaim(folder, spec): FolderClaim {
    const { distro, name = distro } = spec;
    const journal = readJournal(folder);
    const { claim } = journal;
    if (claim?.hostname !== hostname() || claim.distro !== distro || claim.name !== name)
      return { isClaimed: false, begunNodes: [] };
    const engine = hasRecordedPhase(journal, 'start') ? claim.fixed.engine : undefined;
    return {
      isClaimed: true,
      begunNodes: listSpecNodes(spec).map((node) => node.name),
      pinFacts: (facts) => pinEngine(facts, engine),
    };
  },
  connect: async (spec, { workstation: { host } }) => ({
    nodes: new Map(sortControlPlanesFirst(listSpecNodes(spec)).map(({ name }) => [name, { host }])),
    probed: new Map(),
    unreached: [],
  }),
  inspect: async ({ context, plan, steps, changes }) => ({
    blockers: [],
    findings: await checkContainers(context, plan.cluster, steps, changes),
    members: [],
  }),
  async checkIdentity({ context, plan, steps }): Promise<Finding[]> {
    // In this case the journal still describes the previous cluster.
    if (isHalfCreated(context)) return [];
    const { contextCluster } = context.journal;
    return checkAuthority(
      context,
      plan.cluster,
      steps,
      contextCluster && computeAuthorityDigest(contextCluster),
      `delete ${join(context.folder, JOURNAL_FILE)}`,
    );
  },
  // `inspect` could not look for the cluster while the tool was missing.
  checkBeforeApply: async ({ context, plan, steps, changes }, hasNewTools) =>
    hasNewTools ? checkContainers(context, plan.cluster, steps, changes) : [],
  planDestruction: planTeardown,
  locateNode(cluster, node): NodeLocation {
    const containerName = getKindContainerName(cluster, node);
    return { kubernetesName: containerName, container: { engine: getEngineName(cluster), name: containerName } };
  },
};

import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { toUnreachableFindings } from '../../engine/errors.ts';
import { IDENTITY_FILE, listClaimedMachines, readIdentity } from '../../engine/state/identity.ts';
import type { Finding } from '../../model/finding.ts';
import { checkMembership, type Membership } from '../guards/membership.ts';
import { checkAuthority, checkFirstControlPlane } from '../guards/ownership.ts';
import { checkVirtualAddress } from '../guards/virtual-address.ts';
import { logInToNodes } from '../phases/log-in.ts';
import type { FolderClaim, NodeLocation, NodeProvider, PlannedCluster } from './provider.ts';
import { planTeardown } from './teardown.ts';

async function inspectMachines({ context, plan, steps }: PlannedCluster): Promise<Membership> {
  const membership = await checkMembership(context, plan.cluster, steps);
  return { ...membership, findings: [...membership.findings, ...(await checkVirtualAddress(context, plan.cluster))] };
}

/** Nodes that are machines: the workstation itself, or hosts that are reached over ssh. */
export const machinesProvider: NodeProvider = {
  hasOwnHosts: true,
  isDisposable: false,
  readClaim(folder): FolderClaim {
    const identity = readIdentity(folder);
    return { isClaimed: identity !== undefined, begunNodes: [...listClaimedMachines(identity).keys()] };
  },
  connect: logInToNodes,
  inspect: (planned) =>
    inspectMachines(planned).catch((error: unknown) => ({
      blockers: toUnreachableFindings(error),
      findings: [],
      members: [],
    })),
  checkIdentity({ context, plan, steps }): Promise<Finding[]> {
    const howToAccept = `remove the line "authority" from ${join(context.folder, IDENTITY_FILE)}`;
    return checkAuthority(context, plan.cluster, steps, readIdentity(context.folder)?.authority, howToAccept);
  },
  checkBeforeApply: ({ context, plan, steps }) =>
    checkFirstControlPlane(context, plan.cluster, steps).catch(toUnreachableFindings),
  planDestruction: planTeardown,
  locateNode(cluster, node): NodeLocation {
    const { config, requirements } = DISTROS[cluster.distro];
    return {
      kubernetesName: config.getNodeName?.(cluster, node) ?? node.name,
      runsOnDocker: requirements.engine === 'docker',
    };
  },
};

import { toUnreachableFindings } from '../../engine/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { Session } from '../context.ts';
import { listNodesNeedingRoot } from '../guards/scope.ts';
import type { PlannedCluster } from '../providers/provider.ts';
import { grantRoot } from './root-access.ts';
import { provideTools } from './tools.ts';

/**
 * Gets root access and the tools for `steps` once the user has agreed. Then checks that the cluster was not replaced.
 */
export async function prepareRun(
  planned: PlannedCluster,
  steps: readonly Step[],
  session: Session,
): Promise<{ obstacles: Finding[]; toolFolders: string[] }> {
  const { context, provider, plan } = planned;
  const withRecords = provider.hasOwnHosts ? context.nodes.keys() : [];
  const refusals = await grantRoot(context, new Set([...withRecords, ...listNodesNeedingRoot(steps)]), session);
  if (refusals.length > 0) return { obstacles: refusals, toolFolders: [] };
  const runsOnWorkstation = steps.some(({ node }) => node === null || context.nodes.get(node)?.remote === undefined);
  const tools = await provideTools(plan.cluster, context.folder, session, runsOnWorkstation ? 'given' : 'none');
  const obstacles =
    tools.findings.length > 0 ? tools.findings : await provider.checkIdentity?.(planned).catch(toUnreachableFindings);
  return { obstacles: obstacles ?? [], toolFolders: tools.folders };
}

import { InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { sortBySeverity } from '../../model/finding.ts';
import type { Session } from '../context.ts';
import type { PreparedFolder } from '../folder/prepare.ts';
import { findScope } from '../guards/scope.ts';
import type { InspectedCluster } from '../providers/provider.ts';
import type { ClusterConnection } from './connect.ts';
import { provideTools } from './tools.ts';

/** Runs the provider's guards, which only read. Returns only findings if there is no plan. */
export async function inspectCluster(
  connection: ClusterConnection,
  prepared: Omit<PreparedFolder, 'folder'>,
  session: Session,
): Promise<InspectedCluster | Finding[]> {
  const { provider, context, existing, unreached } = connection;
  const { result: plan, changes, onDisk } = prepared;
  if (plan.cluster === null) return [...unreached, ...prepared.findings];
  await provideTools(plan.cluster, context.folder, session, 'none');
  context.planned = plan.files;
  const scope = findScope(plan, provider);
  const planned = { provider, context, plan, changes, onDisk, steps: scope.steps, existing };
  const membership = await provider.inspect(planned);
  if (session.signal.aborted) throw new InterruptedError();
  const blockers = [...unreached, ...membership.blockers];
  const fromNodes = [...blockers, ...membership.findings];
  // A finding from a node's record is more precise than one that was predicted from its facts.
  const isSuperseded = ({ id, host }: Finding): boolean =>
    id === 'cluster-already-present' &&
    fromNodes.some((other) => other.host === host && /^(other-|cluster-already)/.test(other.id));
  const findings = sortBySeverity([
    ...fromNodes,
    ...prepared.findings.filter((finding) => !isSuperseded(finding)),
    ...scope.findings,
    ...connection.findings,
  ]);
  return { ...planned, findings, blockers, members: membership.members };
}

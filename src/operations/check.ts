import type { LiveResult } from '../check/live.ts';
import { checkLive } from '../check/live.ts';
import type { CheckRow } from '../check/table.ts';
import { buildCheckTable } from '../check/table.ts';
import { InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { sortBySeverity } from '../model/finding.ts';
import { pluralize } from '../util/text.ts';
import type { OperationContext, Session } from './context.ts';
import { readInputs } from './folder/inputs.ts';
import { resolveCharts } from './phases/charts.ts';
import { connectCluster } from './phases/connect.ts';
import { inspectCluster } from './phases/inspect.ts';
import { loadFolder } from './phases/load.ts';
import { planFolder } from './phases/plan.ts';
import { createInstaller, reviewObjects } from './phases/review.ts';
import { predictRootAccess } from './phases/root-access.ts';
import { withSession } from './phases/session.ts';
import type { InspectedCluster } from './providers/provider.ts';

export interface CheckResult {
  folder: string;
  findings: Finding[];
  rows: CheckRow[];
  paths: LiveResult['paths'];
}

/** Runs the checks that need the nodes, in parallel: ports, clocks, names, root access and the cluster's objects. */
async function checkNodes(state: InspectedCluster, session: Session): Promise<Omit<CheckResult, 'folder'>> {
  const {
    context,
    provider,
    steps,
    existing,
    plan: { cluster },
  } = state;
  const hosts = new Map([...context.nodes].map(([node, { host }]) => [node, host]));
  if (provider.hasOwnHosts && hosts.size > 1)
    session.emit({
      type: 'message',
      level: 'progress',
      text: `Testing the ports between ${pluralize(hosts.size, 'node')}…`,
    });
  const [live, rootFindings, installPreview] = await Promise.all([
    checkLive(cluster, hosts, { signal: session.signal, pending: steps }),
    provider.hasOwnHosts ? predictRootAccess(context) : [],
    reviewObjects(state, createInstaller(state, cluster), steps, session),
  ]);
  if (session.signal.aborted) throw new InterruptedError();
  // What the plan would do on a host that it could not read is only a guess.
  const isGuess = ({ severity, host }: Finding): boolean =>
    severity === 'info' && host !== undefined && provider.hasOwnHosts && !hosts.has(host);
  const findings = [
    ...state.findings.filter((finding) => !isGuess(finding)),
    ...rootFindings,
    ...live.findings,
    ...installPreview.findings,
  ];
  const reached = new Set(existing === undefined ? hosts.keys() : cluster.nodes.map(({ name }) => name));
  return {
    findings: sortBySeverity(findings),
    rows: buildCheckTable(cluster, { findings, live, reached }),
    paths: live.paths,
  };
}

/** Finds what would stop `apply`, and changes nothing. */
export function check(options: { file?: string }, context: OperationContext): Promise<CheckResult> {
  return withSession(context, async (session) => {
    session.emit({ type: 'message', level: 'progress', text: 'Reading the hosts…' });
    const loaded = loadFolder(readInputs({ file: options.file }));
    const connection = await connectCluster(loaded, session);
    const prepared = await resolveCharts(connection, await planFolder(connection, session), session, 'none');
    const state = await inspectCluster(connection, prepared, session);
    if (Array.isArray(state)) return { folder: loaded.folder, findings: sortBySeverity(state), rows: [], paths: [] };
    return { folder: loaded.folder, ...(await checkNodes(state, session)) };
  });
}

import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { readNodeRecord } from '../../engine/connected-node.ts';
import type { ClusterContext, RunContext } from '../../engine/context.ts';
import { openLog } from '../../engine/log.ts';
import { type LockLocation, takeLocks } from '../../engine/state/lock.ts';
import { StateStore } from '../../engine/state/state-store.ts';
import { listReadsUnderLock } from '../../engine/steps/expected-reads.ts';
import { getErrorMessage, InputError, InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { NODE_DIR, type Step } from '../../model/step.ts';
import type { Session } from '../context.ts';
import type { PlannedCluster } from '../providers/provider.ts';

const RETRY_FIX = 'Run the command again. Finished steps are skipped.';

function listLockPlaces({ context, plan, provider }: PlannedCluster, readAhead?: readonly Step[]): LockLocation[] {
  const { nodes, workstation, folder } = context;
  if (!provider.hasOwnHosts || nodes.size === 0)
    return [{ host: workstation, folder: resolve(folder, LOCAL_DIR), root: false }];
  return [...nodes].map(([node, { host }]) => ({
    host,
    folder: NODE_DIR,
    root: true,
    node,
    reads: readAhead && listReadsUnderLock(context, plan.cluster, readAhead, node),
  }));
}

/** The plan was made before the locks were taken, and perhaps long before. */
async function haveRecordsChanged({ nodes, signal }: ClusterContext): Promise<boolean> {
  const comparisons = [...nodes.values()].map(
    async ({ host, record }) => JSON.stringify((await readNodeRecord(host, signal)).record) !== JSON.stringify(record),
  );
  return (await Promise.all(comparisons)).includes(true);
}

function reportStop(id: string, message: string): Finding[] {
  return [{ id, severity: 'error', message, fix: RETRY_FIX }];
}

/**
 * Runs `work` while no other run can change the cluster. Returns its findings, or why it could not start or finish.
 * The conditions of the steps in `readAhead` are read in the round trip that takes each lock.
 */
export async function runUnderLock(
  planned: PlannedCluster & { readAhead?: readonly Step[] },
  command: string,
  { workstation: { pollMs } }: Session,
  work: (context: RunContext) => Promise<Finding[]>,
): Promise<{ findings: Finding[]; log: string }> {
  const { context, plan, readAhead } = planned;
  const log = openLog(context.folder, command);
  const places = listLockPlaces(planned, readAhead);
  const locks = await takeLocks(places);
  const runWork = async (lost: AbortSignal): Promise<Finding[]> => {
    try {
      if (places[0]?.node !== undefined && (await haveRecordsChanged(context)))
        return reportStop('locked', 'Another run has changed the cluster since this run inspected it.');
      const signal = AbortSignal.any([context.signal, lost]);
      // Every command that runs on a node adds a listener to this signal.
      setMaxListeners(0, signal);
      return await work({
        ...context,
        signal,
        cluster: plan.cluster,
        stateStore: new StateStore(context),
        log,
        stepLimitMs: plan.stepTimeoutMs,
        pollMs,
      });
    } catch (error) {
      if (context.signal.aborted) throw new InterruptedError();
      if (lost.aborted)
        return reportStop('locked', 'Another run has taken over the lock, because this run did not renew it in time.');
      if (error instanceof InputError && error.id === 'unreachable-host') return reportStop(error.id, error.message);
      if (error instanceof InputError || error instanceof InterruptedError || error instanceof TypeError) throw error;
      // This is an error between two steps, such as a record that cannot be written.
      return reportStop('step-failed', getErrorMessage(error));
    }
  };
  const findings = Array.isArray(locks) ? locks : await runWork(locks.lost).finally(() => locks.release());
  return { findings, log: log.path };
}

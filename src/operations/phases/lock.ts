import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { readSite } from '../../engine/connected-node.ts';
import type { ClusterContext, RunContext } from '../../engine/context.ts';
import { openLog } from '../../engine/log.ts';
import { type LockPlace, takeLocks } from '../../engine/state/lock.ts';
import { StateStore } from '../../engine/state/state-store.ts';
import { listReadsUnderLock } from '../../engine/steps/expected-reads.ts';
import { getErrorMessage, InputError, InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCAL_DIR, NODE_DIR, type Step } from '../../model/step.ts';
import type { Session } from '../context.ts';
import type { PlannedCluster } from '../providers/provider.ts';

const AGAIN = 'Run it again: what is done is skipped.';

function listLockPlaces({ context, plan, provider }: PlannedCluster, readAhead?: readonly Step[]): LockPlace[] {
  const { sites, workstation, folder } = context;
  if (!provider.hasOwnHosts || sites.size === 0)
    return [{ host: workstation, folder: resolve(folder, LOCAL_DIR), root: false }];
  return [...sites].map(([node, { host }]) => ({
    host,
    folder: NODE_DIR,
    root: true,
    node,
    reads: readAhead && listReadsUnderLock(context, plan.cluster, readAhead, node),
  }));
}

/** The plan was made before the locks were taken, and perhaps long before. */
async function haveRecordsChanged({ sites, signal }: ClusterContext): Promise<boolean> {
  const looks = [...sites.values()].map(
    async ({ host, record }) => JSON.stringify((await readSite(host, signal)).record) !== JSON.stringify(record),
  );
  return (await Promise.all(looks)).includes(true);
}

function reportStop(id: string, message: string): Finding[] {
  return [{ id, severity: 'error', message, fix: AGAIN }];
}

/**
 * Runs `work` while no other run can change the cluster. Returns its findings, or why it could not start or finish.
 * The conditions of the steps in `readAhead` are read in the round trip that takes each lock.
 */
export async function runUnderLock(
  planned: PlannedCluster & { readAhead?: readonly Step[] },
  command: string,
  { workstation: { pollMs } }: Session,
  work: (run: RunContext) => Promise<Finding[]>,
): Promise<{ findings: Finding[]; log: string }> {
  const { context, plan, readAhead } = planned;
  const log = openLog(context.folder, command);
  const places = listLockPlaces(planned, readAhead);
  const locks = await takeLocks(places);
  const guarded = async (lost: AbortSignal): Promise<Finding[]> => {
    try {
      if (places[0]?.node !== undefined && (await haveRecordsChanged(context)))
        return reportStop('locked', 'Another run has changed the cluster since this one looked at it.');
      const signal = AbortSignal.any([context.signal, lost]);
      // Each node's command listens to it.
      setMaxListeners(0, signal);
      return await work({
        ...context,
        signal,
        cluster: plan.cluster,
        ledgers: new StateStore(context),
        log,
        stepLimitMs: plan.stepTimeoutMs,
        pollMs,
      });
    } catch (error) {
      if (context.signal.aborted) throw new InterruptedError();
      if (lost.aborted)
        return reportStop('locked', 'Another run has taken over the lock, after this one was silent for too long.');
      if (error instanceof InputError && error.id === 'unreachable-host') return reportStop(error.id, error.message);
      if (error instanceof InputError || error instanceof InterruptedError || error instanceof TypeError) throw error;
      // Such as a record that cannot be written, between two steps.
      return reportStop('step-failed', getErrorMessage(error));
    }
  };
  const findings = Array.isArray(locks) ? locks : await guarded(locks.lost).finally(() => locks.release());
  return { findings, log: log.path };
}

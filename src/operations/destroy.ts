import type { OperationContext, RunEvent } from './context.ts';
import { requirePrompter } from './phases/confirm.ts';
import { connectCluster } from './phases/connect.ts';
import { loadRecordedFolder, planFromRecords } from './phases/from-records.ts';
import { inspectCluster } from './phases/inspect.ts';
import { runUnderLock } from './phases/lock.ts';
import type { StepsResult } from './phases/schedule.ts';
import { runWithScheduler } from './phases/schedule.ts';
import { withSession } from './phases/session.ts';
import type { Destruction } from './providers/provider.ts';

export interface DestroyOptions {
  file?: string;
  yes?: boolean;
}

export type DestroyEvent = RunEvent | { type: 'destroy-planned'; name: string; destruction: Destruction };

export type DestroyResult = StepsResult &
  ({ end: 'refused' } | { end: 'nothing-to-remove' | 'declined' | 'executed'; name: string; destruction: Destruction });

async function confirmByName(name: string, { scope }: Destruction, context: OperationContext): Promise<boolean> {
  const question =
    scope.kind === 'cluster'
      ? `Type the cluster's name, ${name}, to destroy it:`
      : `Type the name in the spec, ${name}, to remove these:`;
  return (await requirePrompter(context, 'destroy').askText(question)).trim() === name;
}

/** Removes what the folder installed: its cluster and host changes, or its objects in an existing cluster. */
export function destroy(options: DestroyOptions, context: OperationContext<DestroyEvent>): Promise<DestroyResult> {
  return withSession(context, async (session): Promise<DestroyResult> => {
    const loaded = loadRecordedFolder(options.file);
    const { folder } = loaded;
    const connection = await connectCluster(loaded, session);
    const state = await inspectCluster(connection, planFromRecords(loaded, connection, session), session);
    if (Array.isArray(state)) return { end: 'refused', folder, findings: state, steps: [] };

    const destruction = await state.provider.planDestruction(state, session, !options.yes);
    if (Array.isArray(destruction)) return { end: 'refused', folder, findings: destruction, steps: [] };
    const { name } = state.plan.cluster;
    const result = { folder, name, destruction, findings: destruction.findings, steps: destruction.steps };
    if (destruction.isEmpty) return { ...result, end: 'nothing-to-remove' };

    session.emit({ type: 'destroy-planned', name, destruction });
    if (!options.yes && !(await confirmByName(name, destruction, session))) return { ...result, end: 'declined' };
    const obstacles = (await destruction.prepare?.()) ?? [];
    if (obstacles.length > 0) return { ...result, end: 'refused', findings: obstacles };

    return runWithScheduler(session, { command: 'destroy', folder, planned: destruction.steps }, async (scheduler) => {
      const { findings, log } = await runUnderLock(state, 'destroy', session, async (runContext) => {
        const executed = await destruction.execute(runContext, scheduler);
        result.steps = executed.steps;
        return executed.findings;
      });
      return { ...result, end: 'executed', findings, outcomes: scheduler.outcomes, log };
    });
  });
}

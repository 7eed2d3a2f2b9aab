import { type Finding, hasErrors } from '../model/finding.ts';
import { confirmJob } from './apply/confirm.ts';
import type { Execution } from './apply/execute.ts';
import { executeJob, prepareJob } from './apply/execute.ts';
import { readIngressUrl } from './apply/ingress-url.ts';
import type { ApplyEvent, ApplyJob, ApplyOptions } from './apply/job.ts';
import { planJob } from './apply/job.ts';
import type { OperationContext } from './context.ts';
import { readInputs } from './folder/inputs.ts';
import { resolveCharts } from './phases/charts.ts';
import { connectCluster } from './phases/connect.ts';
import { inspectCluster } from './phases/inspect.ts';
import { loadFolder } from './phases/load.ts';
import { planFolder } from './phases/plan.ts';
import type { StepsResult } from './phases/schedule.ts';
import { withSession } from './phases/session.ts';

export type ApplyResult =
  | (StepsResult & { end: 'unchanged'; job?: ApplyJob })
  | (Execution & {
      end: 'executed';
      job: ApplyJob;
      ingressUrl?: string;
      toolFolders: string[];
      env: NodeJS.ProcessEnv;
    });

function buildUnchangedResult(job: ApplyJob, obstacles: readonly Finding[] = []): ApplyResult {
  return {
    end: 'unchanged',
    job,
    folder: job.context.folder,
    findings: [...obstacles, ...job.findings],
    steps: job.shownSteps,
  };
}

/** Updates the generated folder, then creates, expands or upgrades its cluster. */
export function apply(options: ApplyOptions, context: OperationContext<ApplyEvent>): Promise<ApplyResult> {
  return withSession(context, async (session): Promise<ApplyResult> => {
    const loaded = loadFolder(readInputs({ file: options.file }));
    const consent = options.dryRun ? 'none' : options.yes ? 'given' : 'ask';
    const connection = await connectCluster(loaded, session, consent);
    const prepared = await resolveCharts(connection, await planFolder(connection, session), session, consent);
    const state = await inspectCluster(connection, prepared, session);
    if (Array.isArray(state)) return { end: 'unchanged', folder: loaded.folder, findings: state, steps: [] };

    const proposed = await planJob(state, options, session);
    if (options.dryRun) return buildUnchangedResult(proposed);
    const job = await confirmJob(proposed, session);
    if (job === undefined) return buildUnchangedResult(proposed);

    const { obstacles, toolFolders } = await prepareJob(job, session);
    if (obstacles.length > 0) return buildUnchangedResult(job, obstacles);
    const execution = await executeJob(job, session);
    const ingressUrl = hasErrors(execution.newFindings) ? undefined : await readIngressUrl(job);
    return { end: 'executed', ...execution, job, ingressUrl, toolFolders, env: session.workstation.env };
  });
}

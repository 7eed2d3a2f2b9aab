import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import type { ExistingCluster } from '../existing-cluster.ts';
import { writeFolder } from '../folder/write-folder.ts';
import { readExistingIdentity, saveExistingIdentity } from '../state/identity.ts';
import { JOURNAL_FILE } from '../state/journal.ts';
import { listUnclaimed } from './collisions.ts';
import { type ApiConnection, connectToCluster } from './connect.ts';
import { findClusterHistory, type OwnershipPrompts } from './installer.ts';
import { formatObjectName } from './objects.ts';
import { type KeptObject, listRemovalKeys, planRemoval, type RemovalPlan } from './removal-plan.ts';
import { reportKept } from './review.ts';
import { scanCluster } from './scan.ts';
import { type ApiSchedule, listScheduledSteps, type RunSteps, runApiSchedule, scheduleRemoval } from './schedule.ts';

export interface UninstallPreview {
  plan: RemovalPlan;
  schedule: ApiSchedule;
  connection: ApiConnection;
  hasInventory: boolean;
  /** Findings about what is not removed, with the reasons. */
  findings: Finding[];
}

/** Removes from an existing cluster what the folder installed, regardless of its current spec. */
export class Uninstaller {
  private claims: readonly string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly existing: ExistingCluster,
    /** The steps identify the folder's objects if the inventory is missing or a run was interrupted. */
    private readonly steps: readonly Step[],
  ) {}

  /** Plans the removal without changing the cluster. Throws a `StepError` if anything cannot be read. */
  async preview(context: ClusterContext, askToClaim?: OwnershipPrompts['claim']): Promise<UninstallPreview> {
    const { cluster, existing } = this;
    const redirect = (argument: string): string => argument;
    const connection = await connectToCluster(context, cluster, existing, redirect);
    const scan = await scanCluster(this.steps, {
      ...connection,
      namespace:
        readExistingIdentity(context.folder)?.namespace ?? context.journal.claim?.namespace ?? existing.namespace,
      cluster,
      redirect,
      history: findClusterHistory(context, { existing, isRunning: true }),
      choices: { prune: false, claims: this.claims },
    });
    const unclaimed = listUnclaimed(scan);
    if (unclaimed.length > 0 && (await askToClaim?.(unclaimed.map(formatObjectName)))) {
      this.claims = unclaimed.map(formatObjectName);
      return this.preview(context);
    }
    const plan = await planRemoval(connection.api, scan.confirmed);
    const keptUnclaimed = unclaimed.map(
      (objectName): KeptObject => ({
        objectName,
        reason: 'the cluster does not show that this folder created it',
      }),
    );
    const schedule = await scheduleRemoval(scan, plan);
    return {
      plan,
      schedule,
      connection,
      hasInventory: scan.hasInventory,
      findings: reportKept([...keptUnclaimed, ...plan.kept]),
    };
  }

  /** Plans again, since the user may have taken long to confirm, and removes nothing that is not in `agreed`. */
  async uninstall(
    context: RunContext,
    agreed: RemovalPlan,
    runSteps: RunSteps,
  ): Promise<{ findings: Finding[]; steps: Step[] }> {
    const { plan, schedule, connection, findings } = await this.preview(context);
    const agreedKeys = new Set(listRemovalKeys(agreed));
    if (!listRemovalKeys(plan).every((key) => agreedKeys.has(key))) {
      const message =
        'The cluster has changed since the plan was shown, and more would be removed than the plan listed.';
      return { findings: [{ id: 'cannot-destroy', severity: 'error', message, fix: 'Run destroy again.' }], steps: [] };
    }
    const kept: KeptObject[] = [];
    if (await runApiSchedule(schedule, runSteps, kept)) {
      await connection.store.remove(connection.api);
      saveExistingIdentity(context.folder, undefined);
      writeFolder(context.folder, [{ path: JOURNAL_FILE, text: null }]);
    }
    return { findings: [...findings, ...reportKept(kept)], steps: listScheduledSteps(schedule) };
  }
}

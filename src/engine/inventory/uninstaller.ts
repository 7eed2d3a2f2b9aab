import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import type { ExistingCluster } from '../existing-cluster.ts';
import { writeFolder } from '../folder/write-folder.ts';
import { readExistingIdentity, saveExistingIdentity } from '../state/identity.ts';
import { JOURNAL_FILE } from '../state/journal.ts';
import { listUnclaimed } from './collisions.ts';
import { type Connection, connect } from './connect.ts';
import { findHistory, type Questions } from './installer.ts';
import { formatName } from './objects.ts';
import { type Kept, listRemoved, planRemoval, type RemovalPlan } from './removal.ts';
import { nameKept } from './review.ts';
import { type ApiSchedule, listSteps, type RunSteps, runSchedule, scheduleRemoval } from './schedule.ts';
import { surveyCluster } from './survey.ts';

export interface Uninstallation {
  plan: RemovalPlan;
  schedule: ApiSchedule;
  connection: Connection;
  hasInventory: boolean;
  /** What stays, and why. */
  findings: Finding[];
}

/** Takes out of an existing cluster what the folder installed, whatever its spec says today. */
export class Uninstaller {
  private claims: readonly string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly existing: ExistingCluster,
    /** They tell the folder's objects where the inventory is missing, or a run was cut off. */
    private readonly steps: readonly Step[],
  ) {}

  /** Only reads. Throws a `Setback` for anything that cannot be read. */
  async look(looking: ClusterContext, ask?: Questions['claim']): Promise<Uninstallation> {
    const { cluster, existing } = this;
    const redirect = (argument: string): string => argument;
    const connection = await connect(looking, cluster, existing, redirect);
    const survey = await surveyCluster(this.steps, {
      ...connection,
      namespace:
        readExistingIdentity(looking.folder)?.namespace ?? looking.journal.claim?.namespace ?? existing.namespace,
      cluster,
      redirect,
      history: findHistory(looking, { existing, isRunning: true }),
      choices: { prune: false, claims: this.claims },
    });
    const unclaimed = listUnclaimed(survey);
    if (unclaimed.length > 0 && (await ask?.(unclaimed.map(formatName)))) {
      this.claims = unclaimed.map(formatName);
      return this.look(looking);
    }
    const plan = await planRemoval(connection.api, survey.held);
    const doubtful = unclaimed.map((what) => ({
      what,
      reason: 'the cluster does not show that this folder created it',
    }));
    const schedule = await scheduleRemoval(survey, plan);
    return {
      plan,
      schedule,
      connection,
      hasInventory: survey.hasInventory,
      findings: nameKept([...doubtful, ...plan.kept]),
    };
  }

  /** Looks once more, since the user may have taken long to agree, and removes nothing that `agreed` did not name. */
  async uninstall(
    run: RunContext,
    agreed: RemovalPlan,
    runSteps: RunSteps,
  ): Promise<{ findings: Finding[]; steps: Step[] }> {
    const { plan, schedule, connection, findings } = await this.look(run);
    const named = new Set(listRemoved(agreed));
    if (!listRemoved(plan).every((one) => named.has(one))) {
      const message = 'The cluster has changed since the plan was shown, and more would be removed than it named.';
      return { findings: [{ id: 'cannot-destroy', severity: 'error', message, fix: 'Run it again.' }], steps: [] };
    }
    const kept: Kept[] = [];
    if (await runSchedule(schedule, runSteps, kept)) {
      await connection.store.remove(connection.api);
      saveExistingIdentity(run.folder, undefined);
      writeFolder(run.folder, [{ path: JOURNAL_FILE, text: null }]);
    }
    return { findings: [...findings, ...nameKept(kept)], steps: listSteps(schedule) };
  }
}

import { listChosenAddons } from '../../addons/chosen.ts';
import type { UninstallPlan } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import { buildTeardownStages, forgetCluster, toRecordedCluster } from '../../engine/removal/teardown.ts';
import { fetchStateFiles } from '../../engine/state/state-files.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { flattenStages } from '../../plan/stages/stages.ts';
import { joinWords } from '../../util/text.ts';
import type { Session } from '../context.ts';
import { checkRecordedDistro } from '../guards/ownership.ts';
import { prepareRun } from '../phases/prepare-run.ts';
import type { Destruction, DestructionResult, InspectedCluster } from './provider.ts';

/** Most errors that would stop `apply` do not stop `destroy`, but the cluster must belong to this folder. */
function findObstacles({
  blockers,
  findings,
  context: { nodes, journal },
  plan: { cluster },
}: InspectedCluster): Finding[] {
  const goneHint = '\nIf that machine is gone for good, remove its node from the spec.';
  if (blockers.length > 0)
    return blockers.map((finding) =>
      finding.id === 'unreachable-host' ? { ...finding, fix: finding.fix + goneHint } : finding,
    );
  const recorded = [...nodes.values()].find(({ record }) => record)?.record?.cluster.distro ?? journal.claim?.distro;
  const otherDistro = checkRecordedDistro(recorded, cluster.distro);
  if (otherDistro.length > 0) return otherDistro;
  const ids = cluster.installed ? ['node-dropped', 'other-cluster'] : ['cluster-already-present'];
  return findings.filter(({ id }) => ids.includes(id));
}

function listLostData(cluster: Cluster, { dataLost }: UninstallPlan): string[] {
  const storage = listChosenAddons(cluster).filter(({ bundled, installer }) => !bundled && installer?.storage);
  return [
    ...dataLost,
    ...storage.map(({ label }) => `All claims and volumes of ${label}. Only their files stay on the nodes`),
    ...listChosenAddons(cluster).flatMap((addon) => addon.dataLost ?? []),
  ];
}

function reportKeptVolumes(cluster: Cluster): Finding[] {
  return listChosenAddons(cluster).flatMap(({ label, bundled, hosts, userValues }): Finding[] => {
    const folders = bundled ? [] : (hosts?.prepare?.(userValues).dataFolders ?? []);
    const message = `Any data that the volumes of ${label} had stays in ${joinWords(folders)} on each node.`;
    return folders.length === 0
      ? []
      : [{ id: 'not-removed', severity: 'warning', message, fix: 'Delete it yourself once nobody needs it.' }];
  });
}

/** Plans the removal of a cluster that the folder built, on machines or in containers. */
export async function planTeardown(state: InspectedCluster, session: Session): Promise<Destruction | Finding[]> {
  const { context, provider } = state;
  const cluster = toRecordedCluster(context, state.plan.cluster);
  const obstacles = findObstacles(state);
  const removal = DISTROS[cluster.distro].lifecycle.planRemoval?.(cluster);
  if (removal === undefined || obstacles.length > 0) return obstacles;
  const stages = cluster.installed ? buildTeardownStages(context, cluster, removal, provider.hasOwnHosts) : [];
  const steps = flattenStages(stages);
  return {
    scope: { kind: 'cluster', loses: listLostData(cluster, removal) },
    isEmpty: !cluster.installed,
    steps,
    findings: [],
    prepare: async () => (await prepareRun(state, steps, session)).obstacles,
    async execute(runContext, scheduler): Promise<DestructionResult> {
      await fetchStateFiles(runContext, cluster);
      await runContext.stateStore.update(runContext.nodes.keys(), (record) =>
        Object.assign(record, { isLeaving: true }),
      );
      if (await scheduler.runStages(runContext, stages)) await forgetCluster(runContext, cluster);
      return { steps, findings: [...(removal.warnings ?? []), ...reportKeptVolumes(cluster), ...scheduler.findings] };
    },
  };
}

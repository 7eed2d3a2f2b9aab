import type { UninstallPlan } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Action, asRoot, FOLDER_KUBECONFIG, NODE_DIR, type Stage, type Step } from '../../model/step.ts';
import { dropEmptyStages, toParallelStage } from '../../plan/stages/stages.ts';
import { outputOf } from '../commands.ts';
import { type ClusterContext, on, type RunContext } from '../context.ts';
import { writeFolder } from '../folder/write-folder.ts';
import { disown } from '../kubeconfig/adopt-kubeconfig.ts';
import { IDENTITY_FILE } from '../state/identity.ts';
import { JOURNAL_FILE } from '../state/journal.ts';
import type { NodeRecord } from '../state/node-record.ts';
import { undoSteps } from '../steps/host-changes.ts';
import { planNodeCleanUp } from './foreign-things.ts';

/** The cluster as it was set up, whatever the spec says today. */
export function asRecorded({ sites }: ClusterContext, cluster: Cluster): Cluster {
  const recorded = (node: Node): Node => {
    const record = sites.get(node.name)?.record;
    if (record === undefined) return node;
    const settings = Object.entries(record.fixed).flatMap(([key, value]) =>
      /^config\.[^.]+$/.test(key) ? [[key.slice('config.'.length), value]] : [],
    );
    const role = record.role === 'worker' ? 'worker' : 'control-plane';
    return { ...node, role, config: { ...node.config, ...Object.fromEntries(settings) } };
  };
  const [first, ...others] = cluster.nodes;
  return { ...cluster, nodes: [recorded(first), ...others.map(recorded)] };
}

interface NodeSteps {
  before: Step[];
  prepare: Action[];
  after: Step[];
  last: Step[];
}

/** Outside `NODE_DIR`, so that it outlasts `destroy`. */
const KEPT_DIR = '/var/backups/kubeusher';

function makeStep(id: string, title: string, node: string | null, ...actions: Action[]): Step {
  return { id, title, phase: 'host', node, conditions: [], actions };
}

function makeKeepStep(node: string | null, name: string, alsoWritten: readonly string[], ...more: Action[]): Step {
  const keep: Action = { kind: 'keep-edited', folder: `${KEPT_DIR}/${name}`, alsoWritten };
  return makeStep('keep', "Save the files that were edited, or are not the cluster's", node, keep, ...more);
}

/** What a machine does before its uninstaller, and after it. */
function planNodeSteps(cluster: Cluster, removal: UninstallPlan, node: Node, record: NodeRecord): NodeSteps {
  const { setAside, removeNetwork, putBack } = planNodeCleanUp(cluster, removal, node, record);
  const copies = `${record.cluster.name}-${record.cluster.id.slice(0, 8)}`.replace(/[^\w.-]/g, '_');
  const own = removal.planNodeCleanup?.(node);
  const guards = [setAside, ...(own === undefined ? [] : [own.before])];
  // Cilium's devices and rules can cut a host off when its agent stops, so they also go before the pods do.
  const prepare = ['cilium', 'none'].includes(record.fixed.cni ?? '') ? [removeNetwork] : [];
  return {
    before: [makeKeepStep(node.name, copies, record.hasStarted ? (removal.scriptFiles ?? []) : [], ...guards)],
    prepare,
    after: [
      ...(own === undefined ? [] : [{ ...own.after, prepare }]),
      makeStep('pod-network', "Remove the pod network's devices, rules and files", node.name, removeNetwork),
      ...undoSteps(record.changes, node.name),
    ],
    last: [makeStep('put-back', "Put back the files that were not the cluster's", node.name, putBack)],
  };
}

/** Workers go at once, then the control planes in turn, then what was changed on each host. */
export function teardownStages(
  { sites, journal }: ClusterContext,
  cluster: Cluster,
  removal: UninstallPlan,
  keepsNodeRecords: boolean,
): Stage[] {
  // Nothing is run on a machine that has no record of this cluster.
  const machines = new Map(
    cluster.nodes.flatMap((node) => {
      const record = sites.get(node.name)?.record;
      return record === undefined ? [] : [[node.name, planNodeSteps(cluster, removal, node, record)]];
    }),
  );
  const isOwn = !keepsNodeRecords || sites.size === 0 || machines.size > 0;
  const own = removal.steps
    .filter(({ node }) => (node === null ? isOwn : machines.has(node)))
    .map((step) => ({ ...step, prepare: machines.get(step.node ?? '')?.prepare }));
  const isWorkers = ({ node }: Step): boolean =>
    cluster.nodes.some(({ name, role }) => name === node && role === 'worker');
  const hasFiles = journal.changes.some(({ file }) => file !== undefined);
  const here = [...(hasFiles ? [makeKeepStep(null, cluster.name, [])] : []), ...undoSteps(journal.changes, null)];
  return dropEmptyStages([
    [...machines.values()].map(({ before }) => before),
    toParallelStage(own.filter(isWorkers)),
    [own.filter((step) => !isWorkers(step))],
    [...[...machines.values()].map(({ after }) => after), here],
    [...machines.values()].map(({ last }) => last),
  ]);
}

/** The last trace of the cluster: the nodes' records, the kubeconfig entry, and what the folder knows. */
export async function forgetCluster(run: RunContext, { distro }: Cluster): Promise<void> {
  await disown(run);
  // The first node last, since it holds the lock that other runs ask for first.
  for (const [node, { record }] of [...run.sites].reverse()) {
    if (record !== undefined) await outputOf(on(run, node), asRoot('rm', '-rf', NODE_DIR));
  }
  const files = [FOLDER_KUBECONFIG, ...(DISTROS[distro].lifecycle.stateFiles ?? []), IDENTITY_FILE, JOURNAL_FILE];
  writeFolder(
    run.folder,
    files.map((path) => ({ path, text: null })),
  );
}

import { DISTROS } from '../../distros/distros.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Action, type ClusterNodes, run, type Step } from '../../model/step.ts';
import { buildDeleteTestPodsArgv } from '../draft/connectivity-test.ts';

/** A step that runs where kubectl runs. The caller adds its phase. */
type KubectlStep = Omit<Step, 'phase'>;

const FIRST_WITH_EMPTYDIR_FLAG = 20;

export function toClusterNodes(cluster: Cluster, nodes: readonly Node[]): ClusterNodes {
  const distro = DISTROS[cluster.distro];
  return {
    kubectl: distro.addons.getContext(cluster).access.kubectl,
    nodes: nodes.map((node) => ({ node: node.name, name: distro.config.getNodeName?.(cluster, node) ?? node.name })),
  };
}

export function makeKubectlStep(cluster: Cluster, id: string, title: string): KubectlStep {
  return {
    id,
    title,
    node: DISTROS[cluster.distro].addons.getContext(cluster).access.node,
    conditions: [],
    actions: [],
  };
}

/**
 * Whether the cluster has one node, whose pods cannot move. A node without a host counts, as it may have joined
 * manually.
 */
export function isOnlyNode({ nodes }: Cluster, members: readonly Node[]): boolean {
  return members.length === 1 && nodes.every(({ host }) => host !== undefined);
}

export function makeDrainStep(cluster: Cluster, members: readonly Node[], node: Node): KubectlStep {
  const id = `drain ${node.name}`;
  if (isOnlyNode(cluster, members))
    return makeKubectlStep(cluster, id, `Leave the pods on ${node.name}, the only node`);
  const target = toClusterNodes(cluster, [node]);
  const deleteDataFlag =
    cluster.release.minor >= FIRST_WITH_EMPTYDIR_FLAG ? '--delete-emptydir-data' : '--delete-local-data';
  return {
    ...makeKubectlStep(cluster, id, `Drain ${node.name}`),
    actions: [
      run(...buildDeleteTestPodsArgv(target.kubectl)),
      { kind: 'note-cordons', ...target },
      run(...target.kubectl, 'drain', ...target.nodes.map(({ name }) => name), '--ignore-daemonsets', deleteDataFlag),
    ],
    rollBack: [{ kind: 'restore-cordons', ...target }],
    advice: 'A PodDisruptionBudget or a pod without a controller can block the drain.',
  };
}

export function makeUncordonStep(cluster: Cluster, members: readonly Node[], node: Node): KubectlStep {
  const id = `uncordon ${node.name}`;
  if (isOnlyNode(cluster, members)) return makeKubectlStep(cluster, id, `Record that ${node.name} is back`);
  const actions: Action[] = [{ kind: 'restore-cordons', ...toClusterNodes(cluster, [node]) }];
  return { ...makeKubectlStep(cluster, id, `Uncordon ${node.name}, unless it was cordoned before`), actions };
}

/**
 * Every `rke up` uncordons all nodes, so the cordons are recorded before it runs. A later step restores them, and also
 * those of an interrupted drain. `hasRecordedCordons` says that a node's record has a cordon state to restore.
 */
export function preserveCordons(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Node[],
  hasRecordedCordons: boolean,
): Step[] {
  const startsAllNodes = ({ phase, node }: Step): boolean => phase === 'start' && node === null;
  const access = steps.findLast(({ phase }) => phase === 'access');
  if (access === undefined || members.length === 0 || !(hasRecordedCordons || steps.some(startsAllNodes)))
    return [...steps];
  const target = toClusterNodes(cluster, members);
  const restore: Step = {
    ...makeKubectlStep(cluster, 'cordons', 'Restore which nodes were cordoned'),
    phase: 'policy',
    conditions: [{ kind: 'cordons-restored' }],
    actions: [{ kind: 'restore-cordons', ...target }],
  };
  const prepare: Action[] = [...access.actions, { kind: 'note-cordons', mayBeDown: true, ...target }];
  return steps.flatMap((step) =>
    step === access ? [step, restore] : startsAllNodes(step) ? { ...step, prepare } : step,
  );
}

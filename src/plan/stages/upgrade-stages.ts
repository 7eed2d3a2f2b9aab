import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatMinor, formatReleaseName, type Node } from '../../model/cluster.ts';
import type { Condition, Stage, Step } from '../../model/step.ts';
import { makeDrainStep, makeUncordonStep, toClusterNodes } from './drain.ts';
import { dropEmptyStages, filterByPhase, planStages, toParallelStage } from './stages.ts';

/** The state of a node of the running cluster. */
export interface Member {
  node: Node;
  release: string;
  /** The release of the node's newest binary, which is ahead of `release` in the middle of an upgrade. */
  newestRelease: string;
  /** The node has been drained for an upgrade, and is not back yet. */
  isUpgrading: boolean;
  isCurrent: boolean;
  /** The node was drained for the plan's release, after a snapshot had been saved. */
  hasSnapshot: boolean;
  /** The node was drained for a reboot that is no longer pending, and has not been seen Ready since. */
  isReturningFromReboot: boolean;
  hasRecordedCordon: boolean;
}

/** Builds the kubectl steps that run before and after each node's own upgrade steps. */
class RollingUpgrade {
  private readonly nodes: readonly Node[];
  private readonly common: Pick<Step, 'phase' | 'node' | 'conditions' | 'actions'>;
  private readonly release: string;

  constructor(
    private readonly cluster: Cluster,
    members: readonly Member[],
  ) {
    const { node } = DISTROS[cluster.distro].addons.getContext(cluster).access;
    [this.nodes, this.release] = [members.map((member) => member.node), formatReleaseName(cluster.release)];
    this.common = { phase: 'upgrade', node, conditions: [], actions: [] };
  }

  /** No further node is upgraded while any node is not Ready. */
  checkHealth(id: string): Step {
    return {
      ...this.common,
      id: `health ${id}`,
      title: 'Check that every node is ready',
      result: [this.buildReadyCondition(this.nodes)],
      waitsForResult: true,
      advice: 'The upgrade does not continue while a node is not Ready.',
    };
  }

  drain(node: Node): Step {
    const marksNodes = { as: 'upgrading', nodes: [node.name], release: this.release } as const;
    return { ...makeDrainStep(this.cluster, this.nodes, node), phase: 'upgrade', marksNodes };
  }

  waitForRelease(nodes: readonly Node[]): Step {
    const { tag, minor } = this.cluster.release;
    return {
      ...this.common,
      id: `arrive ${nodes.map(({ name }) => name).join(' ')}`,
      title: `Wait until ${nodes.length > 1 ? 'every node' : nodes[0]?.name} is ready on ${this.release}`,
      result: [this.buildReadyCondition(nodes, tag?.replace(/[+-].*/, '') ?? `v${formatMinor(minor)}`)],
      waitsForResult: true,
      advice: 'The upgrade does not continue until each upgraded node is Ready.',
    };
  }

  uncordon(node: Node): Step {
    const marksNodes = { as: 'upgraded', nodes: [node.name], release: this.release } as const;
    return { ...makeUncordonStep(this.cluster, this.nodes, node), phase: 'upgrade', marksNodes };
  }

  private buildReadyCondition(nodes: readonly Node[], version?: string): Condition {
    const { kubectl, nodes: named } = toClusterNodes(this.cluster, nodes);
    return { kind: 'named-nodes-ready', kubectl, names: named.map(({ name }) => name), version };
  }
}

/**
 * The snapshot of a resumed upgrade has another name, so that it never replaces the one from before the upgrade began.
 */
function buildSnapshotSteps(cluster: Cluster, isResumed: boolean): Step[] {
  const release = formatReleaseName(cluster.release);
  const name = `before-${release.replaceAll('+', '-')}${isResumed ? '-resumed' : ''}`;
  const snapshot = DISTROS[cluster.distro].datastore?.planSnapshot(cluster, name);
  const step = {
    id: 'snapshot',
    title: `Save a snapshot before ${release}`,
    phase: 'upgrade',
    conditions: [],
  } as const;
  return snapshot === undefined ? [] : [{ ...step, ...snapshot }];
}

function listNodeUpgradeSteps(cluster: Cluster, steps: readonly Step[], node: Node): Step[] {
  const installSteps = filterByPhase(steps, 'install', 'start').filter((step) => step.node === node.name);
  const upgradeSteps = DISTROS[cluster.distro].lifecycle.upgrade?.planNodeSteps?.(cluster, node);
  if (upgradeSteps === undefined) return installSteps;
  // The new release changes these steps' inputs, but the upgrade steps have applied that change, so it is no error.
  const acceptingNewInputs = installSteps.flatMap((step): Step[] =>
    step.ifInputsChanged ? [{ ...step, ifInputsChanged: { ...step.ifInputsChanged, severity: 'info' } }] : [],
  );
  return [...upgradeSteps, ...acceptingNewInputs];
}

/** Returns no step if the cluster does not exist yet, or if no node is about to join it. */
function listJoinPreparations(cluster: Cluster, steps: readonly Step[], members: readonly Member[]): Step[] {
  const isJoining = ({ name }: Node): boolean =>
    filterByPhase(steps, 'start').some(({ node }) => node === name) && !members.some(({ node }) => node.name === name);
  const joining = members.length === 0 ? [] : cluster.nodes.filter(isJoining);
  const step = joining.length > 0 ? DISTROS[cluster.distro].lifecycle.prepareJoin?.(cluster, joining) : undefined;
  return step === undefined ? [] : [step];
}

export interface UpgradeSteps {
  /** The checks and the snapshot, before any node is changed. */
  opening: Step[];
  /** Empty unless the distribution upgrades all nodes in one step, in which case there are no `turns`. */
  allAtOnce: Step[];
  turns: { node: Node; steps: Step[] }[];
}

/** Plans the steps that upgrade the members that are `behind`, in that order. */
export function planUpgradeSteps(
  cluster: Cluster,
  steps: readonly Step[],
  members: readonly Member[],
  behind: readonly Member[],
): UpgradeSteps {
  const upgrade = new RollingUpgrade(cluster, members);
  const access = filterByPhase(steps, 'access');
  const isResumed = behind.length < members.length || behind.some(({ isUpgrading }) => isUpgrading);
  // An upgraded node does not prove that a snapshot exists, because the user may have upgraded it manually.
  const snapshot =
    isResumed && members.some(({ hasSnapshot }) => hasSnapshot) ? [] : buildSnapshotSteps(cluster, isResumed);
  const [halfUpgraded] = behind.filter(({ isUpgrading }) => isUpgrading);
  // The node that saves the snapshot may be down in the middle of its own upgrade.
  const isSnapshotLate = snapshot.some(
    ({ node }) => node === halfUpgraded?.node.name && halfUpgraded.newestRelease !== halfUpgraded.release,
  );
  const [earlySnapshot, lateSnapshot] = isSnapshotLate ? [[], snapshot] : [snapshot, []];
  const nodes = behind.map(({ node }) => node);
  const preparations = DISTROS[cluster.distro].lifecycle.upgrade?.prepare?.(cluster, nodes) ?? [];
  // A half-upgraded node may run the API server, so it is finished before any step that needs the API.
  const opening = [
    ...(halfUpgraded ? [] : [...access, upgrade.checkHealth('first')]),
    ...earlySnapshot,
    ...preparations,
  ];
  const allNodeSteps = filterByPhase(steps, 'start').filter(({ node }) => node === null);
  if (allNodeSteps.length === 0) {
    const turns = behind.map(({ node, isUpgrading }, index) => ({
      node,
      steps: [
        ...(isUpgrading ? [] : [...(index === 0 ? [] : [upgrade.checkHealth(node.name)]), upgrade.drain(node)]),
        ...listNodeUpgradeSteps(cluster, steps, node),
        ...(index === 0 && isUpgrading ? access : []),
        upgrade.waitForRelease([node]),
        ...(index === 0 ? lateSnapshot : []),
        upgrade.uncordon(node),
      ],
    }));
    return { opening, allAtOnce: [], turns };
  }
  const upgraded = { nodes: nodes.map(({ name }) => name), release: formatReleaseName(cluster.release) };
  return {
    // rke upgrades all nodes in one step, and may be interrupted while some are not Ready.
    opening: opening.map(
      (step, index): Step =>
        index === opening.length - 1 ? { ...step, marksNodes: { as: 'upgrading', ...upgraded } } : step,
    ),
    allAtOnce: [
      ...allNodeSteps,
      ...(halfUpgraded ? access : []),
      {
        ...upgrade.waitForRelease(nodes),
        actions: [{ kind: 'restore-cordons', ...toClusterNodes(cluster, nodes) }],
        marksNodes: { as: 'upgraded', ...upgraded },
      },
    ],
    turns: [],
  };
}

/**
 * Plans the stages for a running cluster: it upgrades each node that is behind, then continues as `planStages` does.
 */
export function planStagesWithUpgrade(cluster: Cluster, steps: readonly Step[], members: readonly Member[]): Stage[] {
  const behind = members
    .filter(({ isCurrent, isUpgrading }) => !isCurrent || isUpgrading)
    .toSorted((a, b) => Number(b.isUpgrading) - Number(a.isUpgrading));
  if (behind.length === 0) return planStages(cluster, [...steps, ...listJoinPreparations(cluster, steps, members)]);
  const { opening, allAtOnce, turns } = planUpgradeSteps(cluster, steps, members, behind);
  const isCoveredByUpgrade = (step: Step): boolean =>
    step.node === null || behind.some(({ node }) => node.name === step.node);
  const rest = steps.filter(
    (step) =>
      step.phase !== 'host' && !(filterByPhase([step], 'install', 'start').length > 0 && isCoveredByUpgrade(step)),
  );
  // The kubeconfig is checked again, because a restart may renew its keys.
  const remaining = rest.map((step) => (step.phase === 'access' ? { ...step } : step));
  return dropEmptyStages([
    toParallelStage(filterByPhase(steps, 'host')),
    [[...opening, ...allAtOnce, ...turns.flatMap((turn) => turn.steps)]],
    ...planStages(cluster, remaining),
  ]);
}

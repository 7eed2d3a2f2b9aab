import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, minorName, type Node, releaseName } from '../../model/cluster.ts';
import type { Condition, Stage, Step } from '../../model/step.ts';
import { addressNodes, makeDrainStep, makeUncordonStep } from './drain.ts';
import { inPhase, sideBySide, stagesOf, withoutEmpty } from './stages.ts';

/** Where a node of the running cluster stands. */
export interface Member {
  node: Node;
  release: string;
  /** That of its newest program, which is ahead of `release` in mid-upgrade. */
  newest: string;
  /** It has been drained, and is not back yet. */
  isMoving: boolean;
  isCurrent: boolean;
  /** It was drained for the plan's release, after a snapshot had been saved. */
  hasSnapshot: boolean;
  /** It was drained for a reboot that is no longer due, and has not been seen Ready since. */
  isAwaitedBack: boolean;
  hasCordonNote: boolean;
}

/** The steps around a node's own, which run where kubectl does. */
class RollingUpgrade {
  private readonly nodes: readonly Node[];
  private readonly common: Pick<Step, 'phase' | 'node' | 'holds' | 'actions'>;
  private readonly release: string;

  constructor(
    private readonly cluster: Cluster,
    members: readonly Member[],
  ) {
    const { node } = DISTROS[cluster.distro].addons.getContext(cluster).access;
    [this.nodes, this.release] = [members.map((member) => member.node), releaseName(cluster.release)];
    this.common = { phase: 'upgrade', node, holds: [], actions: [] };
  }

  /** Nothing more is moved while a node is unwell. */
  health(id: string): Step {
    return {
      ...this.common,
      id: `health ${id}`,
      title: 'Check that every node is ready',
      result: [this.ready(this.nodes)],
      waits: true,
      advice: 'The upgrade goes no further until that node is Ready.',
    };
  }

  drain(node: Node): Step {
    const marks = { as: 'moving', nodes: [node.name], release: this.release } as const;
    return { ...makeDrainStep(this.cluster, this.nodes, node), phase: 'upgrade', marks };
  }

  arrival(nodes: readonly Node[]): Step {
    const { tag, minor } = this.cluster.release;
    return {
      ...this.common,
      id: `arrive ${nodes.map(({ name }) => name).join(' ')}`,
      title: `Wait until ${nodes.length > 1 ? 'every node' : nodes[0]?.name} is ready on ${this.release}`,
      result: [this.ready(nodes, tag?.replace(/[+-].*/, '') ?? `v${minorName(minor)}`)],
      waits: true,
      advice: 'The upgrade goes no further until it is.',
    };
  }

  uncordon(node: Node): Step {
    const marks = { as: 'moved', nodes: [node.name], release: this.release } as const;
    return { ...makeUncordonStep(this.cluster, this.nodes, node), phase: 'upgrade', marks };
  }

  private ready(nodes: readonly Node[], version?: string): Condition {
    const { kubectl, nodes: named } = addressNodes(this.cluster, nodes);
    return { kind: 'named-nodes-ready', kubectl, names: named.map(({ name }) => name), version };
  }
}

/** The snapshot of a resumed upgrade has another name, so that it never replaces one from before any node moved. */
function snapshotSteps(cluster: Cluster, isResumed: boolean): Step[] {
  const release = releaseName(cluster.release);
  const name = `before-${release.replaceAll('+', '-')}${isResumed ? '-resumed' : ''}`;
  const snapshot = DISTROS[cluster.distro].datastore?.planSnapshot(cluster, name);
  const step = { id: 'snapshot', title: `Save a snapshot before ${release}`, phase: 'upgrade', holds: [] } as const;
  return snapshot === undefined ? [] : [{ ...step, ...snapshot }];
}

function ownSteps(cluster: Cluster, steps: readonly Step[], node: Node): Step[] {
  const usual = inPhase(steps, 'install', 'start').filter((step) => step.node === node.name);
  const special = DISTROS[cluster.distro].lifecycle.upgrade?.nodeSteps?.(cluster, node);
  if (special === undefined) return usual;
  // The new release is a change of their inputs, and one that has been made.
  const noted = usual.flatMap((step): Step[] =>
    step.ifInputsChanged ? [{ ...step, ifInputsChanged: { ...step.ifInputsChanged, severity: 'info' } }] : [],
  );
  return [...special, ...noted];
}

/** None where the cluster is yet to be made, or no node is about to join it. */
function listJoinPreparations(cluster: Cluster, steps: readonly Step[], members: readonly Member[]): Step[] {
  const isJoining = ({ name }: Node): boolean =>
    inPhase(steps, 'start').some(({ node }) => node === name) && !members.some(({ node }) => node.name === name);
  const joining = members.length === 0 ? [] : cluster.nodes.filter(isJoining);
  const step = joining.length > 0 ? DISTROS[cluster.distro].lifecycle.prepareJoin?.(cluster, joining) : undefined;
  return step === undefined ? [] : [step];
}

/** The stages of a plan on a running cluster: those of `stagesOf`, after any node that is behind has been moved. */
export function stagesWithUpgrade(cluster: Cluster, steps: readonly Step[], members: readonly Member[]): Stage[] {
  const behind = members
    .filter(({ isCurrent, isMoving }) => !isCurrent || isMoving)
    .toSorted((a, b) => Number(b.isMoving) - Number(a.isMoving));
  if (behind.length === 0) return stagesOf(cluster, [...steps, ...listJoinPreparations(cluster, steps, members)]);
  const escort = new RollingUpgrade(cluster, members);
  const access = inPhase(steps, 'access');
  const isResumed = behind.length < members.length || behind.some(({ isMoving }) => isMoving);
  // Nodes that are ahead prove no snapshot: somebody may have upgraded them by hand.
  const snapshot = isResumed && members.some(({ hasSnapshot }) => hasSnapshot) ? [] : snapshotSteps(cluster, isResumed);
  const [halfway] = behind.filter(({ isMoving }) => isMoving);
  // The node that saves it may be down in the middle of its own upgrade.
  const isSnapshotLate = snapshot.some(({ node }) => node === halfway?.node.name && halfway.newest !== halfway.release);
  const [early, late] = isSnapshotLate ? [[], snapshot] : [snapshot, []];
  const nodes = behind.map(({ node }) => node);
  const preparations = DISTROS[cluster.distro].lifecycle.upgrade?.prepare?.(cluster, nodes) ?? [];
  // A node that was left halfway may be the one with the API, so it comes before all that needs that.
  const opening = [...(halfway ? [] : [...access, escort.health('first')]), ...early, ...preparations];
  const rollers = inPhase(steps, 'start').filter(({ node }) => node === null);
  const release = releaseName(cluster.release);
  const moves: Step[] =
    rollers.length > 0
      ? [
          ...rollers,
          ...(halfway ? access : []),
          {
            ...escort.arrival(nodes),
            actions: [{ kind: 'restore-cordons', ...addressNodes(cluster, nodes) }],
            marks: { as: 'moved', nodes: nodes.map(({ name }) => name), release },
          },
        ]
      : behind.flatMap(({ node, isMoving }, index) => [
          ...(isMoving ? [] : [...(index === 0 ? [] : [escort.health(node.name)]), escort.drain(node)]),
          ...ownSteps(cluster, steps, node),
          ...(index === 0 && isMoving ? access : []),
          escort.arrival([node]),
          ...(index === 0 ? late : []),
          escort.uncordon(node),
        ]);
  // rke moves all nodes in one step, and may be cut off with some unwell.
  const marked = opening.map(
    (step, index): Step =>
      rollers.length > 0 && index === opening.length - 1
        ? { ...step, marks: { as: 'moving', nodes: nodes.map(({ name }) => name), release } }
        : step,
  );
  const isMoved = (step: Step): boolean => step.node === null || nodes.some(({ name }) => name === step.node);
  const rest = steps.filter(
    (step) => step.phase !== 'host' && !(inPhase([step], 'install', 'start').length > 0 && isMoved(step)),
  );
  // The kubeconfig is looked at again, since a restart may renew its keys.
  const again = rest.map((step) => (step.phase === 'access' ? { ...step } : step));
  return withoutEmpty([sideBySide(inPhase(steps, 'host')), [[...marked, ...moves]], ...stagesOf(cluster, again)]);
}

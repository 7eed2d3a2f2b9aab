import type { Cluster } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { preserveCordons } from './drain.ts';
import { filterByPhase } from './stages.ts';
import { type Member, planUpgradeSteps, type UpgradeSteps } from './upgrade-stages.ts';

/** The steps of an upgrade, for a user who types them. */
export interface ManualUpgrade {
  /** The steps before the first node's turn. They are all the steps if the distribution upgrades every node at once. */
  opening: Step[];
  /** For each node in order, its steps from the drain to the uncordon. */
  turns: UpgradeSteps['turns'];
  /** The step of the plan from which `apply` continues afterwards. */
  closing: Step | undefined;
}

/** `apply` skips these on a running node, but a user who types the steps checks no conditions. */
function isDoneOnRunningNode({ isOnlyForNewNodes, ifInputsChanged, actions }: Step): boolean {
  const writesToken = actions.some(({ kind }) => kind === 'hand-over');
  return isOnlyForNewNodes === true || ifInputsChanged !== undefined || writesToken;
}

/** Plans what `apply` does for a healthy cluster in which every node of the spec runs `release`. */
export function planManualUpgrade(cluster: Cluster, planned: readonly Step[], release: string): ManualUpgrade {
  const members = cluster.nodes.map(
    (node): Member => ({
      node,
      release,
      newestRelease: release,
      isUpgrading: false,
      isCurrent: false,
      hasSnapshot: false,
      isReturningFromReboot: false,
      hasRecordedCordon: false,
    }),
  );
  const { opening, turns, allAtOnce } = planUpgradeSteps(
    cluster,
    preserveCordons(cluster, planned, cluster.nodes, false),
    members,
    members,
  );
  const toTyped = (steps: readonly Step[]): Step[] =>
    steps
      .filter((step) => !isDoneOnRunningNode(step) && step.actions.length + (step.result?.length ?? 0) > 0)
      .map((step) => ({
        ...step,
        actions: [...(step.prepare ?? []).filter(({ kind }) => kind === 'note-cordons'), ...step.actions],
      }));
  return {
    opening: toTyped([...opening, ...allAtOnce]),
    turns: turns.map(({ node, steps }) => ({ node, steps: toTyped(steps) })),
    closing: filterByPhase(planned, 'access')[0],
  };
}

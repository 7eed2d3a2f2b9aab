import { DISTROS } from '../../distros/distros.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Action, Step } from '../../model/step.ts';
import type { NodeProvider } from '../providers/provider.ts';

export interface ApplyScope {
  isPossible: boolean;
  /** The steps that can run. If `isPossible` is false, this is all steps, so that they can be shown. */
  steps: Step[];
  findings: Finding[];
}

const MANUAL_STEPS_HINT = "The folder's README.md lists the commands to run manually.";

/** Finds the steps that `apply` can run. It changes only the nodes that have a `host`. */
export function findScope({ cluster, steps }: Plan, { hasOwnHosts }: NodeProvider): ApplyScope {
  const distro = DISTROS[cluster.distro];
  const [first] = cluster.nodes;
  if (hasOwnHosts && !distro.nodes.hasOwnSsh && first.host === undefined) {
    const message = `The first control plane, ${first.name}, has no host, so there is no machine to set up.`;
    const fix = `Add host: user@address or host: local to the node. ${MANUAL_STEPS_HINT}`;
    return { isPossible: false, steps, findings: [{ id: 'cannot-apply', severity: 'error', message, fix }] };
  }
  const isReachable = ({ node }: Step): boolean =>
    node === null || cluster.nodes.find(({ name }) => name === node)?.host !== undefined;
  const nodesWithoutHost = new Set(steps.filter((step) => !isReachable(step)).map(({ node }) => node ?? ''));
  return {
    isPossible: true,
    steps: steps.filter(isReachable),
    findings: [...nodesWithoutHost].map((host) => ({
      id: 'steps-left',
      severity: 'warning',
      message: 'This node has no host, so you have to run its steps manually.',
      fix: `Add host: user@address to the node. ${MANUAL_STEPS_HINT}`,
      host,
    })),
  };
}

function needsRoot(action: Action): boolean {
  if ('command' in action) return action.command.root === true;
  if (action.kind === 'kubeconfig') return action.from.root === true && action.remote === undefined;
  return !['pipe', 'note-cordons', 'restore-cordons', 'update-nodes'].includes(action.kind);
}

/** The nodes on which a step needs root; `null` is the workstation. */
export function listNodesNeedingRoot(steps: readonly Step[]): Set<string | null> {
  return new Set(steps.filter(({ actions }) => actions.some(needsRoot)).map(({ node }) => node));
}

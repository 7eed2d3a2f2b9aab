import { DISTROS } from '../../distros/distros.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Action, Step } from '../../model/step.ts';
import type { NodeProvider } from '../providers/provider.ts';

export interface Scope {
  isPossible: boolean;
  /** Those that can run; where none can, all of them, to be shown. */
  steps: Step[];
  findings: Finding[];
}

const BY_HAND = "The folder's README.md has the steps as commands to type.";

/** `apply` changes the nodes that have a `host`. */
export function findScope({ cluster, steps }: Plan, { hasOwnHosts }: NodeProvider): Scope {
  const distro = DISTROS[cluster.distro];
  const [first] = cluster.nodes;
  if (hasOwnHosts && !distro.nodes.hasOwnSsh && first.host === undefined) {
    const message = `The first control plane, ${first.name}, has no host, so there is no machine to set up.`;
    const fix = `Give it host: user@address, or host: local. ${BY_HAND}`;
    return { isPossible: false, steps, findings: [{ id: 'cannot-apply', severity: 'error', message, fix }] };
  }
  const isReached = ({ node }: Step): boolean =>
    node === null || cluster.nodes.find(({ name }) => name === node)?.host !== undefined;
  const left = new Set(steps.filter((step) => !isReached(step)).map(({ node }) => node ?? ''));
  return {
    isPossible: true,
    steps: steps.filter(isReached),
    findings: [...left].map((host) => ({
      id: 'steps-left',
      severity: 'warning',
      message: 'This node has no host, so its own steps are left to you.',
      fix: `Give it host: user@address. ${BY_HAND}`,
      host,
    })),
  };
}

function needsRoot(action: Action): boolean {
  if ('command' in action) return action.command.root === true;
  if (action.kind === 'kubeconfig') return action.from.root === true && action.remote === undefined;
  return !['pipe', 'note-cordons', 'restore-cordons'].includes(action.kind);
}

/** The nodes on which a step needs root; `null` is the workstation. */
export function listNodesNeedingRoot(steps: readonly Step[]): Set<string | null> {
  return new Set(steps.filter(({ actions }) => actions.some(needsRoot)).map(({ node }) => node));
}

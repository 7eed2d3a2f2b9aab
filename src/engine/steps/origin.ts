import type { Origin } from '../../diagnose/origin-hints.ts';
import { findKindCluster } from '../../distros/kind/names.ts';
import type { RunContext } from '../context.ts';
import { formatOwnCommand } from '../own-command.ts';

/**
 * Describes the machine that a step's advice is for: `nodeName`, or else any node. The spec of an existing cluster says
 * nothing about its machines, so for that it is what the nodes have `reported`.
 */
export function describeOrigin({ cluster }: RunContext, nodeName: string | null, reported?: Origin): Origin {
  const explainCommand = formatOwnCommand('explain');
  if (cluster.distro === 'existing')
    return { distro: reported?.distro ?? cluster.distro, family: reported?.family ?? null, explainCommand };
  const nodes = cluster.nodes.filter(({ name }) => nodeName === null || name === nodeName);
  const findShared = <T>(values: readonly T[]): T | undefined => (new Set(values).size === 1 ? values[0] : undefined);
  return {
    distro: cluster.distro,
    family: findShared(nodes.map(({ facts }) => facts?.os.family)) ?? null,
    role: findShared(nodes.map(({ role }) => role)),
    kindCluster: findKindCluster(cluster),
    explainCommand,
  };
}

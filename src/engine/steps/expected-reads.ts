import type { BatchedCommand } from '../../host/host.ts';
import { buildReadFileCommand } from '../../host/transport/shell-files.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import type { Step } from '../../model/step.ts';
import { READ_RECORD } from '../connected-node.ts';
import type { ClusterContext } from '../context.ts';
import { ReadAheadHost } from '../read-ahead.ts';
import { CHECKSUMS_FILE } from '../state/checksums.ts';
import { listStateFileCopies } from '../state/state-files.ts';
import { listConditionReads } from './conditions.ts';

/** Lists what the steps' conditions read from `node`. A worker's step may read the token from a control plane. */
function listStepReads(steps: readonly Step[], node: string): BatchedCommand[] {
  return steps
    .flatMap((step) => step.conditions.flatMap((condition) => listConditionReads(condition, step.node)))
    .filter((read) => read.node === node);
}

/**
 * Lets the checks before the lock share one round trip. It covers `command`, which runs on every node, and the read of
 * the kubeconfig, which is needed to identify the cluster and to compare its objects.
 */
export function expectReadsBeforeLock({ nodes }: ClusterContext, steps: readonly Step[], command: Command): void {
  const accessSteps = steps.filter(({ phase }) => phase === 'access');
  for (const [node, { host, record }] of nodes)
    if (host instanceof ReadAheadHost)
      host.expect(record?.hasStarted ? [{ command }, ...listStepReads(accessSteps, node)] : []);
}

/** Lists what `apply` reads from a node under the lock if nothing needs to change. A new node always needs changes. */
export function listReadsUnderLock(
  { nodes }: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  node: string,
): BatchedCommand[] {
  if (!nodes.get(node)?.record?.hasStarted) return [];
  const fileReads = [CHECKSUMS_FILE, ...listStateFileCopies(cluster)].map((path) => buildReadFileCommand(path, true));
  return [...[READ_RECORD, ...fileReads].map((command) => ({ command })), ...listStepReads(steps, node)];
}

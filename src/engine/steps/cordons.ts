import type { ClusterNodes, Warn } from '../../model/step.ts';
import { findFailureCause, query, runOrFail } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { buildGetNodesCommand, findNode } from './node-status.ts';
import { parseApiObjects } from './readiness.ts';

/** Records whether each node is cordoned. An earlier value is kept, because an interrupted run may have cordoned it. */
export async function recordCordons(
  context: StepContext,
  target: ClusterNodes & { mayBeDown?: boolean },
  warn: Warn,
): Promise<void> {
  const command = buildGetNodesCommand(target);
  const result = await query(context, command);
  context.signal.throwIfAborted();
  if (result.exitCode !== 0) {
    const cause = findFailureCause(command, result);
    if (!target.mayBeDown) throw new StepError(cause);
    return warn({
      id: 'cordons-unknown',
      severity: 'warning',
      message: `Cannot read which nodes are cordoned, so this step may uncordon them: ${cause}`,
      fix: 'If you had cordoned a node, cordon it again.',
    });
  }
  const objects = parseApiObjects(result.stdout);
  for (const { node, name } of target.nodes) {
    const object = findNode(objects, name);
    if (object === undefined) continue;
    await context.stateStore.update([node], (record) => {
      record.wasCordoned ??= object.spec?.unschedulable === true;
    });
  }
}

export async function restoreCordons(context: StepContext, { kubectl, nodes }: ClusterNodes): Promise<void> {
  for (const { node, name } of nodes) {
    const { wasCordoned, movingTo } = context.nodes.get(node)?.record ?? {};
    // A record in mid-upgrade without `wasCordoned` was written before that field existed. Its drain cordoned the node.
    if (wasCordoned === undefined && movingTo === undefined) continue;
    await runOrFail(context, { argv: [...kubectl, wasCordoned ? 'cordon' : 'uncordon', name] });
    if (wasCordoned) context.report(`${name} stays cordoned, as it was before`);
    // In an upgrade, `wasCordoned` is cleared together with `movingTo`, so that the case above never applies.
    if (movingTo === undefined)
      await context.stateStore.update([node], (record) => Object.assign(record, { wasCordoned: undefined }));
  }
}

import type { ClusterNodes, Warn } from '../../model/step.ts';
import { complaintOf, query, runOrFail } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { findNode, listNodesCommand } from './node-status.ts';
import { objectsOf } from './readiness.ts';

/** An earlier note stands: the cordon that is there now may be that of a run that was cut off. */
export async function noteCordons(
  attempt: StepContext,
  target: ClusterNodes & { mayBeDown?: boolean },
  warn: Warn,
): Promise<void> {
  const command = listNodesCommand(target);
  const result = await query(attempt, command);
  attempt.signal.throwIfAborted();
  if (result.exitCode !== 0) {
    const cause = complaintOf(command, result);
    if (!target.mayBeDown) throw new StepError(cause);
    return warn({
      id: 'cordons-unknown',
      severity: 'warning',
      message: `The API server did not say which nodes are cordoned, and this step may uncordon them: ${cause}`,
      fix: 'If you had cordoned a node, cordon it again.',
    });
  }
  const objects = objectsOf(result.stdout);
  for (const { node, name } of target.nodes) {
    const object = findNode(objects, name);
    if (object === undefined) continue;
    await attempt.ledgers.update([node], (record) => {
      record.wasCordoned ??= object.spec?.unschedulable === true;
    });
  }
}

export async function restoreCordons(attempt: StepContext, { kubectl, nodes }: ClusterNodes): Promise<void> {
  for (const { node, name } of nodes) {
    const { wasCordoned, movingTo } = attempt.sites.get(node)?.record ?? {};
    // A record in mid-upgrade without a note is from before there were notes, and its drain has cordoned the node.
    if (wasCordoned === undefined && movingTo === undefined) continue;
    await runOrFail(attempt, { argv: [...kubectl, wasCordoned ? 'cordon' : 'uncordon', name] });
    if (wasCordoned) attempt.report(`${name} stays cordoned, as it was before`);
    // In an upgrade the note goes together with `movingTo`, so that the case above never applies to it.
    if (movingTo === undefined)
      await attempt.ledgers.update([node], (record) => Object.assign(record, { wasCordoned: undefined }));
  }
}

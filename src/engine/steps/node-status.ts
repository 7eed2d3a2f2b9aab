import type { Command } from '../../model/command.ts';
import type { ClusterNodes } from '../../model/step.ts';
import { type ClusterContext, on } from '../context.ts';
import { HostLost } from '../errors.ts';
import { type ApiObject, namedNodesVerdict, type Verdict } from './readiness.ts';
import { bootOf } from './reboot.ts';

export interface NodeObject extends ApiObject {
  spec?: ApiObject['spec'] & { unschedulable?: boolean };
  status?: ApiObject['status'] & { nodeInfo?: { bootID?: string } };
}

/** The request has a timeout, because the API server may be on a node that is shutting down. */
export function listNodesCommand({ kubectl }: ClusterNodes): Command {
  return { argv: [...kubectl, 'get', 'nodes', '--request-timeout=20s', '--output', 'json'] };
}

export function findNode(objects: readonly NodeObject[], name: string): NodeObject | undefined {
  return objects.find(({ metadata }) => metadata?.name === name);
}

/**
 * A Node keeps its last status for most of a minute after its machine has gone down, and a reboot can be quicker. The
 * kubelet reports the boot id together with its conditions, so that id distinguishes a fresh status from a stale one.
 */
export async function checkReadySinceBoot(
  context: ClusterContext,
  objects: readonly NodeObject[],
  { nodes, unlessDown }: ClusterNodes & { unlessDown?: string },
): Promise<Verdict> {
  const isDown = (name: string): boolean =>
    findNode(objects, name) !== undefined && !namedNodesVerdict(objects, { names: [name] }).holds;
  if (unlessDown !== undefined && isDown(unlessDown)) return { holds: true, status: '' };
  const ready = namedNodesVerdict(objects, { names: nodes.map(({ name }) => name) });
  if (!ready.holds) return ready;
  const problems = await Promise.all(
    nodes.map(async ({ node, name }) => {
      try {
        const isFresh = findNode(objects, name)?.status?.nodeInfo?.bootID === (await bootOf(on(context, node)));
        return isFresh ? [] : [`${name} has not reported since it booted`];
      } catch (error) {
        if (error instanceof HostLost) return [`${name} does not respond`];
        throw error;
      }
    }),
  );
  return { holds: problems.flat().length === 0, status: problems.flat().join('; ') };
}

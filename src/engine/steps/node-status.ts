import type { Command } from '../../model/command.ts';
import type { ClusterNodes } from '../../model/step.ts';
import { type ClusterContext, toNodeContext } from '../context.ts';
import { HostLostError } from '../errors.ts';
import { type ApiObject, type ConditionResult, checkNamedNodesReady } from './readiness.ts';
import { readBootId } from './reboot.ts';

export interface NodeObject extends ApiObject {
  spec?: ApiObject['spec'] & { unschedulable?: boolean };
  status?: ApiObject['status'] & { nodeInfo?: { bootID?: string } };
}

/** The request has a timeout, because the API server may be on a node that is shutting down. */
export function buildGetNodesCommand({ kubectl }: ClusterNodes): Command {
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
): Promise<ConditionResult> {
  const isDown = (name: string): boolean =>
    findNode(objects, name) !== undefined && !checkNamedNodesReady(objects, { names: [name] }).isMet;
  if (unlessDown !== undefined && isDown(unlessDown)) return { isMet: true, status: '' };
  const ready = checkNamedNodesReady(objects, { names: nodes.map(({ name }) => name) });
  if (!ready.isMet) return ready;
  const problems = await Promise.all(
    nodes.map(async ({ node, name }) => {
      try {
        const isFresh =
          findNode(objects, name)?.status?.nodeInfo?.bootID === (await readBootId(toNodeContext(context, node)));
        return isFresh ? [] : [`${name} has not reported since it booted`];
      } catch (error) {
        if (error instanceof HostLostError) return [`${name} does not respond`];
        throw error;
      }
    }),
  );
  return { isMet: problems.flat().length === 0, status: problems.flat().join('; ') };
}

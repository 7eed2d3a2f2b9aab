import * as z from 'zod/mini';
import { NODE_DIR } from '../../model/step.ts';
import { stepStateShape } from './step-state.ts';
import { formatStored, parseStored } from './stored-json.ts';

/** The record is world-readable, so that `check` needs no root. It contains no secrets. */
export const RECORD_FILE = `${NODE_DIR}/record.json`;

const recordSchema = z.object({
  formatVersion: z.literal(1),
  cluster: z.object({ id: z.string(), name: z.string(), distro: z.string() }),
  node: z.string(),
  /** The same as in the folder's identity file, which can be rebuilt from the records. */
  hasAgentToken: z.optional(z.boolean()),
  role: z.string(),
  /** A digest of the node's machine id, which distinguishes the node from a copy of its disk. */
  machine: z.optional(z.string()),
  /** All nodes of the cluster. They reveal a clone of the folder that is out of date. */
  peers: z.optional(z.array(z.string())),
  /** The settings that cannot change while the cluster runs, by their keys in the spec. */
  fixed: z.record(z.string(), z.string()),
  release: z.string(),
  hasStarted: z.boolean(),
  /** The node has been drained for an upgrade to this release, and is not back in service yet. */
  movingTo: z.optional(z.string()),
  /** The release that the node was last drained for. A snapshot was saved before that drain. */
  snapshotFor: z.optional(z.string()),
  /** The node has been drained for a reboot, and has not been seen Ready since. */
  isRebooting: z.optional(z.boolean()),
  /** Whether the node was cordoned before a drain or `rke up`. It is kept until that state is restored. */
  wasCordoned: z.optional(z.boolean()),
  /** `destroy` has started on this node. */
  isLeaving: z.optional(z.boolean()),
  ...stepStateShape,
});

/** What a node stores about its role in a cluster, and about the changes that were made to it. */
export type NodeRecord = z.infer<typeof recordSchema>;

export function parseNodeRecord(text: string, host: string): NodeRecord {
  const alternativeFix = 'restore the file. Without it, kubeusher cannot tell that the node belongs to this cluster.';
  return parseStored(recordSchema, text, 'record', `${host}:${RECORD_FILE}`, alternativeFix);
}

export function formatNodeRecord(record: NodeRecord): string {
  return formatStored(recordSchema, record);
}

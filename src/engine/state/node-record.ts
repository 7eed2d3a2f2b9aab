import * as z from 'zod/mini';
import { NODE_DIR } from '../../model/step.ts';
import { ledgerShape } from './ledger.ts';
import { parseStored, storedText } from './stored.ts';

/** Readable by all, so that `check` needs no root. It holds no secret. */
export const RECORD_FILE = `${NODE_DIR}/record.json`;

const recordSchema = z.object({
  formatVersion: z.literal(1),
  cluster: z.object({ id: z.string(), name: z.string(), distro: z.string() }),
  node: z.string(),
  /** As in the folder's identity, which can be written anew from here. */
  hasAgentToken: z.optional(z.boolean()),
  role: z.string(),
  /** A digest of its machine id, which tells it from a copy of its disk. */
  machine: z.optional(z.string()),
  /** All nodes of the cluster, by which an outdated clone of the folder is told. */
  peers: z.optional(z.array(z.string())),
  /** What cannot change while the cluster runs, by its key in the spec. */
  fixed: z.record(z.string(), z.string()),
  release: z.string(),
  hasStarted: z.boolean(),
  /** It has been drained for an upgrade to this release, and is not back yet. */
  movingTo: z.optional(z.string()),
  /** The release that it was last drained for. A snapshot was saved before that. */
  snapshotFor: z.optional(z.string()),
  /** It has been drained for a reboot, and has not been seen Ready since. */
  isRebooting: z.optional(z.boolean()),
  /** Whether it was cordoned before a drain or `rke up`. It is kept until the node is that way again. */
  wasCordoned: z.optional(z.boolean()),
  /** `destroy` has begun. */
  isLeaving: z.optional(z.boolean()),
  ...ledgerShape,
});

/** What a node knows about its part in a cluster, and what was done to it. */
export type NodeRecord = z.infer<typeof recordSchema>;

export function parseRecord(text: string, host: string): NodeRecord {
  const orElse = 'restore it: without it, the cluster on that node is not known as this one.';
  return parseStored(recordSchema, text, 'record', `${host}:${RECORD_FILE}`, orElse);
}

export function recordText(record: NodeRecord): string {
  return storedText(recordSchema, record);
}

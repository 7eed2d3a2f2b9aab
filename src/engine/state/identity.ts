import { join } from 'node:path';
import * as z from 'zod/mini';
import { readTextFile } from '../../spec/text-file.ts';
import { writeFolder } from '../folder/write-folder.ts';
import { formatStored, parseStored } from './stored-json.ts';

/** This file is committed, so that every clone of the folder recognises the same cluster. */
export const IDENTITY_FILE = '.kubeusher/cluster.json';

/** The user writes this in place of a machine's digest, once its node has left the cluster. */
export const REMOVED = 'removed';

const existingSchema = z.object({
  /** The UID of kube-system, which lasts as long as the cluster. Absent if the user may not read it. */
  clusterId: z.optional(z.string()),
  /** The namespace for the manifests' objects that name none. */
  namespace: z.string(),
  inventoryNamespace: z.string(),
});

const identitySchema = z.object({
  formatVersion: z.literal(1),
  id: z.string(),
  distro: z.optional(z.string()),
  /** A digest of the cluster's certificate authority. */
  authority: z.optional(z.string()),
  /** Absent if an earlier kubeusher built the cluster, whose k3s or RKE2 workers then use the server's token. */
  hasAgentToken: z.optional(z.boolean()),
  /** Set only for `distro: existing`. */
  existing: z.optional(existingSchema),
  /** For each node that `apply` has claimed: a digest of its machine id, `''` if it has none, or `REMOVED`. */
  machines: z._default(z.record(z.string(), z.string()), () => ({})),
});

/** Which cluster, and which machines, a folder belongs to. */
export type Identity = z.infer<typeof identitySchema>;

/** The existing cluster that a folder installs into. `id` identifies the folder, and names its inventory. */
export type ExistingIdentity = z.infer<typeof existingSchema> & { id: string };

function readIdentityFile(folder: string): Identity | undefined {
  const file = join(folder, IDENTITY_FILE);
  const text = readTextFile(file);
  return text === null
    ? undefined
    : parseStored(identitySchema, text, 'cluster file', file, 'restore it from version control.');
}

/** Reads the identity of the cluster that the folder built, if it built one. */
export function readIdentity(folder: string): Identity | undefined {
  const identity = readIdentityFile(folder);
  return identity?.distro === 'existing' ? undefined : identity;
}

export function readExistingIdentity(folder: string): ExistingIdentity | undefined {
  const identity = readIdentityFile(folder);
  return identity?.existing && { ...identity.existing, id: identity.id };
}

/** Keeps whatever the file says about a cluster that the folder built earlier. */
export function saveExistingIdentity(folder: string, existing: ExistingIdentity | undefined): void {
  const newIdentity = existing && ({ formatVersion: 1, id: existing.id, distro: 'existing', machines: {} } as const);
  const identity = readIdentity(folder) ?? newIdentity;
  saveIdentity(folder, identity && { ...identity, existing });
}

/** Maps each node that was claimed, and has not been removed, to the digest of its machine id. */
export function listClaimedMachines(identity: Identity | undefined): Map<string, string> {
  return new Map(Object.entries(identity?.machines ?? {}).filter(([, machine]) => machine !== REMOVED));
}

export function saveIdentity(folder: string, identity: Identity | undefined): void {
  const text = identity === undefined ? null : formatStored(identitySchema, identity);
  if (text !== readTextFile(join(folder, IDENTITY_FILE))) writeFolder(folder, [{ path: IDENTITY_FILE, text }]);
}

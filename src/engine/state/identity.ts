import { join } from 'node:path';
import * as z from 'zod/mini';
import { readTextFile } from '../../spec/text-file.ts';
import { writeFolder } from '../folder/write-folder.ts';
import { parseStored, storedText } from './stored.ts';

/** It is committed, so that every clone of the folder knows the same cluster as its own. */
export const IDENTITY_FILE = '.kubeusher/cluster.json';

/** A person writes this in place of a machine's digest, once its node has left the cluster. */
export const REMOVED = 'removed';

const existingSchema = z.object({
  /** The UID of kube-system, which lasts as long as the cluster. Absent if the user may not read it. */
  clusterId: z.optional(z.string()),
  /** Where the manifests' objects go that name no namespace. */
  namespace: z.string(),
  inventoryNamespace: z.string(),
});

const identitySchema = z.object({
  formatVersion: z.literal(1),
  id: z.string(),
  distro: z.optional(z.string()),
  /** A digest of the cluster's certificate authority. */
  authority: z.optional(z.string()),
  /** Missing where an earlier kubeusher made the cluster, whose k3s or RKE2 workers have the server's token. */
  hasAgentToken: z.optional(z.boolean()),
  /** For `distro: existing`. */
  existing: z.optional(existingSchema),
  /** For each node that was begun, a digest of its machine id, or `''` if it has none, or `REMOVED`. */
  machines: z._default(z.record(z.string(), z.string()), () => ({})),
});

/** Which cluster, and which machines, a folder belongs to. */
export type Identity = z.infer<typeof identitySchema>;

/** The cluster that a folder adds to. `id` is the folder's own, and names its inventory. */
export type ExistingIdentity = z.infer<typeof existingSchema> & { id: string };

function readIdentityFile(folder: string): Identity | undefined {
  const file = join(folder, IDENTITY_FILE);
  const text = readTextFile(file);
  return text === null
    ? undefined
    : parseStored(identitySchema, text, 'cluster file', file, 'restore it from version control.');
}

/** Of a cluster that the folder built. */
export function readIdentity(folder: string): Identity | undefined {
  const identity = readIdentityFile(folder);
  return identity?.distro === 'existing' ? undefined : identity;
}

export function readExistingIdentity(folder: string): ExistingIdentity | undefined {
  const identity = readIdentityFile(folder);
  return identity?.existing && { ...identity.existing, id: identity.id };
}

/** What the file says about a cluster that the folder once built stays as it is. */
export function saveExistingIdentity(folder: string, existing: ExistingIdentity | undefined): void {
  const own = existing && ({ formatVersion: 1, id: existing.id, distro: 'existing', machines: {} } as const);
  const identity = readIdentity(folder) ?? own;
  saveIdentity(folder, identity && { ...identity, existing });
}

/** The nodes that were begun and have not been removed, with their machines. */
export function machinesIn(identity: Identity | undefined): Map<string, string> {
  return new Map(Object.entries(identity?.machines ?? {}).filter(([, machine]) => machine !== REMOVED));
}

export function saveIdentity(folder: string, identity: Identity | undefined): void {
  const text = identity === undefined ? null : storedText(identitySchema, identity);
  if (text !== readTextFile(join(folder, IDENTITY_FILE))) writeFolder(folder, [{ path: IDENTITY_FILE, text }]);
}

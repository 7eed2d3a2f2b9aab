import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, listControlPlanes } from '../../model/cluster.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { NODE_DIR } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { computeDigest } from '../../util/digest.ts';
import type { ConnectedNode } from '../connected-node.ts';
import type { ClusterContext } from '../context.ts';
import { saveJournal, writePrivateFile } from './journal.ts';

const getCopyPath = (file: string): string => `${NODE_DIR}/state/${file}`;

/** Lists the paths at which the control planes keep their copies of the state files. */
export function listStateFileCopies({ distro }: Cluster): string[] {
  return (DISTROS[distro].lifecycle.stateFiles ?? []).map(getCopyPath);
}

function listConnectedControlPlanes({ nodes }: ClusterContext, cluster: Cluster): ConnectedNode[] {
  return listControlPlanes(cluster).flatMap(({ name }) => nodes.get(name) ?? []);
}

function recordSynced({ folder, journal }: ClusterContext, file: string, text: string): void {
  journal.shared = { ...journal.shared, [file]: computeDigest(text) };
  saveJournal(folder, journal);
}

/**
 * Fetches the control planes' copy of each state file, if it has changed since the last sync or the folder has none. If
 * the folder's copy has changed too, that one is backed up first.
 */
export async function fetchStateFiles(context: ClusterContext, cluster: Cluster): Promise<void> {
  for (const file of DISTROS[cluster.distro].lifecycle.stateFiles ?? []) {
    const [local, shared] = [readTextFile(join(context.folder, file)), context.journal.shared?.[file]];
    const copies = await Promise.all(
      listConnectedControlPlanes(context, cluster).map(({ host }) => host.read(getCopyPath(file), { root: true })),
    );
    const remote = copies.find((copy) => copy !== null);
    if (remote === undefined || (local !== null && computeDigest(remote) === shared)) continue;
    if (local !== null && local !== remote && computeDigest(local) !== shared)
      writePrivateFile(context.folder, `${LOCAL_DIR}/${file}.${computeDigest(local).slice(0, 8)}`, local);
    writePrivateFile(context.folder, file, remote);
    recordSynced(context, file, remote);
  }
}

/** Copies the state files to the control planes. Call it after a failure too: a half-built cluster already has keys. */
export async function storeStateFiles(context: ClusterContext, cluster: Cluster): Promise<void> {
  for (const file of DISTROS[cluster.distro].lifecycle.stateFiles ?? []) {
    const local = readTextFile(join(context.folder, file));
    if (local === null) continue;
    const store = async ({ host }: ConnectedNode): Promise<void> => {
      if ((await host.read(getCopyPath(file), { root: true })) !== local)
        await host.write(getCopyPath(file), local, { mode: 0o600, root: true });
    };
    await Promise.all(listConnectedControlPlanes(context, cluster).map(store));
    recordSynced(context, file, local);
  }
}

import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, listControlPlanes } from '../../model/cluster.ts';
import { LOCAL_DIR, NODE_DIR } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ConnectedNode } from '../connected-node.ts';
import type { ClusterContext } from '../context.ts';
import { digestOf } from './digest.ts';
import { saveJournal, writePrivately } from './journal.ts';

const placeOf = (file: string): string => `${NODE_DIR}/state/${file}`;

/** Lists the paths at which the control planes keep their copies of the state files. */
export function listStateFileCopies({ distro }: Cluster): string[] {
  return (DISTROS[distro].lifecycle.stateFiles ?? []).map(placeOf);
}

function keepers({ sites }: ClusterContext, cluster: Cluster): ConnectedNode[] {
  return listControlPlanes(cluster).flatMap(({ name }) => sites.get(name) ?? []);
}

function noteShared({ folder, journal }: ClusterContext, file: string, text: string): void {
  journal.shared = { ...journal.shared, [file]: digestOf(text) };
  saveJournal(folder, journal);
}

/** Takes the nodes' copy if it has changed since they were last the same. A change of the folder's own is set aside. */
export async function fetchStateFiles(run: ClusterContext, cluster: Cluster): Promise<void> {
  for (const file of DISTROS[cluster.distro].lifecycle.stateFiles ?? []) {
    const [own, shared] = [readTextFile(join(run.folder, file)), run.journal.shared?.[file]];
    const copies = await Promise.all(keepers(run, cluster).map(({ host }) => host.read(placeOf(file), { root: true })));
    const theirs = copies.find((copy) => copy !== null);
    if (theirs === undefined || (own !== null && digestOf(theirs) === shared)) continue;
    if (own !== null && own !== theirs && digestOf(own) !== shared)
      writePrivately(run.folder, `${LOCAL_DIR}/${file}.${digestOf(own).slice(0, 8)}`, own);
    writePrivately(run.folder, file, theirs);
    noteShared(run, file, theirs);
  }
}

/** Also after a failure, since a half-made cluster has its keys too. */
export async function storeStateFiles(run: ClusterContext, cluster: Cluster): Promise<void> {
  for (const file of DISTROS[cluster.distro].lifecycle.stateFiles ?? []) {
    const own = readTextFile(join(run.folder, file));
    if (own === null) continue;
    const store = async ({ host }: ConnectedNode): Promise<void> => {
      if ((await host.read(placeOf(file), { root: true })) !== own)
        await host.write(placeOf(file), own, { mode: 0o600, root: true });
    };
    await Promise.all(keepers(run, cluster).map(store));
    noteShared(run, file, own);
  }
}

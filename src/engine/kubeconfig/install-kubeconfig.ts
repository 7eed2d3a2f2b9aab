import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { readIdentity, saveIdentity } from '../state/identity.ts';
import { saveJournal, writePrivateFile } from '../state/journal.ts';
import {
  computeAuthorityDigest,
  type KubeconfigCredentials,
  mergeKubeconfig,
  parseKubeconfigCredentials,
  removeClusterEntries,
} from './kubeconfig.ts';
import { withKubeconfigLock } from './kubeconfig-lock.ts';

function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** `rewrite` reads the user's kubeconfig, and returns its new text or `undefined` for no change. A symlink is kept. */
async function updateKubeconfig(context: RunContext, rewrite: () => Promise<string | undefined>): Promise<void> {
  const [path] = context.kubeconfigs;
  if (path === undefined || (await rewrite()) === undefined) return;
  // If only the directory is a symlink, both names resolve to the same lock.
  const [name, target] = [join(followLinks(dirname(path)), basename(path)), followLinks(path)];
  await withKubeconfigLock(context, [name, target], async () => {
    // Read the file again, because the previous holder of the lock may have changed it.
    const text = await rewrite();
    if (text !== undefined) await context.workstation.write(target, text, { mode: 0o600 });
  });
}

async function computeMerge(
  { workstation, journal, kubeconfigs }: ClusterContext,
  credentials: KubeconfigCredentials,
  preferredName: string,
): Promise<{ name: string; change?: string }> {
  const files = await Promise.all(kubeconfigs.map(async (path) => ({ path, text: await workstation.read(path) })));
  const { text, name } = mergeKubeconfig(files, credentials, preferredName, {
    name: journal.context,
    cluster: journal.contextCluster,
  });
  return text === files[0]?.text ? { name } : { name, change: text };
}

/** Whether both the folder's private kubeconfig and the user's kubeconfig match the one fetched from the cluster. */
export async function isKubeconfigCurrent(context: ClusterContext, fetched: string): Promise<boolean> {
  const [credentials, { context: contextName }] = [parseKubeconfigCredentials(fetched), context.journal];
  if (credentials === undefined || contextName === undefined) return false;
  return (
    readTextFile(join(context.folder, FOLDER_KUBECONFIG)) === fetched &&
    (await computeMerge(context, credentials, contextName)).change === undefined
  );
}

/** Saves the fetched kubeconfig in the folder, merges it into the user's, and returns the context's name there. */
export async function installKubeconfig(context: RunContext, fetched: string, preferredName: string): Promise<string> {
  const credentials = parseKubeconfigCredentials(fetched);
  if (credentials === undefined) throw new StepError('The distribution did not provide a valid kubeconfig.');
  let name = preferredName;
  await updateKubeconfig(context, async () => {
    const result = await computeMerge(context, credentials, preferredName);
    name = result.name;
    return result.change;
  });
  writePrivateFile(context.folder, FOLDER_KUBECONFIG, fetched);
  saveJournal(context.folder, Object.assign(context.journal, { context: name, contextCluster: credentials.cluster }));
  const identity = readIdentity(context.folder);
  if (identity !== undefined)
    saveIdentity(context.folder, { ...identity, authority: computeAuthorityDigest(credentials.cluster) });
  return name;
}

/** Removes this folder's entry from the user's kubeconfig, if it still points to the cluster it was added for. */
export function removeKubeconfigEntry(context: RunContext): Promise<void> {
  const {
    workstation,
    journal,
    kubeconfigs: [path = ''],
  } = context;
  return updateKubeconfig(context, async () => {
    const text = await workstation.read(path);
    if (text === null || journal.context === undefined) return undefined;
    const rest = removeClusterEntries({ path, text }, journal.context, journal.contextCluster);
    return rest === text ? undefined : rest;
  });
}

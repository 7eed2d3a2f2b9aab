import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FOLDER_KUBECONFIG } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ClusterContext, RunContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { readIdentity, saveIdentity } from '../state/identity.ts';
import { saveJournal, writePrivately } from '../state/journal.ts';
import { authorityOf, type Credentials, credentialsOf, mergeKubeconfig, withoutEntry } from './kubeconfig.ts';
import { withKubeconfigLock } from './kubeconfig-lock.ts';

function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** `rewrite` reads the user's kubeconfig, and gives its new text or nothing. A link to the file stays a link. */
async function updateKubeconfig(run: RunContext, rewrite: () => Promise<string | undefined>): Promise<void> {
  const [path] = run.kubeconfigs;
  if (path === undefined || (await rewrite()) === undefined) return;
  // Where only the folder is a link, both names have the same lock.
  const [name, target] = [join(followLinks(dirname(path)), basename(path)), followLinks(path)];
  await withKubeconfigLock(run, [name, target], async () => {
    // Once more, since whoever held the lock may have changed the file.
    const text = await rewrite();
    if (text !== undefined) await run.workstation.write(target, text, { mode: 0o600 });
  });
}

async function merged(
  { workstation, journal, kubeconfigs }: ClusterContext,
  credentials: Credentials,
  wanted: string,
): Promise<{ name: string; change?: string }> {
  const files = await Promise.all(kubeconfigs.map(async (path) => ({ path, text: await workstation.read(path) })));
  const { text, name } = mergeKubeconfig(files, credentials, wanted, {
    name: journal.context,
    cluster: journal.contextCluster,
  });
  return text === files[0]?.text ? { name } : { name, change: text };
}

/** Whether both the folder's own kubeconfig and the user's have what the cluster hands out now. */
export async function isAdopted(run: ClusterContext, fetched: string): Promise<boolean> {
  const [credentials, { context }] = [credentialsOf(fetched), run.journal];
  if (credentials === undefined || context === undefined) return false;
  return (
    readTextFile(join(run.folder, FOLDER_KUBECONFIG)) === fetched &&
    (await merged(run, credentials, context)).change === undefined
  );
}

/** Gives the context's name in the user's kubeconfig. */
export async function adopt(run: RunContext, fetched: string, wanted: string): Promise<string> {
  const credentials = credentialsOf(fetched);
  if (credentials === undefined) throw new StepError('The distribution gave no kubeconfig.');
  let name = wanted;
  await updateKubeconfig(run, async () => {
    const result = await merged(run, credentials, wanted);
    name = result.name;
    return result.change;
  });
  writePrivately(run.folder, FOLDER_KUBECONFIG, fetched);
  saveJournal(run.folder, Object.assign(run.journal, { context: name, contextCluster: credentials.cluster }));
  const identity = readIdentity(run.folder);
  if (identity !== undefined) saveIdentity(run.folder, { ...identity, authority: authorityOf(credentials.cluster) });
  return name;
}

/** Takes this folder's entry out of the user's kubeconfig, if it still leads to the cluster that was put there. */
export function disown(run: RunContext): Promise<void> {
  const {
    workstation,
    journal,
    kubeconfigs: [path = ''],
  } = run;
  return updateKubeconfig(run, async () => {
    const text = await workstation.read(path);
    if (text === null || journal.context === undefined) return undefined;
    const rest = withoutEntry({ path, text }, journal.context, journal.contextCluster);
    return rest === text ? undefined : rest;
  });
}

import { resolve } from 'node:path';
import { hasReferences } from '../../model/secrets/reference.ts';
import type { Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ClusterContext } from '../context.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { hideFileSecrets } from '../log.ts';

/** A file as it is, and as it would be. */
export interface Preview {
  /** With `node:` before it, for a file on a host. */
  path: string;
  before: string;
  after: string;
  /** Why its text is not shown. */
  unseen?: string;
}

/** What a run would write, in the folder and on the hosts. Only reads. */
export async function previewsOf(
  { folder, sites }: ClusterContext,
  steps: readonly Step[],
  changes: readonly FileChange[],
): Promise<Preview[]> {
  const onDisk = (path: string): string => readTextFile(resolve(folder, path)) ?? '';
  const own = changes
    .filter(({ path }) => !path.startsWith('.kubeusher/'))
    .map(({ path, text }): Preview => ({ path, before: onDisk(path), after: String(text ?? '') }));
  const ofHost = async (node: string, { host }: { host: ClusterContext['host'] }): Promise<Preview[]> => {
    const previews: Preview[] = [];
    for (const action of steps.filter((step) => step.node === node).flatMap(({ actions }) => actions)) {
      if (action.kind !== 'install') continue;
      const path = `${node}:${action.to}`;
      const after = own.find((preview) => preview.path === action.file)?.after ?? onDisk(action.file);
      const before = await host
        .read(action.to)
        .catch(() => host.read(action.to, { root: true }))
        .catch(() => undefined);
      if (before === undefined) previews.push({ path, before: '', after: '', unseen: 'only root can read it' });
      else if (before !== null && (action.secrets !== undefined || hasReferences(after)))
        previews.push({ path, before: '', after: '', unseen: 'it holds credentials' });
      else if (before !== after) previews.push({ path, before: before ?? '', after });
    }
    return previews;
  };
  const previews = [...own, ...(await Promise.all([...sites].map(([node, site]) => ofHost(node, site)))).flat()];
  // A file on a host may be somebody's old config, and one in the folder may hold a secret that is about to be moved.
  return previews.map((one) => ({ ...one, before: hideFileSecrets(one.before), after: hideFileSecrets(one.after) }));
}

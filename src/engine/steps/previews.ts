import { resolve } from 'node:path';
import { hasReferences } from '../../model/secrets/reference.ts';
import { type Step, USER_FILE_STEP } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { ClusterContext } from '../context.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { hideFileSecrets } from '../log.ts';

/** A file's current content, and the content that a run would give it. */
export interface FilePreview {
  /** The path of a file on a host is prefixed with `node:`. */
  path: string;
  before: string;
  after: string;
  /** The reason why the file's content is not shown. */
  hiddenReason?: string;
}

/** Lists the files that a run would write, in the folder and on the hosts. It changes nothing. */
export async function buildFilePreviews(
  { folder, nodes }: ClusterContext,
  steps: readonly Step[],
  changes: readonly FileChange[],
): Promise<FilePreview[]> {
  const readFromDisk = (path: string): string => readTextFile(resolve(folder, path)) ?? '';
  const folderPreviews = changes
    .filter(({ path }) => !path.startsWith('.kubeusher/'))
    .map(({ path, text }): FilePreview => ({ path, before: readFromDisk(path), after: String(text ?? '') }));
  const previewHostFiles = async (node: string, { host }: { host: ClusterContext['host'] }): Promise<FilePreview[]> => {
    const previews: FilePreview[] = [];
    const own = steps.filter((step) => step.node === node);
    const userActions = own.flatMap(({ id, actions }) => (id.startsWith(USER_FILE_STEP) ? actions : []));
    for (const action of own.flatMap(({ actions }) => actions)) {
      if (action.kind !== 'install') continue;
      const path = `${node}:${action.to}`;
      const after = folderPreviews.find((preview) => preview.path === action.file)?.after ?? readFromDisk(action.file);
      const before = await host
        .read(action.to)
        .catch(() => host.read(action.to, { root: true }))
        .catch(() => undefined);
      if (before === undefined) previews.push({ path, before: '', after: '', hiddenReason: 'only root can read it' });
      else if (before !== null && (action.secrets !== undefined || hasReferences(after)))
        previews.push({ path, before: '', after: '', hiddenReason: 'it contains credentials' });
      else if (before === after) continue;
      // The user's file may be a bare key or password, which nothing can recognise as one.
      else if (userActions.includes(action) && (action.mode & 0o004) === 0)
        previews.push({ path, before: '', after: '', hiddenReason: 'its mode makes it private' });
      else previews.push({ path, before: before ?? '', after });
    }
    return previews;
  };
  const previews = [
    ...folderPreviews,
    ...(await Promise.all([...nodes].map(([node, connected]) => previewHostFiles(node, connected)))).flat(),
  ];
  // A file on a host may be an old config with secrets, and one in the folder may have a secret that is yet to move.
  return previews.map((preview) => ({
    ...preview,
    before: hideFileSecrets(preview.before),
    after: hideFileSecrets(preview.after),
  }));
}

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import type { Action, Step, Warn } from '../../model/step.ts';
import { computeDigest } from '../../util/digest.ts';
import { type ClusterContext, type StepContext, toNodeContext } from '../context.ts';
import { matchesChecksum, readChecksums, recordChecksum } from '../state/checksums.ts';
import { writePrivateFile } from '../state/journal.ts';
import type { HostChange } from '../state/step-state.ts';
import { copyOnNode } from './host-changes.ts';

/** The steps whose files nobody edits: image archives and tokens. */
const NEVER_EDITED = /^(images|(agent-)?token)$/;

/** Whether a generated file of that node has this text, ignoring any credentials that were filled in. */
function matchesGeneratedFile({ folder }: ClusterContext, node: string | null, text: string): boolean {
  const nodeFolder = join(folder, 'nodes', node ?? '');
  const escapeRegExp = (part: string): string => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return (existsSync(nodeFolder) ? readdirSync(nodeFolder, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8').split(/\{\{credentials:[^}]*\}\}/))
    .some((parts) =>
      parts.length === 1 ? parts[0] === text : new RegExp(`^${parts.map(escapeRegExp).join('[^\\s"@]*')}$`).test(text),
    );
}

/** Release 0.1.0 recorded no checksums. Its files can be compared with the folder's only until that is regenerated. */
export async function recordMissingChecksums(context: ClusterContext): Promise<void> {
  const recordOnNode = async (node: string, changes: readonly HostChange[]): Promise<void> => {
    const nodeContext = toNodeContext(context, node);
    const checksums = changes.length === 0 ? new Map() : await readChecksums(nodeContext);
    for (const { step, file } of changes) {
      if (file === undefined || checksums.has(file.path) || NEVER_EDITED.test(step)) continue;
      const text = await nodeContext.host.read(file.path, { root: true });
      if (text !== null && matchesGeneratedFile(context, node, text))
        await recordChecksum(nodeContext, { node }, file.path, text);
    }
  };
  await Promise.all([...context.nodes].map(([node, { record }]) => recordOnNode(node, record?.changes ?? [])));
}

function describeCopy(node: string | null, path: string, hasChecksum: boolean, fix: string): Finding {
  const message = `${path} ${hasChecksum ? 'was' : 'may have been'} edited since apply wrote it.`;
  return { id: 'edited-file-kept', severity: 'warning', message, fix, ...(node !== null && { host: node }) };
}

/** Backs up the files that the user has edited on the node, before `destroy` removes or replaces them. */
export async function keepEditedFiles(
  context: StepContext,
  { node }: Step,
  { folder, alsoWritten }: Extract<Action, { kind: 'keep-edited' }>,
  warn: Warn,
): Promise<void> {
  const checksums = await readChecksums(context);
  const { changes } = context.stateStore.get(node);
  const skipped = new Set(changes.flatMap(({ step, file }) => (file && NEVER_EDITED.test(step) ? file.path : [])));
  const backups = new Map(changes.flatMap(({ file }) => (file ? [[file.path, file.backup]] : [])));
  const read = (path: string): Promise<string | null> => context.host.read(path, { root: true });
  for (const path of new Set([...backups.keys(), ...checksums.keys(), ...alsoWritten])) {
    const text = skipped.has(path) ? null : await read(path);
    if (text === null || matchesChecksum(checksums, path, text) || matchesGeneratedFile(context, node, text)) continue;
    // The file is the original: `apply` was interrupted before it replaced it, or `destroy` has restored it.
    const backup = backups.get(path);
    if (backup !== undefined && [text, null].includes(await read(backup))) continue;
    await copyOnNode(context, path, folder + path);
    warn(
      describeCopy(node, path, checksums.has(path), `A copy that only root can read is on that host: ${folder}${path}`),
    );
  }
}

/**
 * Copies an edited file into the folder before `apply` removes or replaces it. The file can contain credentials, so the
 * copy must not stay on the node.
 */
export async function fetchIfEdited(context: StepContext, { node }: Step, path: string, warn: Warn): Promise<void> {
  const [checksums, text] = [await readChecksums(context), await context.host.read(path, { root: true })];
  if (text === null || matchesChecksum(checksums, path, text)) return;
  const copy = `${LOCAL_DIR}/replaced/${node}${path}.${computeDigest(text).slice(0, 8)}`;
  writePrivateFile(context.folder, copy, text);
  const fix = `A copy is in ${join(context.folder, copy)}. It may contain credentials, so delete it if you do not need it.`;
  warn(describeCopy(node, path, checksums.has(path), fix));
}

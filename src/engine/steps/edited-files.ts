import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import { type Action, LOCAL_DIR, type Step, type Warn } from '../../model/step.ts';
import { type ClusterContext, on, type StepContext } from '../context.ts';
import { isAsWritten, noteChecksum, readChecksums } from '../state/checksums.ts';
import { digestOf } from '../state/digest.ts';
import { writePrivately } from '../state/journal.ts';
import type { HostChange } from '../state/ledger.ts';
import { copyOnNode } from './host-changes.ts';

/** The steps whose files nobody edits: image archives and tokens. */
const NEVER_EDITED = /^(images|(agent-)?token)$/;

/** Whether a generated file of that node has this text, whatever credentials were filled in. */
function isAsInFolder({ folder }: ClusterContext, node: string | null, text: string): boolean {
  const top = join(folder, 'nodes', node ?? '');
  const asPattern = (part: string): string => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return (existsSync(top) ? readdirSync(top, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8').split(/\{\{credentials:[^}]*\}\}/))
    .some((parts) =>
      parts.length === 1 ? parts[0] === text : new RegExp(`^${parts.map(asPattern).join('[^\\s"@]*')}$`).test(text),
    );
}

/** Release 0.1.0 noted no checksums. Its files can be compared with the folder's until that is brought up to date. */
export async function noteMissingChecksums(run: ClusterContext): Promise<void> {
  const noteOn = async (node: string, changes: readonly HostChange[]): Promise<void> => {
    const there = on(run, node);
    const checksums = changes.length === 0 ? new Map() : await readChecksums(there);
    for (const { step, file } of changes) {
      if (file === undefined || checksums.has(file.path) || NEVER_EDITED.test(step)) continue;
      const text = await there.host.read(file.path, { root: true });
      if (text !== null && isAsInFolder(run, node, text)) await noteChecksum(there, { node }, file.path, text);
    }
  };
  await Promise.all([...run.sites].map(([node, { record }]) => noteOn(node, record?.changes ?? [])));
}

function describeCopy(node: string | null, path: string, isKnown: boolean, fix: string): Finding {
  const message = `${path} ${isKnown ? 'was' : 'may have been'} edited since apply wrote it.`;
  return { id: 'edited-file-kept', severity: 'warning', message, fix, ...(node !== null && { host: node }) };
}

/** Before `destroy` removes or replaces them. */
export async function keepEditedFiles(
  attempt: StepContext,
  { node }: Step,
  { folder, alsoWritten }: Extract<Action, { kind: 'keep-edited' }>,
  warn: Warn,
): Promise<void> {
  const checksums = await readChecksums(attempt);
  const { changes } = attempt.ledgers.of(node);
  const skipped = new Set(changes.flatMap(({ step, file }) => (file && NEVER_EDITED.test(step) ? file.path : [])));
  const backups = new Map(changes.flatMap(({ file }) => (file ? [[file.path, file.backup]] : [])));
  const read = (path: string): Promise<string | null> => attempt.host.read(path, { root: true });
  for (const path of new Set([...backups.keys(), ...checksums.keys(), ...alsoWritten])) {
    const text = skipped.has(path) ? null : await read(path);
    if (text === null || isAsWritten(checksums, path, text) || isAsInFolder(attempt, node, text)) continue;
    // An apply was cut off before it replaced the original, or a destroy has put that back.
    const backup = backups.get(path);
    if (backup !== undefined && [text, null].includes(await read(backup))) continue;
    await copyOnNode(attempt, path, folder + path);
    warn(describeCopy(node, path, checksums.has(path), `A copy is on that machine, for root alone: ${folder}${path}`));
  }
}

/** Before `apply` removes or replaces a file that can hold credentials, which must not stay on the node. */
export async function fetchIfEdited(attempt: StepContext, { node }: Step, path: string, warn: Warn): Promise<void> {
  const [checksums, text] = [await readChecksums(attempt), await attempt.host.read(path, { root: true })];
  if (text === null || isAsWritten(checksums, path, text)) return;
  const copy = `${LOCAL_DIR}/replaced/${node}${path}.${digestOf(text).slice(0, 8)}`;
  writePrivately(attempt.folder, copy, text);
  const fix = `A copy is in ${join(attempt.folder, copy)}. It may hold credentials, so delete it if you do not need it.`;
  warn(describeCopy(node, path, checksums.has(path), fix));
}

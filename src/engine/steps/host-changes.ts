import { isDeepStrictEqual } from 'node:util';
import type { Command } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { type Action, NODE_DIR, type Step, type Undo } from '../../model/step.ts';
import { queryOutput } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { planUndo } from '../removal/still-in-use.ts';
import { JOURNAL_FILE } from '../state/journal.ts';
import { RECORD_FILE } from '../state/node-record.ts';
import type { HostChange } from '../state/step-state.ts';

const BACKUP_DIR = `${NODE_DIR}/backup`;

// Prints `kept` if it copied the file. Otherwise it prints the outermost missing directory of the path, if any.
const BACK_UP_SCRIPT = `set -e; path=$1 copy=$2 made=
if [ -e "$path" ] || [ -L "$path" ]; then
  umask 022; mkdir -p ${NODE_DIR}; umask 077; mkdir -p -- "\${copy%/*}"
  rm -f -- "$copy"; cp -pP -- "$path" "$copy"; echo kept
else
  while path=\${path%/*}; [ -n "$path" ] && [ ! -d "$path" ]; do made=$path; done; echo "$made"
fi`;

const RESTORE_SCRIPT = `set -e; path=$1 copy=$2 made=$3
if [ -z "$copy" ]; then
  rm -f -- "$path"
  while path=\${path%/*}; [ -n "$made" ] && [ \${#path} -ge \${#made} ]; do rmdir -- "$path" 2>/dev/null || :; done
elif [ -e "$copy" ] || [ -L "$copy" ]; then
  umask 022; mkdir -p -- "\${path%/*}"; mv -f -- "$copy" "$path"; restorecon -- "$path" 2>/dev/null || :
fi`;

async function recordChange(
  context: StepContext,
  { id, title, node }: Step,
  change: Pick<HostChange, 'file' | 'undo'>,
): Promise<void> {
  context.stateStore.get(node).changes.push({ step: id, title, ...change });
  await context.stateStore.save(node);
}

/** Returns whether there was a file to copy. Only root can enter the directories that are created for the copy. */
export async function copyOnNode(context: StepContext, path: string, copy: string): Promise<boolean> {
  return (await queryOutput(context, buildScriptCommand('back-up', BACK_UP_SCRIPT, [path, copy]))).trim() === 'kept';
}

/** Removes the timestamped backups of a file. */
export async function removeBackups(context: StepContext, path: string): Promise<void> {
  await queryOutput(context, buildScriptCommand('drop-copies', `rm -f -- ${BACKUP_DIR}/[0-9]*"$1"`, [path]));
}

/** Saves a timestamped backup of a file. `destroy` does not restore it. */
export async function backUpFile(context: StepContext, path: string): Promise<void> {
  const copy = `${BACKUP_DIR}/${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}${path}`;
  if (await copyOnNode(context, path, copy)) context.log.write(`${path} is backed up as ${copy}`);
}

/** Backs up the original file before kubeusher first writes to a path. Returns whether this is the first write. */
export async function backUpOriginal(context: StepContext, step: Step, path: string): Promise<boolean> {
  if (path.startsWith(`${NODE_DIR}/`)) return true;
  if (context.stateStore.get(step.node).changes.some(({ file }) => file?.path === path)) return false;
  const backup = `${BACKUP_DIR}/original${path}`;
  const printed = (await queryOutput(context, buildScriptCommand('back-up', BACK_UP_SCRIPT, [path, backup]))).trim();
  if (printed === 'kept') context.report(`${path} is backed up as ${backup}`);
  await recordChange(context, step, {
    file: { path, ...(printed === 'kept' ? { backup } : printed !== '' && { madeFolder: printed }) },
  });
  return true;
}

/** Records each undo command only once: the first entry has the state from before kubeusher, and is reverted last. */
export async function recordUndo(context: StepContext, step: Step, { command, remembering }: Undo): Promise<void> {
  const isRecorded = context.stateStore
    .get(step.node)
    .changes.some(({ undo }) => isDeepStrictEqual(undo?.argv, command.argv));
  if (isRecorded) return;
  const remembered = remembering && (await queryOutput(context, remembering)).replace(/\n+$/, '');
  await recordChange(context, step, { undo: { ...command, argv: [...command.argv], remembered } });
}

export function buildRestoreCommand({ path, backup = '', madeFolder = '' }: NonNullable<HostChange['file']>): Command {
  return buildScriptCommand('restore', RESTORE_SCRIPT, [path, backup, madeFolder]);
}

function buildUndoActions(change: HostChange, node: string | null): Action[] {
  if (change.file !== undefined) return [{ kind: 'run', command: buildRestoreCommand(change.file) }];
  if (change.undo === undefined) return [];
  const { remembered, argv, ...rest } = change.undo;
  return planUndo(change, { ...rest, argv: remembered === undefined ? argv : [...argv, remembered] }, node);
}

/**
 * Builds an undo step for each step that changed the host, in reverse order. Within a step, files are restored first,
 * so that a reload finds them.
 */
export function buildUndoSteps(changes: readonly HostChange[], node: string | null): Step[] {
  return [...new Set(changes.map(({ step }) => step))].reverse().map((id) => {
    const stepChanges = changes.filter(({ step }) => step === id).reverse();
    const inOrder = [...stepChanges.filter(({ file }) => file), ...stepChanges.filter(({ file }) => !file)];
    const actions = inOrder.flatMap((change) => buildUndoActions(change, node));
    const advice = `To leave this change in place, remove the step ${id} from "changes" in ${node === null ? JOURNAL_FILE : RECORD_FILE}.`;
    return {
      id: `undo ${id}`,
      title: `Undo: ${stepChanges[0]?.title}`,
      phase: 'host',
      node,
      conditions: [],
      actions,
      advice,
    };
  });
}

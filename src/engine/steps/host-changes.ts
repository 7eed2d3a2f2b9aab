import { isDeepStrictEqual } from 'node:util';
import type { Command } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { type Action, NODE_DIR, type Step, type Undo } from '../../model/step.ts';
import { outputOf } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { planUndo } from '../removal/still-in-use.ts';
import { JOURNAL_FILE } from '../state/journal.ts';
import type { HostChange } from '../state/ledger.ts';
import { RECORD_FILE } from '../state/node-record.ts';

const BACKUPS = `${NODE_DIR}/backup`;

// Prints `kept`, or else the outermost folder that the file's place lacks.
const BACK_UP = `set -e; path=$1 copy=$2 made=
if [ -e "$path" ] || [ -L "$path" ]; then
  umask 022; mkdir -p ${NODE_DIR}; umask 077; mkdir -p -- "\${copy%/*}"
  rm -f -- "$copy"; cp -pP -- "$path" "$copy"; echo kept
else
  while path=\${path%/*}; [ -n "$path" ] && [ ! -d "$path" ]; do made=$path; done; echo "$made"
fi`;

const RESTORE = `set -e; path=$1 copy=$2 made=$3
if [ -z "$copy" ]; then
  rm -f -- "$path"
  while path=\${path%/*}; [ -n "$made" ] && [ \${#path} -ge \${#made} ]; do rmdir -- "$path" 2>/dev/null || :; done
elif [ -e "$copy" ] || [ -L "$copy" ]; then
  umask 022; mkdir -p -- "\${path%/*}"; mv -f -- "$copy" "$path"; restorecon -- "$path" 2>/dev/null || :
fi`;

async function note(
  attempt: StepContext,
  { id, title, node }: Step,
  change: Pick<HostChange, 'file' | 'undo'>,
): Promise<void> {
  attempt.ledgers.of(node).changes.push({ step: id, title, ...change });
  await attempt.ledgers.save(node);
}

/** Only root can enter the folders that are made for the copy. Gives whether there was a file. */
export async function copyOnNode(attempt: StepContext, path: string, copy: string): Promise<boolean> {
  return (await outputOf(attempt, buildScriptCommand('back-up', BACK_UP, [path, copy]))).trim() === 'kept';
}

/** Removes the dated copies of a file. */
export async function dropCopies(attempt: StepContext, path: string): Promise<void> {
  await outputOf(attempt, buildScriptCommand('drop-copies', `rm -f -- ${BACKUPS}/[0-9]*"$1"`, [path]));
}

/** Keeps a dated copy, which `destroy` does not put back. */
export async function keepCopy(attempt: StepContext, path: string): Promise<void> {
  const copy = `${BACKUPS}/${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}${path}`;
  if (await copyOnNode(attempt, path, copy)) attempt.log.write(`${path} is backed up as ${copy}`);
}

/** Before a file is written: keeps the one that was there before kubeusher. Gives whether this is the first time. */
export async function keepOriginal(attempt: StepContext, step: Step, path: string): Promise<boolean> {
  if (path.startsWith(`${NODE_DIR}/`)) return true;
  if (attempt.ledgers.of(step.node).changes.some(({ file }) => file?.path === path)) return false;
  const backup = `${BACKUPS}/original${path}`;
  const said = (await outputOf(attempt, buildScriptCommand('back-up', BACK_UP, [path, backup]))).trim();
  if (said === 'kept') attempt.report(`${path} is backed up as ${backup}`);
  await note(attempt, step, {
    file: { path, ...(said === 'kept' ? { backup } : said !== '' && { madeFolder: said }) },
  });
  return true;
}

/** The first note counts, since it remembers what was there before kubeusher, and is undone last. */
export async function noteUndo(attempt: StepContext, step: Step, { command, remembering }: Undo): Promise<void> {
  const isNoted = attempt.ledgers.of(step.node).changes.some(({ undo }) => isDeepStrictEqual(undo?.argv, command.argv));
  if (isNoted) return;
  const remembered = remembering && (await outputOf(attempt, remembering)).replace(/\n+$/, '');
  await note(attempt, step, { undo: { ...command, argv: [...command.argv], remembered } });
}

export function restoreFile({ path, backup = '', madeFolder = '' }: NonNullable<HostChange['file']>): Command {
  return buildScriptCommand('restore', RESTORE, [path, backup, madeFolder]);
}

function wayBack(change: HostChange, node: string | null): Action[] {
  if (change.file !== undefined) return [{ kind: 'run', command: restoreFile(change.file) }];
  if (change.undo === undefined) return [];
  const { remembered, argv, ...rest } = change.undo;
  return planUndo(change, { ...rest, argv: remembered === undefined ? argv : [...argv, remembered] }, node);
}

/** A step for each step that changed the host, the last first. Files come first, so that a reload finds them. */
export function undoSteps(changes: readonly HostChange[], node: string | null): Step[] {
  return [...new Set(changes.map(({ step }) => step))].reverse().map((id) => {
    const own = changes.filter(({ step }) => step === id).reverse();
    const inOrder = [...own.filter(({ file }) => file), ...own.filter(({ file }) => !file)];
    const actions = inOrder.flatMap((change) => wayBack(change, node));
    const advice = `To give up on it, take the step ${id} out of "changes" in ${node === null ? JOURNAL_FILE : RECORD_FILE}.`;
    return { id: `undo ${id}`, title: `Undo: ${own[0]?.title}`, phase: 'host', node, conditions: [], actions, advice };
  });
}

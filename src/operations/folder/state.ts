import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { IDENTITY_FILE } from '../../engine/state/identity.ts';
import { JOURNAL_FILE } from '../../engine/state/journal.ts';
import { type LastRun, readLastRun } from '../../engine/state/last-run.ts';
import { hasProcessExited } from '../../engine/state/lock.ts';
import { LOCK_FILE } from '../../model/folder-paths.ts';

/** What a folder's own records say about its cluster. No machine is contacted. */
export interface FolderState {
  summary: string;
  /** A run has begun to set the cluster up, and none has removed it. */
  isSetUp: boolean;
  /** The command that stopped before its last step. */
  stopped?: LastRun['command'];
}

export function readFolderState(folder: string): FolderState {
  const has = (path: string): boolean => existsSync(join(folder, path));
  const { command, step, pid } = readLastRun(folder) ?? {};
  if (step !== undefined) {
    const position = `step ${step.number} of ${step.total}${command === 'destroy' ? ' of destroy' : ''}: ${step.title}`;
    return pid !== undefined && !hasProcessExited(pid)
      ? { summary: `Another run is at ${position}`, isSetUp: true }
      : { summary: `Stopped at ${position}`, isSetUp: true, stopped: command };
  }
  if (command === 'apply') return { summary: 'The last apply finished.', isSetUp: true };
  if (command === 'destroy') return { summary: 'Destroyed. It can be applied again.', isSetUp: has(IDENTITY_FILE) };
  // A clone of the folder, and a folder of an earlier release, have no note of their last run.
  if (has(IDENTITY_FILE) || has(JOURNAL_FILE)) return { summary: 'It has been applied before.', isSetUp: true };
  return {
    summary: has(LOCK_FILE) ? 'The files are generated, and not applied yet.' : 'The files are not generated yet.',
    isSetUp: false,
  };
}

import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { escapeLeadingDash, formatSpecFlag } from '../../../engine/own-command.ts';
import { SPEC_FILE } from '../../../model/folder-paths.ts';
import type { Inputs } from '../../../operations/folder/inputs.ts';
import { isUrl } from '../../../operations/folder/prepare.ts';
import { readFolderState } from '../../../operations/folder/state.ts';
import type { Choice } from '../../../questions/prompts.ts';
import type { MenuEntry, MenuFolder } from '../menu-entry.ts';
import type { Task } from './task.ts';

export interface FolderTasks {
  state?: string;
  resume: Task[];
  operations: Task[];
}

const toTask = (choice: Choice, args: readonly string[]): Task => ({ choice, run: async () => ({ args }) });

/** Lists what can be run on the saved spec as it is. With flags that change it, it must be reviewed and written first. */
export function listFolderTasks({ source, settings, output }: Inputs, entries: readonly MenuEntry[]): FolderTasks {
  const folder = dirname(source?.file ?? '');
  if (
    source === undefined ||
    !isDeepStrictEqual(settings, source.spec) ||
    resolve(output ?? folder) !== resolve(folder)
  )
    return { resume: [], operations: [] };
  const { summary, isSetUp, stopped } = readFolderState(folder);
  const target: MenuFolder = {
    specFlag: basename(source.file) === SPEC_FILE ? formatSpecFlag(folder) : ['-f', escapeLeadingDash(source.file)],
    isSetUp,
    manifests: (settings.manifests ?? [])
      .filter((path) => !isUrl(path))
      .map((path) => escapeLeadingDash(isAbsolute(path) ? path : join(folder, path))),
  };
  const resumeChoice = { value: 'resume', label: 'Resume', hint: `Run ${stopped} again; finished steps are skipped` };
  return {
    state: summary,
    resume: stopped === undefined ? [] : [toTask(resumeChoice, [stopped, ...target.specFlag])],
    operations: entries
      .toSorted((a, b) => Number(!a.isEnding) - Number(!b.isEnding))
      .flatMap(({ value, label, hint, listArguments }) => {
        const args = value !== stopped && listArguments(target);
        return args ? toTask({ value, label, hint }, args) : [];
      }),
  };
}
